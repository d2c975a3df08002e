"""Rendered signs with their exact ink, for teaching the ink finder."""

import cv2
import numpy as np

from dataset_utils.batches.words import Batch, random_line
from lettering.atlas import Atlas
from lettering.camera import (
    colour_plainly,
    photograph,
    random_colour,
    tinted,
)
from lettering.crops import stretched
from lettering.signs import on_a_plate, unevenly_lit


def _cluttered(picture: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Bars behind the letters, as rails, frames and window edges make them."""
    bars = np.zeros_like(mask)
    for _ in range(rng.integers(1, 4)):
        start, end = (rng.uniform(-0.3, 1.3, (2, 2)) * mask.shape[::-1]).astype(int).tolist()
        cv2.line(
            bars, start, end, (int(rng.integers(60, 256)),), int(rng.choice([1, 2, 5, 14, 30])), cv2.LINE_AA
        )
    return tinted(picture, cv2.subtract(bars, mask), random_colour(rng))


def _sign(atlas: Atlas, rng: np.random.Generator, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    placed = random_line(atlas, rng, lambda text: len(text) < 14, float(rng.choice([0.5, 1.2, 2.2])))[2]
    width = min(placed.scene.shape[1], 160)
    mask, boxes = stretched(placed.scene, len(placed.scene), width), placed.boxes.copy()
    boxes[..., 0] *= width / placed.scene.shape[1]
    if rng.random() < 0.3:  # lit signs bloom
        mask = cv2.dilate(mask, np.ones((int(rng.integers(2, 4)),) * 2, np.uint8))
    picture = colour_plainly(mask, rng)
    if rng.random() < 0.2:
        picture = _cluttered(picture, mask, rng)
    if rng.random() < 0.45:
        picture = on_a_plate(picture, boxes, random_colour(rng), rng)
    if rng.random() < 0.35:
        picture = unevenly_lit(picture, rng)
    faults = float(rng.choice([0.7, 1.6]))
    picture = photograph(picture, placed.period * width / placed.scene.shape[1], rng, faults, faults)
    return stretched(picture, *size), stretched(mask, *size)


def ink_batch(atlas: Atlas, rng: np.random.Generator, count: int, size: tuple[int, int]) -> Batch:
    pictures, masks = map(np.stack, zip(*(_sign(atlas, rng, size) for _ in range(count)), strict=True))
    return {"pictures": pictures, "masks": masks}
