"""What signs put around their letters: plates, outlines, shadows and uneven light."""

import cv2
import numpy as np

from lettering.camera import letter_height, tinted


def _softened(cover: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return cv2.GaussianBlur(cover, (0, 0), len(cover) * rng.uniform(0.01, 0.04))


def on_a_plate(
    picture: np.ndarray, boxes: np.ndarray, colour: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Another colour beyond a band that follows the letters."""
    (height, width), size = picture.shape[:2], letter_height(boxes)
    x, y = boxes.reshape(-1, 2).T.astype(np.float64)
    course = np.polyfit(x, y, 2 if len(boxes) > 3 else 1 if len(boxes) > 1 else 0)
    off = y - np.polyval(course, x)
    gaps = size * rng.uniform(0.04, 0.35, 4) + width * (rng.random(4) < (0.25, 0.25, 0.7, 0.7))
    across = np.linspace(max(x.min() - gaps[2], -4), min(x.max() + gaps[3], width + 4), 12)
    middle = np.polyval(course, across)
    top, bottom = (np.stack([across, middle + by], 1) for by in (off.min() - gaps[0], off.max() + gaps[1]))
    beyond = np.full((height, width), 255, np.uint8)
    cv2.fillPoly(beyond, [np.rint(np.vstack([top, bottom[::-1]])).astype(np.int32)], (0,), cv2.LINE_AA)
    if rng.random() < 0.35:  # a frame, and the sign's own colour beyond it
        rim = np.ones((int(size * rng.uniform(0.1, 0.4)) | 3,) * 2, np.uint8)
        beyond -= cv2.erode(beyond, rim).astype(np.uint8)
    mean = np.array(cv2.mean(picture)[:3])
    return tinted(picture, _softened(beyond, rng), mean + rng.uniform(0.4, 1) * (colour - mean))


def with_relief(
    picture: np.ndarray, mask: np.ndarray, colour: np.ndarray, period: float, rng: np.random.Generator
) -> np.ndarray:
    """An outline around the ink, or its shadow."""
    reach = max(round(period * rng.uniform(0.08, 0.3)), 1)
    if rng.random() < 0.4:
        cover = cv2.dilate(mask, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2))
    else:
        side = reach + 1
        corner = tuple(((side - 1) * (rng.random(2) < (0.6, 0.8))).tolist())
        cover = cv2.dilate(mask, np.ones((side, side), np.uint8), anchor=corner)
    cover = cv2.subtract(_softened(cover, rng), mask)
    return tinted(picture, cover * np.float32(rng.uniform(0.4, 1)), colour)


def unevenly_lit(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shade or glare over parts of the picture."""
    coarse = (rng.random((2, int(rng.integers(2, 6)))) ** 2 * rng.uniform(60, 170)).astype(np.float32)
    return tinted(picture, cv2.resize(coarse, picture.shape[1::-1]), np.full(3, 255 * (rng.random() < 0.35)))
