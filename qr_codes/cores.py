"""Small cores at modules' centres, for scanners that threshold on less than three modules.

The cores are placed by simulating such a scanner, so a module that it reads already gets none.
"""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from qr_codes import tones
from qr_codes.block_threshold import block_statistics, block_thresholds

MODULE_PX = 12
BLOCKS_PX = (5, 6, 7)  # as 8 px are at 19, 16 and 14 px a module
NOISES = (2, 4)  # of 255: by how much a sensor's noise widens a block's range, on each side
BLUR = 0.08  # modules
RADIUS, FEATHER = 0.2, 0.12  # modules
MARGIN = 0.03  # of luma
FORGIVEN_VIEWS = 1
ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Cores:
    """Arrays with a value a module."""

    signs: np.ndarray  # +1 light, -1 dark, and 0 for a module that is left alone
    floors: np.ndarray  # the least that sign times luma may be at the centre

    def over(self, luma: np.ndarray, top: int = 0) -> np.ndarray:
        """Draw the cores on rows of a picture's luma, which start at row `top`."""
        (signs, floors), distances = tones.module_pixels((self.signs, self.floors), luma.shape, top)
        reach = ((RADIUS - distances) / FEATHER + 0.5).clip(0, 1)
        return luma + signs * reach * (floors - signs * luma).clip(0)


def near_cores(luma: np.ndarray, signs: np.ndarray, firmness: float = 1.0, rounds: int = ROUNDS) -> Cores:
    """Find the cores with which the modules of a square picture read from near, whichever way up it is."""
    small = tones.rescaled(luma, MODULE_PX * len(signs))
    cores = Cores(signs.astype(np.float32), np.full(signs.shape, -1, np.float32))
    for number in range(rounds):
        # A core changes the blocks around it, so each round sees those of the round before.
        seen = cv2.GaussianBlur(cores.over(small) if number else small, (0, 0), BLUR * MODULE_PX)
        thresholds = np.sort(signs[..., None] * _thresholds(seen, number))[..., -1 - FORGIVEN_VIEWS]
        cores = Cores(cores.signs, np.maximum(cores.floors, thresholds + MARGIN * firmness, dtype=np.float32))
    return cores


def _thresholds(luma: np.ndarray, seed: int) -> np.ndarray:
    """Return [side, side, views]: each module's threshold, at several distances and in every quarter turn."""
    grey, rng = cv2.convertScaleAbs(luma.clip(0, 1), alpha=255), np.random.default_rng(seed)
    centres, count = np.arange(MODULE_PX // 2, len(grey), MODULE_PX), len(grey) // min(BLOCKS_PX) + 1
    statistics = {block: block_statistics(grey, block) for block in BLOCKS_PX}
    views, places = [], []
    for block, noise, *directions in product(BLOCKS_PX, NOISES, (1, -1), (1, -1)):
        shifts = rng.integers(block, size=2)
        starts = [(shift + block * np.arange(count)).clip(0, len(grey) - 1) for shift in shifts]
        rows, columns = (one[::direction] for one, direction in zip(starts, directions, strict=True))
        blocks = statistics[block].take(rows, 1).take(columns, 2)
        views.append(blocks + np.array([-noise, noise, 0], np.float32)[:, None, None])
        own = ((centres - shifts[:, None]) // block).clip(0)
        places.append(np.where(np.array(directions)[:, None] > 0, own, count - 1 - own))
    rows, columns = np.stack(places, -1)
    return block_thresholds(*np.stack(views, -1))[rows[:, None], columns, np.arange(len(views))] / 255
