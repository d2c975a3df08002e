"""QR-GAN's version-1 codes at 256 px, their masks, and training batches."""

import string

import cv2
import numpy as np

from config import PAPER_CODE, QUIET_ZONE
from qr_codes.encoding import Code, encode

MODULES, SIDE = PAPER_CODE
CODE_MODULES = 21
MARGIN = (MODULES - CODE_MODULES) // 2
ANCHOR_MODULES = 9  # a finder, and one module around it
URL_CHARACTERS = string.ascii_letters + string.digits + "-._~:/?#[]@!$&'()*+,;="
SHORTEST, LONGEST = 4, 17
CENTRE_WEIGHTS = np.array(
    [[0, 1, 1, 1, 0], [1, 2, 2, 2, 1], [1, 2, 4, 2, 1], [1, 2, 2, 2, 1], [0, 1, 1, 1, 0]], np.float32
) / np.float32(4)


def random_code(rng: np.random.Generator) -> Code:
    length = rng.integers(SHORTEST, LONGEST + 1)
    return encode("".join(rng.choice(list(URL_CHARACTERS), length)), "L", version=1)


def to_pixels(modules: np.ndarray) -> np.ndarray:
    """float32 [SIDE, SIDE] from [MODULES, MODULES]."""
    return cv2.resize(modules.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_NEAREST_EXACT)


def code_raster(code: Code) -> np.ndarray:
    """The generator's input [SIDE, SIDE, 1]: +1 light, -1 dark."""
    cut = QUIET_ZONE - MARGIN
    return to_pixels(code.signs[cut:-cut, cut:-cut])[..., None]


def _anchor_modules() -> np.ndarray:
    anchors = np.zeros((MODULES, MODULES), bool)
    near = slice(MARGIN - 1, MARGIN - 1 + ANCHOR_MODULES)
    far = slice(MODULES - near.stop, MODULES - near.start)
    anchors[near, near] = anchors[near, far] = anchors[far, near] = True
    return anchors


def anchor_mask() -> np.ndarray:
    return to_pixels(_anchor_modules())


def centre_mask() -> np.ndarray:
    """Weights about the centre of each of the code's modules outside the anchors."""
    data = np.pad(np.ones((CODE_MODULES, CODE_MODULES), bool), MARGIN) & ~_anchor_modules()
    mask = np.zeros((SIDE, SIDE), np.float32)
    for row, column in ((np.argwhere(data) + 0.5) * SIDE / MODULES).astype(int):
        mask[row - 2 : row + 3, column - 2 : column + 3] = CENTRE_WEIGHTS
    return mask


def code_batch(rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
    codes = [random_code(rng) for _ in range(size)]
    return {
        "rasters": np.stack([code_raster(code) for code in codes]),
        "modules": np.stack([code.modules for code in codes]),
        "messages": np.array([list(code.message.ljust(LONGEST).encode()) for code in codes], np.uint8),
    }
