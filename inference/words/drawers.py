"""Chosen words from either kind of model, behind one interface."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from dataset_utils.batches.fixed_pitch import CHARACTER_WIDTH
from inference.words.artist import WordArtist
from inference.words.request import WordOptions
from inference.words.straight import draw_unchecked, draw_words
from inference.words.typesetting import require_drawable
from inference.words.word import DrawnWord
from lettering.glyphs import corners
from models.framework import load_framework
from models.model_files import read_model
from plumbing.errors import OPTION, InputError
from plumbing.latents import read_latents

if TYPE_CHECKING:
    from models.rgb_pen import RgbPen

Styled = tuple[DrawnWord, np.ndarray]  # with its style's vector


class CompactDrawer:
    def __init__(self, options: WordOptions) -> None:
        self._artist = WordArtist(options)
        self.require_drawable = self._artist.require_drawable

    def draw(self, texts: Sequence[str], seeds: Sequence[int]) -> list[Styled]:
        styles = [self._artist.styles.of_seed(seed) for seed in seeds]
        words = draw_words(self._artist, texts, seeds, styles)
        return [(word, style.vector) for word, style in zip(words, styles, strict=True)]

    def first_attempts(self, texts: Sequence[str], seeds: Sequence[int]) -> list[np.ndarray]:
        return draw_unchecked(self._artist, texts, seeds)


class PaperDrawer:
    """TextBoxGAN's pen makes no check, and knows no ink: its masks are empty, and its boxes are its pitch."""

    def __init__(self, options: WordOptions) -> None:
        if options.fonts or options.faces or options.language or options.style_image or options.colors:
            raise InputError(
                f"a 'paper' model takes neither {OPTION.fonts} nor {OPTION.style_image} nor {OPTION.colors}"
            )
        self._stored, self._psi, self._style = (
            read_model(options.model, "words"),
            options.truncation_psi,
            None,
        )
        if options.style is not None:
            self._style = read_latents(options.style, "words", self._stored.config.pen.latent.w_dim)

    @cached_property
    def _pen(self) -> RgbPen:
        load_framework()
        from models.loader import load
        from models.precision import best_precision
        from models.rgb_pen import RgbPen

        return RgbPen(load(self._stored).pen, self._stored.config, best_precision())

    def require_drawable(self, text: str) -> None:
        require_drawable(text, self._stored.config.alphabet, self._stored.config.pen.max_characters)

    def draw(self, texts: Sequence[str], seeds: Sequence[int]) -> list[Styled]:
        styles = [
            self._pen.sample_style(seed, self._psi) if self._style is None else self._style for seed in seeds
        ]
        return list(
            zip(map(_pitched, texts, self._pen.draw(texts, styles, seeds), strict=True), styles, strict=True)
        )

    def first_attempts(self, texts: Sequence[str], seeds: Sequence[int]) -> list[np.ndarray]:
        return [word.picture for word, _ in self.draw(texts, seeds)]


def _pitched(text: str, picture: np.ndarray) -> DrawnWord:
    lefts = range(0, picture.shape[1], CHARACTER_WIDTH)
    edges = np.array([(left, 0, left + CHARACTER_WIDTH, len(picture)) for left in lefts])
    return DrawnWord(text, picture, np.zeros(picture.shape[:2], np.uint8), corners(edges))


Drawer = CompactDrawer | PaperDrawer
DRAWERS: dict[str, type[Drawer]] = {"words": CompactDrawer, "paper words": PaperDrawer}


def open_drawer(options: WordOptions) -> Drawer:
    return DRAWERS[read_model(options.model, "words").config.kind](options)
