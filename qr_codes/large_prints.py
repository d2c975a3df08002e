"""What a painting needs before and after it is enlarged."""

import cv2
import numpy as np
from PIL import Image

from qr_codes import tones
from qr_codes.blueprint import Blueprint

NOTCH = np.array([-1, 4, 10, 4, -1], np.float32) / 16  # it stops only a period of two pixels
REACH = 3.0  # modules


def without_checkerboard(picture: np.ndarray) -> np.ndarray:
    """Remove the faint pattern of the painter's last up-sampling, which the enlarger takes for detail."""
    return cv2.sepFilter2D(picture, -1, NOTCH, NOTCH)


def with_clean_anchors(large: np.ndarray, finished: np.ndarray, blueprint: Blueprint) -> np.ndarray:
    """Draw the anchors again, sharp and evenly tinted. Enlarged, their texture looks like stains."""
    image, colours = Image.fromarray(large), tones.rescaled(finished, len(blueprint.signs)).astype(np.float32)
    for sign in (-1, 1):
        own = (blueprint.solid & ~blueprint.quiet & (blueprint.signs == sign)).astype(np.float32)
        sums, counts = (cv2.GaussianBlur(one, (0, 0), REACH) for one in (colours * own[..., None], own))
        tint = cv2.resize(cv2.convertScaleAbs(sums / (counts[..., None] + 1e-9)), large.shape[:2])
        mask = Image.fromarray(255 * own.astype(np.uint8)).resize(image.size, Image.Resampling.NEAREST)
        image.paste(Image.fromarray(tint), mask=mask)
    return np.asarray(image)
