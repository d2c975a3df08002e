"""QR-GAN's generator behind the code painter's interface. Importing this loads TensorFlow."""

import cv2
import numpy as np

from config import PAPER_CODE
from dataset_utils.batches.swatches import MODULE_PX
from models.compiled import compiled
from models.layers import to_bytes
from models.loader import load
from models.model_files import StoredModel
from models.precision import best_precision
from plumbing.errors import OPTION, InputError


class PaperBrush:
    def __init__(self, stored: StoredModel) -> None:
        network, precision = load(stored), best_precision()
        self.style_size, self._painter = stored.config.painter.latent.w_dim, network.painter
        self._paint = compiled(lambda *inputs: to_bytes(network(*inputs, precision=precision)))

    def sample_style(self, rng: np.random.Generator, look: int, truncation_psi: float) -> np.ndarray:
        mapping = self._painter.latent_encoder
        z = rng.standard_normal((1, mapping.z_dim), np.float32)
        return np.asarray(mapping.truncated(z, truncation_psi))[0]

    def style_of(self, picture: np.ndarray) -> np.ndarray:
        raise InputError(f"{OPTION.style_image} needs a style encoder, which a 'paper' model lacks")

    def paint(self, raster: np.ndarray, style: np.ndarray, seed: int, *subject: np.ndarray) -> np.ndarray:
        """The paper's picture has half of our quiet zone; its edge is mirrored to fill the rest."""
        modules, side = PAPER_CODE
        if len(raster) != modules + 4:
            raise InputError("a 'paper' model draws version-1 codes only: use a shorter message or level L")
        plain = cv2.resize(np.sign(raster[2:-2, 2:-2]), (side, side), interpolation=cv2.INTER_NEAREST_EXACT)
        noise = np.random.default_rng(seed).standard_normal(
            (1, *self._painter.noise_shape(side, side)), np.float32
        )
        picture = self._paint(plain[None, ..., None], style[None], noise)[0]
        picture = cv2.resize(picture, (MODULE_PX * modules,) * 2, interpolation=cv2.INTER_CUBIC)
        return np.pad(picture, ((2 * MODULE_PX,) * 2, (2 * MODULE_PX,) * 2, (0, 0)), "reflect")
