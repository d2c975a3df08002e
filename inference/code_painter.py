"""The trained code painter, from arrays to arrays. Importing this loads TensorFlow."""

from pathlib import Path

import cv2
import numpy as np

from config import PAPER_CODE, InputError, QrConfig
from dataset_utils.swatches import MODULE_PX, best_swatch, palette
from models.compiled import compiled
from models.generators import QrModel
from models.layers import Tensor, freeze, to_bytes, to_signed
from models.model_files import read_card, read_weights
from models.precision import best_precision
from models.weights import set_weights


class CodePainter:
    module_px = MODULE_PX

    def __init__(self, model: Path | None) -> None:
        card = read_card(model, "qr")
        assert isinstance(card.model, QrConfig)
        self.looks, self._config = card.looks, card.model
        self._model = network = QrModel(card.model, len(card.looks))
        self._weights = read_weights(model, "qr")
        set_weights(network, self._weights, model or "the shipped painter")
        freeze(network)
        precision = best_precision()

        def paint(raster: Tensor, style: Tensor, noise: Tensor) -> Tensor:
            w = network.painter.latent_encoder(style) if self._config.encoder else style
            return to_bytes(network(raster, w, noise, precision=precision))

        latent = card.model.painter.latent
        self._style_size = latent.z_dim if card.model.encoder else latent.w_dim
        self._paint = compiled(paint, (1, 2), (), (1, 2))
        self._encode = compiled(lambda swatch, colours: network.style(to_signed(swatch), colours, precision))

    def sample_style(self, seed: int, look: str, truncation_psi: float = 1.0) -> np.ndarray:
        """One of the look's known styles, moved a little. `truncation_psi` under 1 draws it to their mean."""
        rng = np.random.default_rng([seed, self.looks.index(look)])
        if self._config.encoder is None:
            z = rng.standard_normal((1, self._config.painter.latent.z_dim), np.float32)
            return np.asarray(self._model.painter.latent_encoder.truncated(z, truncation_psi))[0]
        known = self._weights["styles"][self.looks.index(look)]
        style = known[rng.integers(len(known))] + 0.1 * rng.standard_normal(known.shape[1], np.float32)
        return known.mean(0) + np.float32(truncation_psi) * (style - known.mean(0))

    def style_of(self, picture: np.ndarray) -> np.ndarray:
        if self._config.encoder is None:
            raise InputError("--style_image needs a style encoder, which a 'paper' model lacks")
        swatch = best_swatch(picture)
        return self._encode(swatch[None], palette(swatch)[None])[0]

    def paint(self, raster: np.ndarray, style: np.ndarray, seed: int) -> np.ndarray:
        """RGB bytes for one value a module: its sign is the tone, and its size the strength."""
        if len(style) != self._style_size:
            raise InputError(
                f"the style holds {len(style)} numbers, and this model's have {self._style_size}"
            )
        side = MODULE_PX * len(raster)
        if self._config.encoder is None:
            return self._paint_as_published(raster, style, seed)
        return self._run(np.pad(raster, (0, -len(raster) % self._model.painter.stride), "edge"), style, seed)[
            :side, :side
        ]

    def _run(self, raster: np.ndarray, style: np.ndarray, seed: int) -> np.ndarray:
        shape = self._model.painter.noise_shape(*raster.shape)
        noise = np.random.default_rng(seed).standard_normal((1, *shape), np.float32)
        return self._paint(raster[None, ..., None].astype(np.float32), style[None], noise)[0]

    def _paint_as_published(self, raster: np.ndarray, style: np.ndarray, seed: int) -> np.ndarray:
        """The paper's picture has half of our quiet zone; its edge is mirrored to fill the rest."""
        modules, side = PAPER_CODE
        if len(raster) != modules + 4:
            raise InputError("a 'paper' model draws version-1 codes only: use a shorter message or level L")
        plain = cv2.resize(np.sign(raster[2:-2, 2:-2]), (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
        picture = cv2.resize(
            self._run(plain, style, seed), (MODULE_PX * modules,) * 2, interpolation=cv2.INTER_CUBIC
        )
        return np.pad(picture, ((2 * MODULE_PX,) * 2, (2 * MODULE_PX,) * 2, (0, 0)), "reflect")
