"""Print's own faults: the pins of a dot-matrix head, worn thermal paper and photocopies."""

import cv2
import numpy as np

from lettering.camera import clouds, tinted
from lettering.glyphs import CAP_HEIGHT, Ink, stroke_period

PINS_A_CAP = (9, 13)
PINS_A_PERIOD = 2.6
MOST_WEAR = 0.75  # so that a worn stroke still shows


def paper_colours(rng: np.random.Generator) -> np.ndarray:
    """Ink and paper, as RGB in [-1, 1]."""
    ink = rng.uniform(0, 0.3) + rng.choice([0.01, 0.08], p=[0.8, 0.2]) * rng.standard_normal(3)
    paper = 1 - 0.25 * rng.random() ** 2 - rng.choice([0.02, 0.1]) * rng.random() * np.array([0, 0.3, 1.5])
    return (2 * np.concatenate([ink, paper]).clip(0, 1) - 1).astype(np.float32)


def dotted(ink: Ink, rng: np.random.Generator) -> Ink:
    """The ink as round dots on a grid. A stroke thinner than a cell still gets its row of dots."""
    cell = max(
        round(min(CAP_HEIGHT / rng.uniform(*PINS_A_CAP), stroke_period(ink.pixels) / PINS_A_PERIOD)), 3
    )
    rows, columns = (-(-side // cell) for side in ink.pixels.shape)
    cover = cv2.resize(ink.pixels, (columns, rows), interpolation=cv2.INTER_AREA)
    across, down = (cv2.dilate(cover, np.ones(shape, np.uint8)) for shape in ((1, 3), (3, 1)))
    struck = (cover > 140) | ((cover > 45) & ((cover == across) | (cover == down)))
    y, x = np.ogrid[:cell, :cell]
    dot = (rng.uniform(0.42, 0.58) * cell + 0.5 - np.hypot(y - (cell - 1) / 2, x - (cell - 1) / 2)).clip(0, 1)
    pixels = np.kron(struck * rng.uniform(200, 255, struck.shape), dot).astype(np.uint8)
    stretch = np.divide(pixels.shape[::-1], ink.pixels.shape[::-1], dtype=np.float32)
    return Ink(pixels, ink.boxes * stretch, stroke_period(ink.pixels) * 0.75)


def wear(height: int, width: int, period: float, rng: np.random.Generator) -> np.ndarray:
    """The share of the ink that is lost: to pale patches, chips, and streaks such as dead heaters leave."""
    loss = 0.15 + rng.uniform(0, 0.2) * clouds(height, width, 4.5 * period, rng)[..., 0]
    loss += rng.uniform(0, 0.3) * clouds(height, width, max(period / rng.uniform(1.3, 3.6), 1), rng)[..., 0]
    dead = rng.random((1, max(int(5 * width / period), 2))) < rng.uniform(0, 0.07)
    loss += rng.uniform(0.4, 0.9) * cv2.resize(dead.astype(np.float32), (width, 1))
    return loss.clip(0, MOST_WEAR)


def faded(picture: np.ndarray, ground: np.ndarray, period: float, rng: np.random.Generator) -> np.ndarray:
    return tinted(picture, 255 * wear(len(picture), picture.shape[1], period, rng), ground)


def photocopied(mask: np.ndarray, colours: np.ndarray, period: float, rng: np.random.Generator) -> np.ndarray:
    """Ink that has spread or thinned, with ragged edges and a dust of toner. `colours` is RGB [2, 3]."""
    soft = cv2.GaussianBlur(mask.astype(np.float32) / 255, (0, 0), max(0.08 * period, 0.4))
    rough = clouds(len(mask), mask.shape[1], 1.5, rng)[..., 0] * rng.uniform(0.03, 0.1)
    level = rng.uniform(0.3, 0.6) * float(np.quantile(soft[mask >= mask.max() // 2], 0.5))
    toner = ((soft + rough * np.sqrt(soft + 0.1) - level) * 5 + 0.5).clip(0, 1)
    # Fainter than a dot.
    dust = 0.4 * rng.random(mask.shape) * (rng.random(mask.shape) < rng.uniform(0, 0.02))
    share = np.maximum(toner, dust)[..., None]
    return (colours[1] + share * (colours[0] - colours[1])).clip(0, 255).astype(np.uint8)
