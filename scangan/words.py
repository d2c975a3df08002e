"""`scangan.word`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypedDict, Unpack

import numpy as np
from PIL import Image

from dataset_utils.files.pictures import encoded
from dataset_utils.files.plain import write_whole
from dataset_utils.user_input import unknown
from inference.datasets.writer import DrawnWord
from inference.words.chosen import ChosenWords, WordsRequest
from scangan.keywords import File, filled, naming_keywords
from scangan.projection import Style


class WordKeywords(TypedDict, total=False):
    seed: int | None
    truncation_psi: float
    model: File | None
    style: File | Style | None
    style_image: File | None
    fonts: File | None
    faces: str | Sequence[str]
    language: str | None
    colors: str | Sequence[str]


class SceneKeywords(WordKeywords, total=False):
    like: File | None
    scene: str
    set: Mapping[str, float] | Sequence[str]
    height: int | None


@dataclass(frozen=True, eq=False)
class Word:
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

    def save(self, path: File) -> None:
        """In the format that the name ends in."""
        suffix, kinds = Path(path).suffix.lower(), Image.registered_extensions()
        if kinds.get(suffix) not in Image.SAVE:
            raise unknown("ending for a picture", suffix, (".png", ".jpg", ".webp", ".tif"))
        write_whole(Path(path), encoded(np.asarray(self.image), kinds[suffix]))

    def _repr_png_(self) -> bytes:
        return encoded(np.asarray(self.image), "PNG")


def word(text: str, **keywords: Unpack[WordKeywords]) -> Word:
    """One checked picture of `text`, as `--infer_type chosen_words` draws it."""
    with naming_keywords():
        request = filled(WordsRequest, keywords, WordKeywords, words_to_generate=[text], num_inferences=1)
        words = ChosenWords(request)
        [(drawn, style)] = words
    return Word.of(drawn, words.seed, Style(style, Image.fromarray(drawn.picture)))
