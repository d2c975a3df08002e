"""What a word picture must pass before it is written."""

import cv2
import numpy as np

LEAST_DISTANCE = 14.0  # between the ink's and the ground's mean RGB, in bytes
LEAST_AGREEMENT = 0.45  # the correlation of the picture with its mask
LEAST_MARK = 0.35  # of the contrast that the rest of the word would give a mark
LEAST_PERIOD = 2.2  # pixels from stroke to stroke
LEAST_DETAIL = 0.45  # of the word's contrast, what must be left between its closest strokes
LOOK_ALIKES = str.maketrans("l1|!0`_,;", "iiiio'-.:", " ")


def ink_is_inside(mask: np.ndarray) -> bool:
    edge = max(mask[0].max(), mask[-1].max(), mask[:, 0].max(), mask[:, -1].max())
    return bool(edge < 128 and mask.max() >= 64)


def _finest(plane: np.ndarray, period: float) -> np.ndarray:
    """What varies about as fast as the closest strokes alternate."""
    near, far = (cv2.GaussianBlur(plane, (0, 0), share * period) for share in (0.12, 0.24))
    return (near - far).ravel()


def _strokes_are_apart(picture: np.ndarray, mask: np.ndarray, weights: np.ndarray, period: float) -> bool:
    """Whether the closest strokes keep their contrast. `weights` turn colours into the mask's scale."""
    wanted = _finest(mask.astype(np.float32), period)
    shown = _finest(cv2.transform(picture.astype(np.float32), weights[None]), period)
    return bool(period >= LEAST_PERIOD and wanted @ shown >= LEAST_DETAIL * (wanted @ wanted))


def ink_stands_out(picture: np.ndarray, mask: np.ndarray, period: float | None = None) -> bool:
    """Whether the ink differs from the ground close around it, by more than the ground's own clutter.

    Each separate mark must show too: a word that has lost an accent or a full stop has a wrong label.
    Given the strokes' `period`, they must not have run together.
    """
    near = np.flatnonzero(cv2.dilate(mask, np.ones((len(mask) // 6 | 1,) * 2, np.uint8)) > 0)[::2]
    ink = mask.ravel()[near].astype(np.float32)
    if not len(near) or not np.ptp(ink):
        return False
    cover, pixels = ink - ink.mean(), picture.reshape(-1, 3).take(near, 0).astype(np.float32)
    slope = cover @ pixels / (cover @ cover)
    if ink.max() * np.linalg.norm(slope) < LEAST_DISTANCE:
        return False
    seen = pixels @ (slope / (slope @ slope))  # on the mask's scale
    seen += ink.mean() - seen.mean()
    marks = cv2.connectedComponents(cv2.threshold(mask, int(ink.max()) // 4, 1, cv2.THRESH_BINARY)[1])[1]
    marks = marks.take(near).astype(np.intp)
    areas, wanted, shown = (np.bincount(marks, weights)[1:] for weights in (None, ink, seen))
    lost = (shown < LEAST_MARK * wanted) & (areas >= len(mask) ** 2 / 800)
    if cover.std() < LEAST_AGREEMENT * seen.std() or lost.any():
        return False
    return period is None or _strokes_are_apart(picture, mask, slope / (slope @ slope), period)


def folded(text: str) -> str:
    return text.lower().translate(LOOK_ALIKES)


def reads_as(reading: str, text: str) -> bool:
    """Equal, but for case, spaces and characters that many typefaces draw alike."""
    return folded(reading) == folded(text)
