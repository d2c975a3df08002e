"""What a word picture must pass before it is written."""

import cv2
import numpy as np

LEAST_DISTANCE = 14.0  # between the ink's and the ground's mean RGB, in bytes
LEAST_AGREEMENT = 0.45  # the correlation of the picture with its mask
LOOK_ALIKES = str.maketrans("l1|!0`_,;", "iiiio'-.:", " ")


def ink_is_inside(mask: np.ndarray) -> bool:
    edge = max(mask[0].max(), mask[-1].max(), mask[:, 0].max(), mask[:, -1].max())
    return bool(edge < 128 and mask.max() >= 64)


def ink_stands_out(picture: np.ndarray, mask: np.ndarray) -> bool:
    """Whether the ink differs from the ground close around it, and by more than the ground's own clutter."""
    near = cv2.dilate(mask, np.ones((len(mask) // 6 | 1,) * 2, np.uint8)) > 0
    cover = mask[near].astype(np.float32)
    cover -= cover.mean()
    pixels = picture[near].astype(np.float32)
    energy = float(cover @ cover)
    if not energy:
        return False
    slope = cover @ pixels / energy
    along = pixels @ slope
    agreement = float(slope @ slope) * np.sqrt(energy / len(cover)) / (float(along.std()) + 1e-9)
    return bool(float(mask.max()) * np.linalg.norm(slope) >= LEAST_DISTANCE and agreement >= LEAST_AGREEMENT)


def reads_as(reading: str, text: str) -> bool:
    """Equal, but for case, spaces and characters that many typefaces draw alike."""
    return reading.lower().translate(LOOK_ALIKES) == text.lower().translate(LOOK_ALIKES)
