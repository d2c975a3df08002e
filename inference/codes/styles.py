"""Which style a seed paints in."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from inference.codes.request import CodeRequest
from plumbing.errors import OPTION, InputError, unknown
from plumbing.latents import read_latents
from plumbing.pictures import find_pictures, read_picture


class PaintsCodes(Protocol):
    """What codes need of `inference.code_painter.CodePainter`."""

    @property
    def looks(self) -> tuple[str, ...]: ...

    @property
    def shows_pictures(self) -> bool: ...

    def sample_style(self, seed: int, look: str, truncation_psi: float = 1.0) -> np.ndarray: ...

    def style_of(self, picture: np.ndarray) -> np.ndarray: ...

    def paint(self, raster: np.ndarray, style: np.ndarray, seed: int, *subject: np.ndarray) -> np.ndarray: ...

    def enlarge(self, picture: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class CodeStyle:
    vector: np.ndarray
    origin: dict[str, str | float]  # for the manifest


def nearest_look(painter: PaintsCodes, style: np.ndarray) -> str:
    means = {look: painter.sample_style(0, look, 0) for look in painter.looks}
    if (size := len(means[painter.looks[0]])) != len(style):
        raise InputError(f"the style holds {len(style)} numbers, and this model's have {size}")
    return min(means, key=lambda look: np.linalg.norm(style - means[look]))


class StyleSource:
    """A look, pictures or a saved style. Making one checks the user's input, and needs no painter."""

    def __init__(self, request: CodeRequest, looks: tuple[str, ...], seeds: range) -> None:
        look, style, style_image = request.look, request.style, request.style_image
        if sum(choice is not None for choice in (look, style, style_image)) > 1:
            raise InputError(f"give only one of {OPTION.look}, {OPTION.style} and {OPTION.style_image}")
        if look is not None and look not in looks:
            raise unknown("look", look, looks)
        self._looks = looks if look is None else (look,)
        self._truncation_psi = request.truncation_psi
        self._saved = None
        if isinstance(style, np.ndarray):
            self._saved = CodeStyle(read_latents(style, "qr"), {})
        elif style is not None:
            self._saved = CodeStyle(read_latents(style, "qr"), {"latents": style.name})
        self._pictures = find_pictures(style_image) if style_image else []
        self.is_chosen = any(choice is not None for choice in (look, style, style_image))
        for seed in seeds[: len(self._pictures)]:  # a torn picture is refused before the painter loads
            read_picture(self._pictures[seed % len(self._pictures)])

    def _truncated(self, painter: PaintsCodes, style: CodeStyle) -> CodeStyle:
        """Draw a given style towards the mean of the look that it is nearest to."""
        if self._truncation_psi == 1:
            return style
        mean = painter.sample_style(0, nearest_look(painter, style.vector), 0)
        return CodeStyle(mean + np.float32(self._truncation_psi) * (style.vector - mean), style.origin)

    def style(self, painter: PaintsCodes, seed: int) -> CodeStyle:
        """Consecutive seeds go through the looks, or the pictures, in turn."""
        if self._saved:
            return self._truncated(painter, self._saved)
        if self._pictures:
            path = self._pictures[seed % len(self._pictures)]
            return self._truncated(
                painter, CodeStyle(painter.style_of(read_picture(path)), {"picture": path.name})
            )
        look = self._looks[seed % len(self._looks)]
        vector = painter.sample_style(seed, look, self._truncation_psi)
        return CodeStyle(vector, {"look": look, "truncation_psi": self._truncation_psi})
