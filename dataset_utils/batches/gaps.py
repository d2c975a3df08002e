"""Margins and wide gaps for the word painter. Shown only frames full of letters, it fills every gap."""

import cv2
import numpy as np

GAP_SHARE = 0.7
GAP_WIDTHS = (20, 90)
SNAP = 12  # pixels that a gap's edge may move, to fall between two letters


def without_letters(picture: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """A photographed word's ground, with the ink and its fringes filled in from around them."""
    ink = (cover > 0.25 * cover.max()).astype(np.uint8)
    known = 1 - cv2.dilate(ink, np.ones((9, 9), np.uint8)).astype(np.float32)
    layers = np.dstack([picture * known[..., None], known]) + 1e-6 * np.dstack([picture, 0 * known + 1])
    around = sum(cv2.blur(cv2.blur(layers, (side, side)), (side, side)) / side**2 for side in (7, 21, 63))
    around = np.asarray(around)
    kept = cv2.blur(known, (5, 5))[..., None] * known[..., None]
    return (kept * picture + (1 - kept) * around[..., :3] / around[..., 3:]).clip(0, 255).astype(np.uint8)


def random_gap(rng: np.random.Generator, width: int) -> tuple[int, int]:
    """The first and last column of a gap or a margin. They are equal where there is none."""
    if rng.random() > GAP_SHARE:
        return 0, 0
    length = int(rng.integers(*GAP_WIDTHS))
    start = int(np.clip(rng.integers(-length // 2, width - length // 2), 0, width - length))
    return start, start + length


def opened(frame: np.ndarray, ground: np.ndarray, cover: np.ndarray, gap: tuple[int, int]) -> np.ndarray:
    """`frame` with `ground` in about that gap, which begins and ends where `cover` has the least ink."""
    ink = np.pad(cover.sum(0, dtype=np.float32), (0, 1))
    ink[0] = 0
    start, end = (max(edge - SNAP, 0) + int(ink[max(edge - SNAP, 0) : edge + SNAP].argmin()) for edge in gap)
    frame = frame.copy()
    frame[:, start:end] = ground[:, start:end]
    return frame
