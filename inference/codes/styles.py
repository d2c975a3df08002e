"""Which style a seed paints in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from dataset_utils.files.latents import read_latents
from dataset_utils.files.pictures import find_pictures, read_picture
from dataset_utils.user_input import InputError, unknown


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
class Style:
    vector: np.ndarray
    origin: dict[str, str | float]  # for the manifest


class StyleSource:
    """A look, pictures or a saved style. Making one checks the user's input, and needs no painter."""

    def __init__(
        self,
        looks: tuple[str, ...],
        seeds: range,
        look: str | None = None,
        style: Path | np.ndarray | None = None,
        style_image: Path | None = None,
        truncation_psi: float = 1.0,
    ) -> None:
        if sum(choice is not None for choice in (look, style, style_image)) > 1:
            raise InputError("give only one of --look, --style and --style_image")
        if look is not None and look not in looks:
            raise unknown("look", look, looks)
        if not np.isfinite(truncation_psi):
            raise InputError(f"--truncation_psi must be a finite number, not {truncation_psi}")
        self._looks = looks if look is None else (look,)
        self._truncation_psi = truncation_psi
        self._saved = None
        if isinstance(style, np.ndarray):
            self._saved = Style(read_latents(style, "qr"), {})
        elif style is not None:
            self._saved = Style(read_latents(style, "qr"), {"latents": style.name})
        self._pictures = find_pictures(style_image) if style_image else []
        self.is_chosen = any(choice is not None for choice in (look, style, style_image))
        for seed in seeds[: len(self._pictures)]:  # a torn picture is refused before the painter loads
            read_picture(self._pictures[seed % len(self._pictures)])

    def style(self, painter: PaintsCodes, seed: int) -> Style:
        """Consecutive seeds go through the looks, or the pictures, in turn."""
        if self._saved:
            return self._saved
        if self._pictures:
            path = self._pictures[seed % len(self._pictures)]
            return Style(painter.style_of(read_picture(path)), {"picture": path.name})
        look = self._looks[seed % len(self._looks)]
        vector = painter.sample_style(seed, look, self._truncation_psi)
        return Style(vector, {"look": look, "truncation_psi": self._truncation_psi})
