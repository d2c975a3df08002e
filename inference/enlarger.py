"""The trained enlarger, from arrays to arrays. Importing this loads TensorFlow."""

from functools import cache
from itertools import pairwise, product
from pathlib import Path

import numpy as np

from models.compiled import compiled
from models.enlarger import FACTOR, NOISE_CHANNELS
from models.layers import to_bytes, to_signed
from models.loader import load
from models.model_files import read_model
from models.precision import best_precision

TILE = 288  # the most input pixels a side at once, which bounds memory


class Enlarger:
    def __init__(self, model: Path | None = None) -> None:
        network, precision = load(read_model(model, "enlarger")), best_precision()
        self._reach = network.reach
        self._enlarge = compiled(
            lambda tile, noise: to_bytes(network(to_signed(tile), noise, precision=precision)), (1, 2), (1, 2)
        )

    def enlarge(self, picture: np.ndarray) -> np.ndarray:
        """RGB bytes, FACTOR times the size. Tiles overlap by the network's reach, so they show no seams."""
        reach, large = self._reach, np.empty((FACTOR * len(picture), FACTOR * picture.shape[1], 3), np.uint8)
        padded = np.pad(picture, ((reach, reach), (reach, reach), (0, 0)), "symmetric")
        noise = np.random.default_rng(0).standard_normal((*padded.shape[:2], NOISE_CHANNELS), np.float32)
        edges = (
            np.linspace(0, side, -(-side // TILE) + 1).astype(int).tolist() for side in picture.shape[:2]
        )
        inside = slice(FACTOR * reach, -FACTOR * reach)
        for (top, bottom), (left, right) in product(*map(pairwise, edges)):
            tile = np.s_[None, top : bottom + 2 * reach, left : right + 2 * reach]
            found = self._enlarge(padded[tile], noise[tile])[0, inside, inside]
            large[FACTOR * top : FACTOR * bottom, FACTOR * left : FACTOR * right] = found
        return large


shipped_enlarger = cache(Enlarger)
