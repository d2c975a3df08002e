"""`scangan.code`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypedDict, Unpack

import numpy as np
from PIL import Image

from dataset_utils.files.pictures import encoded
from dataset_utils.files.plain import write_whole
from inference.codes import CodeRequest, make_codes
from scangan.keywords import File, filled, naming_keywords


class PrintKeywords(TypedDict, total=False):
    size_px: int | None
    size_mm: float | None
    dpi: float | None
    bleed_mm: float | None
    icc_profile: File | None


class CodeKeywords(PrintKeywords, total=False):
    seed: int | None
    truncation_psi: float
    model: File | None
    style: File | None
    style_image: File | None
    look: str | None
    colors: Sequence[str]
    logo: File | None
    logo_size: float | None
    picture: File | None
    focus: tuple[float, float] | None
    paper: str | None
    caption: str | None
    fonts: File | None
    recipe: File | None
    error_correction: Literal["L", "M", "Q", "H"] | None
    hold_level: bool
    thorough: bool


class Code:
    """A code that has passed the check."""

    def __init__(self, request: CodeRequest) -> None:
        [delivery] = make_codes(request)
        self.message, self.seed = delivery.message.text, delivery.seed
        drawn = delivery.checked.artwork.image
        self.image = drawn if drawn.mode == "RGBA" else Image.fromarray(delivery.checked.picture)
        self.scans = delivery.checked.scans.results
        self._recipe, self._model = delivery.recipe, request.model

    def save(self, path: File, **keywords: Unpack[PrintKeywords]) -> None:
        """In the format that the name ends in. The code is made at that size, and checked again."""
        with naming_keywords(), tempfile.TemporaryDirectory() as scratch:
            self.save_recipe(recipe := Path(scratch, "recipe.json"))
            fixed = {"messages": [self.message], "recipe": recipe, "model": self._model}
            [delivery] = make_codes(
                filled(CodeRequest, keywords, PrintKeywords, format=Path(path).suffix[1:] or "?", **fixed)
            )
        write_whole(Path(path), delivery.checked.content)

    def save_recipe(self, path: File) -> None:
        """Everything that made this code but its message, for `recipe=` or `--recipe`."""
        write_whole(Path(path), self._recipe, private=True)

    def _repr_png_(self) -> bytes:
        return encoded(np.asarray(self.image), "PNG")


def code(message: str, **keywords: Unpack[CodeKeywords]) -> Code:
    """One checked code for `message`, as `--infer_type qr` makes it."""
    with naming_keywords():
        return Code(filled(CodeRequest, keywords, CodeKeywords, messages=[message]))
