"""The trained enlarger, from arrays to arrays."""

from functools import cache
from itertools import pairwise, product
from pathlib import Path

import numpy as np

from config import ENLARGEMENT, ENLARGER_NOISE
from models.graphs import Graph
from models.model_files import read_model

TILE = 288  # the most input pixels a side at once, which bounds memory


class Enlarger:
    def __init__(self, model: Path | None = None) -> None:
        stored = read_model(model, "enlarger")
        self._reach, self._enlarge = stored.config.reach, Graph(stored, "enlarged", (1, 2), (1, 2))

    def enlarge(self, picture: np.ndarray) -> np.ndarray:
        """RGB bytes. Tiles overlap by the network's reach, so they show no seams."""
        reach, large = (
            self._reach,
            np.empty((ENLARGEMENT * len(picture), ENLARGEMENT * picture.shape[1], 3), np.uint8),
        )
        padded = np.pad(picture, ((reach, reach), (reach, reach), (0, 0)), "symmetric")
        noise = np.random.default_rng(0).standard_normal((*padded.shape[:2], ENLARGER_NOISE), np.float32)
        edges = (
            np.linspace(0, side, -(-side // TILE) + 1).astype(int).tolist() for side in picture.shape[:2]
        )
        inside = slice(ENLARGEMENT * reach, -ENLARGEMENT * reach)
        for (top, bottom), (left, right) in product(*map(pairwise, edges)):
            tile = np.s_[None, top : bottom + 2 * reach, left : right + 2 * reach]
            found = self._enlarge(padded[tile], noise[tile])[0, inside, inside]
            large[ENLARGEMENT * top : ENLARGEMENT * bottom, ENLARGEMENT * left : ENLARGEMENT * right] = found
        return large


shipped_enlarger = cache(Enlarger)
