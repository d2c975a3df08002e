"""A linear model of how decoders part dark modules from light ones, with its gradient."""

from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qr_codes.tones import rescaled

MODULE_PX = 6
# Deviations of Gaussians, in modules.
SAMPLERS = (0.2, 0.34)  # what a sharp and a blurred capture see of a module's centre
MEAN_WINDOWS = (2.4, 4.2)  # zbar compares a pixel with the mean of about an eighth of the frame
EDGE_WINDOWS = (1.2, 2.6)  # ZXing takes the middle of the range of nearby blocks, but not of flat ones
FLAT_RANGE = 0.1
FIXED_THRESHOLD = 0.5  # others take one threshold from the finders
SPAN = 3 * MODULE_PX  # a sampler reaches into a module's neighbours, and no further


def _gaussian(offsets: np.ndarray, deviation: float) -> np.ndarray:
    weights = np.exp(-0.5 * (offsets / deviation) ** 2) * (np.abs(offsets) < 4 * deviation)
    return weights / weights.sum(-1, keepdims=True)


@cache
def _taps() -> np.ndarray:
    """[views, SPAN]: the samplers, and then the whole module's mean."""
    offsets = (np.arange(SPAN) + 0.5) / MODULE_PX - 1.5
    whole = (np.abs(offsets) < 0.5) / MODULE_PX
    return np.array([*(_gaussian(offsets, one) for one in SAMPLERS), whole], np.float32)


@cache
def _windows(side: int) -> np.ndarray:
    """[thresholds, side, side], in double precision: BLAS rounds large products by its number of threads."""
    offsets = np.arange(side) - np.arange(side)[:, None]
    return np.stack([_gaussian(offsets, one) for one in (*MEAN_WINDOWS, *EDGE_WINDOWS)])


def _around(rows: np.ndarray, size: int, step: int) -> np.ndarray:
    """Turn [..., rows, columns] into [..., modules, size, columns]: a module's rows and its neighbours'."""
    padded = np.concatenate([rows[..., :step, :], rows, rows[..., -step:, :]], -2)
    return sliding_window_view(padded, size, -2)[..., ::step, :, :].swapaxes(-1, -2)


def _sampled(plane: np.ndarray) -> np.ndarray:
    """Return [views, side, side]. These products are too small for BLAS to share among threads."""
    rows = (_taps() @ _around(plane, SPAN, MODULE_PX)).transpose(1, 2, 0)
    return (_taps()[:, None, None] @ _around(rows, SPAN, MODULE_PX))[:, :, 0].swapaxes(1, 2)


def _spread(views: np.ndarray) -> np.ndarray:
    """The transpose of `_sampled`, but for the outermost modules."""
    count, side = views.shape[:2]
    taps = _taps().reshape(count, 3, MODULE_PX)[:, ::-1].swapaxes(1, 2)  # [views, pixels, neighbours]
    columns = (taps[:, None] @ _around(views.swapaxes(1, 2), 3, 1)).reshape(count, -1, side)
    rows = columns.transpose(2, 0, 1).reshape(count * side, -1)
    down = taps.transpose(1, 2, 0).reshape(MODULE_PX, -1)
    return (down @ _around(rows, 3 * count, count)).reshape(side * MODULE_PX, -1)


class Thresholds:
    """For luma planes near to `luma`, which has MODULE_PX a module."""

    def __init__(self, luma: np.ndarray) -> None:
        soft, block = cv2.GaussianBlur(luma, (3, 3), 0.6), np.ones((MODULE_PX + 1,) * 2, np.uint8)
        high, low = cv2.dilate(soft, block), cv2.erode(soft, block)
        has_edge = ((high - low - FLAT_RANGE) / 0.04 + 0.5).clip(1e-3, 1)
        side = len(luma) // MODULE_PX
        edges, middles = rescaled(has_edge, side), rescaled(has_edge * (high + low) / 2, side)
        # For each local threshold: its window, and the modules' votes and offsets.
        by_edges = np.repeat([False, True], [len(MEAN_WINDOWS), len(EDGE_WINDOWS)])[:, None, None]
        self._windows, self._votes = _windows(side), np.where(by_edges, edges, 1)
        self._offsets = by_edges * (middles / edges - rescaled(luma, side))
        self._sums = _through(self._windows, self._votes)

    def leads(self, luma: np.ndarray) -> np.ndarray:
        """[samplers, thresholds, side, side]: how much lighter than each threshold each module looks.

        The thresholds are the two means, the two of edges, and the fixed one.
        """
        views = _sampled(luma)
        local = _through(self._windows, self._votes * (views[-1] + self._offsets)) / self._sums
        return views[:-1, None] - np.concatenate([local, np.full_like(local[:1], FIXED_THRESHOLD)])

    def gradient(self, at_leads: np.ndarray) -> np.ndarray:
        """The gradient at the luma, given that at `leads`."""
        at_local = _through(self._windows.swapaxes(1, 2), at_leads.sum(0)[:-1] / self._sums)
        return _spread(np.concatenate([at_leads.sum(1), -(self._votes * at_local).sum(0, keepdims=True)]))


def _through(windows: np.ndarray, planes: np.ndarray) -> np.ndarray:
    return (windows @ planes @ windows.swapaxes(1, 2)).astype(np.float32)
