"""A compact words model: its tables and its networks."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from config import WordsConfig
from inference.word_painter import WordPainter
from inference.words.styles import StyleTables
from models.model_files import StoredModel, read_card, read_model
from plumbing.errors import InputError


class WordGenerator:
    """Threads may share one."""

    def __init__(self, stored: StoredModel) -> None:
        if stored.config.kind != "words":
            raise InputError(f"{stored.folder} is a 'paper' model, which draws only plain chosen_words")
        self.config: WordsConfig = stored.config
        try:
            self.tables = StyleTables(stored.weights, self.config.alphabet)
        except KeyError, ValueError, IndexError:
            raise InputError(
                f"{stored.folder} does not match its configuration: its style tables differ"
            ) from None
        self.is_shipped = stored.card == read_card(None, "words")  # wherever it lies
        self.stored, self.networks = stored, WordPainter(stored)

    def __reduce__(self) -> tuple[Callable[[Path], WordGenerator], tuple[Path]]:
        """Another process opens the model for itself."""
        return open_generator, (self.stored.folder.resolve(),)

    @cached_property
    def monospaced(self) -> np.ndarray:
        """For each typeface, whether its I is as wide as its M."""
        faces = self.tables.typefaces
        narrow, wide = (
            self.networks.draw_glyphs(np.full(len(faces), self.config.alphabet.index(letter)), faces)[1][:, 4]
            for letter in "IM"
        )
        return narrow > 0.9 * wide


_generator_of = lru_cache(2)(WordGenerator)


def open_generator(model: Path | None = None) -> WordGenerator:
    """The same generator for as long as the model's files stay the same."""
    return _generator_of(read_model(model, "words"))
