"""Pictures of chosen words."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image

from inference.words import chosen, test_set
from inference.words.request import TestSetRequest, WordOptions, WordsRequest
from inference.words.word import DrawnWord
from scangan.api.common import ShowsImage, Target, format_of, save, takes, takes_after_one
from scangan.api.projection import Style


@dataclass(eq=False)
class Word(ShowsImage):
    text: str
    image: Image.Image = field(repr=False)
    mask: Image.Image = field(repr=False)  # the ink, from 0 to 255
    boxes: np.ndarray = field(repr=False)  # pixels [characters, 4 corners, (x, y)]
    seed: int | None = None
    style: Style | None = field(default=None, repr=False)  # a dataset's words keep none

    @classmethod
    def of(cls, drawn: DrawnWord, seed: int | None = None, style: Style | None = None) -> Self:
        return cls(
            drawn.text, Image.fromarray(drawn.picture), Image.fromarray(drawn.mask), drawn.boxes, seed, style
        )

    def save(self, path: Target, format: str | None = None) -> None:
        save(path, self._encoded(format_of(path, format)))


@takes_after_one(WordOptions)
def word(text: str, **keywords: Any) -> Word:
    """Draw one checked picture of `text`."""
    words = chosen.ChosenWords(WordsRequest(words_to_generate=[text], num_inferences=1, **keywords))
    [(drawn, style)] = words
    return Word.of(drawn, words.seed, Style(style, Image.fromarray(drawn.picture)))


@takes(WordsRequest)
def write_words(**keywords: Any) -> list[Path]:
    """Write each word in each style to `output_dir`, with their labels, and return the pictures' paths."""
    return chosen.write_words(WordsRequest(**keywords))


@takes(TestSetRequest)
def run_test_set(**keywords: Any) -> dict[str, float]:
    """Measure a model on words that training never saw: its `loss`, `exact` and `case_blind` reads."""
    return test_set.run_test_set(TestSetRequest(**keywords))
