"""The trained code painter, from arrays to arrays."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from dataset_utils.batches.swatches import MODULE_PX, best_swatch, palette
from inference.enlarger import shipped_enlarger
from models.framework import load_framework
from models.graphs import Graph
from models.model_files import StoredModel, read_model
from plumbing.errors import InputError

if TYPE_CHECKING:
    from inference.paper_brush import PaperBrush

STYLE_JITTER = 0.1


class CodePainter:
    """Of a compact or a `paper` model; None is the shipped one. Threads may share it."""

    def __init__(self, model: Path | None = None) -> None:
        stored = read_model(model, "qr")
        self.looks, self.shows_pictures = stored.card.looks, bool(stored.config.painter.guide)
        self._brush = BRUSHES[stored.config.kind](stored)

    def sample_style(self, seed: int, look: str, truncation_psi: float = 1.0) -> np.ndarray:
        """A style of the look. `truncation_psi` under 1 draws it to their mean."""
        place = self.looks.index(look)
        return self._brush.sample_style(np.random.default_rng([seed, place]), place, truncation_psi)

    def style_of(self, picture: np.ndarray) -> np.ndarray:
        return self._brush.style_of(picture)

    def enlarge(self, picture: np.ndarray) -> np.ndarray:
        return shipped_enlarger().enlarge(picture)

    def paint(self, raster: np.ndarray, style: np.ndarray, seed: int, *subject: np.ndarray) -> np.ndarray:
        """RGB bytes for one value a module: its sign is the tone, and its size the strength.

        `subject`, for a model with a guide, is a picture to show and its presence from 0 to 1, at that size.
        """
        if len(style) != self._brush.style_size:
            raise InputError(
                f"the style holds {len(style)} numbers, and this model's have {self._brush.style_size}"
            )
        return self._brush.paint(raster.astype(np.float32), style, seed, *subject)


class _Compact:
    def __init__(self, stored: StoredModel) -> None:
        self._painter, self._known = stored.config.painter, stored.weights.get("styles", np.zeros(0))
        self.style_size = self._painter.latent.z_dim
        if self._known.shape != (len(stored.card.looks), stored.config.styles, self.style_size):
            raise InputError(f"{stored.folder} does not match its configuration: its styles differ")
        self._paint = Graph(stored, "code", (1, 2), (), (1, 2), (1, 2), (1, 2))
        self._encode = Graph(stored, "code_style", eight_bit=False)

    def sample_style(self, rng: np.random.Generator, look: int, truncation_psi: float) -> np.ndarray:
        known = self._known[look]
        style = known[rng.integers(len(known))]
        style = style + STYLE_JITTER * rng.standard_normal(len(style), np.float32)
        return known.mean(0) + np.float32(truncation_psi) * (style - known.mean(0))

    def style_of(self, picture: np.ndarray) -> np.ndarray:
        swatch = best_swatch(picture)
        return self._encode(swatch[None], palette(swatch)[None])[0]

    def paint(self, raster: np.ndarray, style: np.ndarray, seed: int, *subject: np.ndarray) -> np.ndarray:
        side, extra = MODULE_PX * len(raster), -len(raster) % self._painter.stride
        raster = np.pad(raster, (0, extra), "edge")
        shown = [
            np.atleast_3d(cv2.copyMakeBorder(one, *(0, MODULE_PX * extra) * 2, cv2.BORDER_REPLICATE))
            for one in subject
        ]
        noise = np.random.default_rng(seed).standard_normal(
            self._painter.noise_shape(*raster.shape), np.float32
        )
        return self._paint(*(one[None] for one in (raster[..., None], style, noise, *shown)))[0, :side, :side]


def _published(stored: StoredModel) -> PaperBrush:
    load_framework()
    from inference.paper_brush import PaperBrush

    return PaperBrush(stored)


BRUSHES: dict[str, Callable[[StoredModel], _Compact | PaperBrush]] = {
    "qr": _Compact,
    "paper qr": _published,
}
