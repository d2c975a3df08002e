"""`scangan.edit`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypedDict, Unpack

from PIL import Image

from dataset_utils.user_input import seed_or_fresh
from inference.crops import edit as editing
from scangan.keywords import File, filled, naming_keywords
from scangan.words import Word


class EditKeywords(TypedDict, total=False):
    box: Sequence[int] | None
    seed: int | None
    model: File | None
    fonts: File | None
    faces: Sequence[str]
    language: str | None


def edit(picture: File | Image.Image, text: str, **keywords: Unpack[EditKeywords]) -> Word:
    """A copy of the picture with `text` in the place of its word, or of the one in `box` (x, y, w, h)."""
    with naming_keywords():
        options = filled(editing.EditOptions, keywords, EditKeywords, text=text)
        options = replace(options, seed=seed_or_fresh(options.seed))
        photograph = picture if isinstance(picture, Image.Image) else editing.read_photograph(Path(picture))
        return Word.of(editing.edit(editing.pixels_of(photograph), options), options.seed)
