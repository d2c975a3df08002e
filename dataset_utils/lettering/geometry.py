"""Placing a line of ink in a picture as a camera and a text detector would."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from config import WORD_HEIGHT
from dataset_utils.lettering.glyphs import CAP_HEIGHT, Ink

MAX_WIDTH = 4096
MIN_WIDTH = 16
MARGINS = (0.16, 0.38, 0.68)  # the most that tight, usual and loose crops leave, in cap heights
MAX_HEIGHT_IN_CAPS = 3.2  # beyond this, a turned word's letters get too small to read


@dataclass(frozen=True)
class Placed:
    word: np.ndarray  # bytes [height, width]: the labelled ink
    scene: np.ndarray  # the same, with neighbouring text
    boxes: np.ndarray


def tracking(rng: np.random.Generator) -> float:
    """Extra letter spacing, in cap heights."""
    return float(rng.choice([0.0, rng.uniform(-0.04, 0.1), rng.uniform(0.1, 0.35)], p=[0.55, 0.37, 0.08]))


def _with_neighbours(pixels: np.ndarray, rng: np.random.Generator, chance: float) -> tuple[np.ndarray, int]:
    """[height, width, (word, scene)] and its padding, or the bare word if it gets no neighbours.

    Neighbours reuse the word's own ink, shifted along.
    """
    lines, edges, sides = rng.random((3, 2)) < [[chance], [chance / 2], [chance]]
    if not (lines | edges | sides).any():
        return pixels, 0
    (height, width), pad = pixels.shape, 2 * CAP_HEIGHT
    word = cv2.copyMakeBorder(pixels, pad, pad, pad, pad, cv2.BORDER_CONSTANT)
    scene = word.copy()
    for rows, has_line, has_edge in zip((scene[:pad][::-1], scene[-pad:]), lines, edges, strict=True):
        if has_line:
            gap = int(CAP_HEIGHT * rng.uniform(0.15, 0.55))
            spaced = np.roll(np.pad(pixels, ((0, 0), (0, CAP_HEIGHT // 2))), rng.integers(width), 1)
            line = np.tile(spaced, scene.shape[1] // spaced.shape[1] + 1)[:, : scene.shape[1]]
            rows[gap : gap + height] = (line[::-1] if rows.strides[0] < 0 else line)[: pad - gap]
        elif has_edge:  # of a sign
            gap = int(CAP_HEIGHT * rng.uniform(0.12, 0.45))
            rows[gap : gap + int(rng.integers(3, CAP_HEIGHT))] = 255
    for columns, has_word in zip(
        (scene[pad:-pad, :pad][:, ::-1], scene[pad:-pad, -pad:]), sides, strict=True
    ):
        if has_word:  # so far off that only a sliver shows, which no label would count
            gap = int(CAP_HEIGHT * rng.uniform(0.45, 0.6))
            columns[:, gap:] = pixels.take(np.arange(pad - gap) + rng.integers(width), 1, mode="wrap")
    return cv2.merge([word, scene]), pad


def _bend(sheet: np.ndarray, boxes: np.ndarray, radius: float) -> tuple[np.ndarray, np.ndarray]:
    """Set the line on a circle; a positive radius arches it."""
    middle = np.array(sheet.shape[1::-1]) / 2
    x, y = np.moveaxis(boxes - middle, -1, 0)
    bent = np.stack([(radius - y) * np.sin(x / radius), radius - (radius - y) * np.cos(x / radius)], -1)
    origin = bent.min((0, 1)) - CAP_HEIGHT
    width, height = (bent.max((0, 1)) + CAP_HEIGHT - origin).astype(int)
    sign = math.copysign(1, radius)
    across, up = np.meshgrid(
        (np.arange(width) + origin[0]).astype(np.float32) * sign,
        (radius - np.arange(height) - origin[1]).astype(np.float32) * sign,
    )
    source_x = np.arctan2(across, up) * radius + float(middle[0])
    source_y = radius - sign * cv2.magnitude(across, up) + float(middle[1])
    return cv2.remap(sheet, source_x, source_y, cv2.INTER_LINEAR), (bent - origin).astype(np.float32)


def _view(boxes: np.ndarray, rng: np.random.Generator, wildness: float) -> np.ndarray:
    """A random homography about the line's centre."""
    low, high = boxes.min((0, 1)), boxes.max((0, 1))
    width, height = (high - low).tolist()
    spread = wildness * float(rng.choice([0.15, 0.6, 1.6], p=[0.4, 0.35, 0.25]))
    turn, slope, slant, depth, stretch = np.clip(rng.normal(size=5), -2.2, 2.2).tolist()
    steepest = max(MAX_HEIGHT_IN_CAPS * CAP_HEIGHT - height, 0) / (width + 1) * 0.85
    turn, slope = 0.08 * spread * turn, 0.13 * spread * slope
    easing = min(1.0, steepest / (abs(turn + slope) + 1e-6))
    turn, slope = turn * easing, slope * easing
    cos, sin = math.cos(turn), math.sin(turn)
    shape = np.array([[math.exp(wildness * (0.17 * stretch - 0.05)), 0.09 * spread * slant], [slope, 1]])
    view = np.eye(3)
    view[:2, :2] = np.array([[cos, -sin], [sin, cos]]) @ shape
    view[2, 0] = 0.12 * spread * depth / max(width, 3 * CAP_HEIGHT)
    centring = np.eye(3)
    centring[:2, 2] = -(low + high) / 2
    return view @ centring


def place(
    ink: Ink,
    rng: np.random.Generator,
    wildness: float = 1.0,
    looseness: float = 1.0,
    height: int = WORD_HEIGHT,
) -> Placed:
    """Warp and crop. All of the word stays in the frame. With no `wildness` it is straight and alone."""
    sheet, pad = _with_neighbours(ink.pixels, rng, 0.22 * wildness)
    boxes = ink.boxes + pad
    length = ink.pixels.shape[1]
    if 2.5 * CAP_HEIGHT < length < 12 * CAP_HEIGHT and rng.random() < 0.08 * wildness:
        arc = rng.uniform(0.25, 1) * min(1.8, 8 * CAP_HEIGHT / length) * rng.choice([1, -1], p=[0.7, 0.3])
        sheet, boxes = _bend(sheet, boxes, float(length / arc))
    view = _view(boxes, rng, wildness)
    seen = cv2.perspectiveTransform(boxes.astype(np.float64), view)
    low, high = seen.min((0, 1)), seen.max((0, 1))
    if wildness:
        most = looseness * rng.choice(MARGINS, p=[0.35, 0.45, 0.2])
        margins = CAP_HEIGHT * (0.035 + most * rng.random((2, 2)))
    else:
        margins = CAP_HEIGHT * rng.uniform(0.14, 0.3, (2, 2))
    # A dash or a full stop must not be blown up to fill the picture.
    margins[:, 1] += max(0.7 * CAP_HEIGHT - (high[1] - low[1]), 0) / 2
    low, size = low - margins[0], high - low + margins.sum(0)
    width = int(np.clip(round(size[0] * height / size[1]), MIN_WIDTH, MAX_WIDTH))
    scale = np.array([width, height]) / size
    finer = 2 if scale.min() < 0.5 or not wildness else 1  # shrinking by much needs more samples
    crop = np.diag([*(finer * scale), 1.0])
    crop[:2, 2] = -finer * scale * low - 0.5
    large = cv2.warpPerspective(sheet, crop @ view, (finer * width, finer * height))
    planes = cv2.split(cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA))
    return Placed(planes[0], planes[-1], ((seen - low) * scale).astype(np.float32))
