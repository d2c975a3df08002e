"""What the street and a phone's camera add to a dataset's painted words."""

import cv2
import numpy as np

from config import WORD_HEIGHT
from dataset_utils.lettering.camera import letter_height
from dataset_utils.lettering.geometry import Placed, place
from dataset_utils.lettering.glyphs import Ink
from dataset_utils.lettering.signs import on_a_plate, unevenly_lit, with_relief

WILDNESS, LOOSENESS = 0.6, 0.7
DISTANT_SHARE, DISTANT_HEIGHT = 0.7, 48  # these end up small, so they are painted small, which is quicker
LEAST_LETTER_PX = 11


def framed(ink: Ink, rng: np.random.Generator) -> Placed:
    height = DISTANT_HEIGHT if rng.random() < DISTANT_SHARE else WORD_HEIGHT
    return place(ink, rng, WILDNESS, LOOSENESS, height)


def _with_gamma(picture: np.ndarray, gamma: float) -> np.ndarray:
    """Over the picture's own range, so that blurred strokes grow or thin and the colours stay."""
    low, high = int(picture.min()), int(picture.max())
    levels = np.clip((np.arange(256) - low) / max(high - low, 1), 0, 1)
    return cv2.LUT(picture, (low + (high - low) * levels**gamma).astype(np.uint8))


def _through_a_phone(picture: np.ndarray, letters: float, rng: np.random.Generator) -> np.ndarray:
    """`letters` is their height. Losses scale with it, so that small letters survive."""
    if rng.random() < 0.3:
        shake = max(round(letters * rng.uniform(0.07, 0.2)), 1)
        picture = cv2.blur(picture, (shake, 1) if rng.random() < 0.7 else (1, shake))
    if rng.random() < 0.4:
        picture = _with_gamma(picture, np.exp(rng.uniform(-0.7, 0.7)))
    scale = max(rng.uniform(0.48, 1.2), LEAST_LETTER_PX / letters)
    if len(picture) == DISTANT_HEIGHT and scale < 1:
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.5:
        sharpening, reach = rng.uniform(0.3, 1.5), 2 * round(len(picture) * rng.uniform(0.05, 0.11)) + 1
        picture = cv2.addWeighted(picture, 1 + sharpening, cv2.blur(picture, (reach, reach)), -sharpening, 0)
    if rng.random() < 0.4:
        strength = rng.uniform(0.03, 0.22) * float(cv2.meanStdDev(picture)[1].mean())
        grain = strength * rng.standard_normal(picture.shape[:2], np.float32)
        picture = cv2.add(picture, cv2.merge([grain] * 3), dtype=cv2.CV_8U)
    return picture


def on_the_street(picture: np.ndarray, placed: Placed, rng: np.random.Generator) -> np.ndarray:
    """The result may be smaller."""
    if rng.random() < 0.2:
        picture = on_a_plate(picture, placed.boxes, rng)
    if rng.random() < 0.15:
        picture = with_relief(picture, placed.scene, rng)
    if rng.random() < 0.25:
        picture = unevenly_lit(picture, rng)
    return _through_a_phone(picture, letter_height(placed.boxes), rng)
