"""The threshold of ZXing's Java library and of jsQR, which many phone apps and web pages use.

It gives each block of 8 px a level, and compares a pixel with the mean level of 5x5 blocks. Near a phone
that window spans only two or three modules.
"""

import cv2
import numpy as np

BLOCK_PX, WINDOW = 8, (5, 5)
FLAT_RANGE = 24  # of 255


def block_statistics(grey: np.ndarray, block_px: int) -> np.ndarray:
    """Return [3, height, width]: the least, the most and the mean of the block that starts at each pixel."""
    square = np.ones((block_px, block_px), np.uint8)
    least, most = (extreme(grey, square, anchor=(0, 0)) for extreme in (cv2.erode, cv2.dilate))
    return np.stack([least, most, cv2.blur(grey, square.shape, anchor=(0, 0))])


def block_thresholds(least: np.ndarray, most: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Compute each block's threshold, from float32 statistics [rows, columns, views].

    A flat block counts as light, unless it is darker than the level above it and to its left, which it then
    takes over. That runs down the picture, so each diagonal is computed from the two before it.
    """
    rows, columns, views = least.shape
    is_flat = most - least <= FLAT_RANGE
    levels = np.where(is_flat, least / 2, mean).reshape(-1, views)
    bars = np.where(is_flat, least, np.inf).reshape(-1, views)
    for diagonal in range(2, rows + columns - 1):
        first, last = max(1, diagonal - columns + 1), min(diagonal - 1, rows - 1)
        start, stop = (diagonal + row * (columns - 1) for row in (first, last))
        own, left, above, corner = (
            slice(start - back, stop + 1 - back, columns - 1) for back in (0, 1, columns, columns + 1)
        )
        before = (levels[above] + levels[corner]) / 4 + levels[left] / 2
        np.copyto(levels[own], before, where=bars[own] < before)
    return cv2.blur(levels.reshape(least.shape), WINDOW).reshape(least.shape)


def binarized(grey: np.ndarray) -> np.ndarray:
    """Turn grey bytes into black and white."""
    blocks = block_statistics(grey, BLOCK_PX)[:, ::BLOCK_PX, ::BLOCK_PX, None].astype(np.float32)
    thresholds = block_thresholds(*blocks)[..., 0].astype(np.uint8)
    large = cv2.resize(thresholds, None, fx=BLOCK_PX, fy=BLOCK_PX, interpolation=cv2.INTER_NEAREST)
    return cv2.compare(grey, large[: len(grey), : grey.shape[1]], cv2.CMP_GT)
