"""The trained code painter, from arrays to arrays. Importing this loads TensorFlow."""

from pathlib import Path

import cv2
import numpy as np

from config import PAPER_CODE, InputError
from dataset_utils.batches.swatches import MODULE_PX, best_swatch, palette
from inference.enlarger import shipped_enlarger
from models.compiled import compiled
from models.layers import Tensor, to_bytes, to_signed
from models.loader import load
from models.model_files import StoredModel, read_model
from models.painter import Painter
from models.precision import best_precision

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


def _noise(painter: Painter, raster: np.ndarray, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal((1, *painter.noise_shape(*raster.shape)), np.float32)


class _Compact:
    def __init__(self, stored: StoredModel) -> None:
        network, precision = load(stored), best_precision()

        def paint(raster: Tensor, style: Tensor, noise: Tensor, *shown: Tensor) -> Tensor:
            w = network.painter.latent_encoder(style)
            return to_bytes(network(raster, w, noise, *shown, precision=precision))

        def show(raster: Tensor, style: Tensor, noise: Tensor, picture: Tensor, presence: Tensor) -> Tensor:
            return paint(raster, style, noise, to_signed(picture), presence[..., None])

        self.style_size = stored.config.painter.latent.z_dim
        self._painter, self._known = network.painter, stored.weights["styles"]
        self._paint = compiled(paint, (1, 2), (), (1, 2))
        self._show = compiled(show, (1, 2), (), (1, 2), (1, 2), (1, 2))
        self._encode = compiled(lambda swatch, colours: network.style(to_signed(swatch), colours, precision))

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
            cv2.copyMakeBorder(one, *(0, MODULE_PX * extra) * 2, cv2.BORDER_REPLICATE)[None]
            for one in subject
        ]
        inputs = raster[None, ..., None], style[None], _noise(self._painter, raster, seed), *shown
        return (self._show if subject else self._paint)(*inputs)[0, :side, :side]


class _Published:
    def __init__(self, stored: StoredModel) -> None:
        network, precision = load(stored), best_precision()
        self.style_size, self._painter = stored.config.painter.latent.w_dim, network.painter
        self._paint = compiled(lambda *inputs: to_bytes(network(*inputs, precision=precision)))

    def sample_style(self, rng: np.random.Generator, look: int, truncation_psi: float) -> np.ndarray:
        mapping = self._painter.latent_encoder
        z = rng.standard_normal((1, mapping.z_dim), np.float32)
        return np.asarray(mapping.truncated(z, truncation_psi))[0]

    def style_of(self, picture: np.ndarray) -> np.ndarray:
        raise InputError("--style_image needs a style encoder, which a 'paper' model lacks")

    def paint(self, raster: np.ndarray, style: np.ndarray, seed: int, *subject: np.ndarray) -> np.ndarray:
        """The paper's picture has half of our quiet zone; its edge is mirrored to fill the rest."""
        modules, side = PAPER_CODE
        if len(raster) != modules + 4:
            raise InputError("a 'paper' model draws version-1 codes only: use a shorter message or level L")
        plain = cv2.resize(np.sign(raster[2:-2, 2:-2]), (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
        picture = self._paint(plain[None, ..., None], style[None], _noise(self._painter, plain, seed))[0]
        picture = cv2.resize(picture, (MODULE_PX * modules,) * 2, interpolation=cv2.INTER_CUBIC)
        return np.pad(picture, ((2 * MODULE_PX,) * 2, (2 * MODULE_PX,) * 2, (0, 0)), "reflect")


BRUSHES: dict[str, type[_Compact | _Published]] = {"qr": _Compact, "paper qr": _Published}
