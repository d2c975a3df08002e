"""`scangan.code`."""

from collections.abc import Sequence
from dataclasses import replace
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
    error_correction: Literal["L", "M", "Q", "H"]
    thorough: bool


class Code:
    """A code that has passed the check."""

    def __init__(self, request: CodeRequest) -> None:
        [delivery] = make_codes(request)
        self.message, self.seed = delivery.message.text, delivery.seed
        self.image = Image.fromarray(delivery.checked.picture)
        self.scans = delivery.checked.scans.results
        self._request = replace(request, seed=self.seed)

    def save(self, path: File, **keywords: Unpack[PrintKeywords]) -> None:
        """In the format that the name ends in. The code is made at that size, and checked again."""
        with naming_keywords():
            asked = filled(CodeRequest, keywords, PrintKeywords)
            changes = {name: getattr(asked, name) for name in keywords}
            [delivery] = make_codes(replace(self._request, format=Path(path).suffix[1:] or "?", **changes))
        write_whole(Path(path), delivery.checked.content)

    def _repr_png_(self) -> bytes:
        return encoded(np.asarray(self.image), "PNG")


def code(message: str, **keywords: Unpack[CodeKeywords]) -> Code:
    """One checked code for `message`, as `--infer_type qr` makes it."""
    with naming_keywords():
        return Code(filled(CodeRequest, keywords, CodeKeywords, messages=[message]))
