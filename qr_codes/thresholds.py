"""A linear model of how decoders part dark modules from light ones, with its gradient."""

from functools import cache

import cv2
import numpy as np

MODULE_PX = 6
# Deviations of Gaussians, in modules.
SAMPLERS = (0.2, 0.34)  # what a sharp and a blurred capture see of a module's centre
MEAN_WINDOWS = (2.4, 4.2)  # zbar compares a pixel with the mean of about an eighth of the frame
EDGE_WINDOWS = (1.2, 2.6)  # ZXing takes the middle of the range of nearby blocks, but not of flat ones
FLAT_RANGE = 0.1
FIXED_THRESHOLD = 0.5  # others take one threshold from the finders


@cache
def _averaging(modules: int, samples: int, deviation: float) -> np.ndarray:
    """[modules, samples]: a Gaussian about each module's centre, or the module itself for 0."""
    offsets = np.abs((np.arange(samples) + 0.5) * modules / samples - (np.arange(modules)[:, None] + 0.5))
    weights = (
        np.exp(-0.5 * (offsets / deviation) ** 2) * (offsets < 4 * deviation) if deviation else offsets < 0.5
    )
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


def _through(weights: np.ndarray, plane: np.ndarray) -> np.ndarray:
    """In double precision: BLAS rounds by its number of threads, and a recipe must give the same file."""
    return (weights.astype(float) @ plane @ weights.T).astype(np.float32)


class Thresholds:
    """For luma planes near to `luma`, which has MODULE_PX a module."""

    def __init__(self, luma: np.ndarray) -> None:
        side = len(luma) // MODULE_PX
        self._samplers = [_averaging(side, len(luma), deviation) for deviation in SAMPLERS]
        self._whole = _averaging(side, len(luma), 0)
        soft, block = cv2.GaussianBlur(luma, (3, 3), 0.6), np.ones((MODULE_PX + 1,) * 2, np.uint8)
        high, low = cv2.dilate(soft, block), cv2.erode(soft, block)
        has_edge = ((high - low - FLAT_RANGE) / 0.04 + 0.5).clip(1e-3, 1)
        edges = _through(self._whole, has_edge)
        to_middle = _through(self._whole, has_edge * (high + low) / 2) / edges - _through(self._whole, luma)
        self._local = []  # each threshold's window, the modules' votes and offsets, and the votes' sums
        for deviation in (*MEAN_WINDOWS, *EDGE_WINDOWS):
            votes, offsets = (edges, to_middle) if deviation in EDGE_WINDOWS else (1 + 0 * edges, 0 * edges)
            window = _averaging(side, side, deviation)
            self._local.append((window, votes, offsets, _through(window, votes)))

    def leads(self, luma: np.ndarray) -> np.ndarray:
        """[samplers, thresholds, side, side]: how much lighter than each threshold each module looks.

        The thresholds are the two means, the two of edges, and the fixed one.
        """
        wholes = _through(self._whole, luma)
        local = [
            _through(window, votes * (wholes + offsets)) / sums
            for window, votes, offsets, sums in self._local
        ]
        samples = np.stack([_through(sampler, luma) for sampler in self._samplers])
        return samples[:, None] - np.stack([*local, np.full_like(wholes, FIXED_THRESHOLD)])

    def gradient(self, at_leads: np.ndarray) -> np.ndarray:
        """The gradient at the luma, given that at `leads`."""
        at_wholes = sum(
            votes * _through(window.T, gradient / sums)
            for (window, votes, _, sums), gradient in zip(self._local, at_leads.sum(0), strict=False)
        )
        total = -_through(self._whole.T, np.asarray(at_wholes))
        for sampler, gradient in zip(self._samplers, at_leads.sum(1), strict=True):
            total += _through(sampler.T, gradient)
        return total
