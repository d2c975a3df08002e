"""Placing a line of ink in a picture as a camera and a text detector would."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from config import WORD_HEIGHT
from lettering.glyphs import CAP_HEIGHT, Ink, stroke_period
from lettering.layout import NARROWEST_SPACE
from lettering.scene import STRAIGHT, Scene

MIN_WIDTH, MAX_WIDTH = 16, 30_000  # OpenCV warps nothing wider than 32,767
MARGINS = (0.24, 0.56, 1.0)  # of a scene's margins, the most that tight, usual and loose crops leave
END_MARGIN = 0.03  # detectors leave more at the ends of a longer word
MAX_HEIGHT_IN_CAPS = 3.2  # beyond this, a turned word's letters get too small to read
CLEAR_PERIOD = 4.2  # pixels from stroke to stroke that leave the painter and the camera something to lose
HEIGHTS = (32, 48, 64, 96, 128)  # few, because the painter is quickest on pictures of one size
TALLEST = HEIGHTS[-1]
SLIVER = 0.08  # in cap heights: too little of the next word to be taken for a letter
MOST_NEIGHBOUR_INK = 0.2  # of the word's own; more could be taken for the text that the label names

Neighbour = Callable[[], Ink | None]


@dataclass(frozen=True)
class Placed:
    word: np.ndarray  # bytes [height, width]: the labelled ink
    scene: np.ndarray  # the same, with neighbouring text
    boxes: np.ndarray
    period: float  # pixels from stroke to stroke, where they lie closest


def tracking(text: str, most: float, rng: np.random.Generator) -> float:
    """Extra letter spacing, in cap heights. A few letters set wide would look like as many words."""
    most = most if len(text) > 3 else min(most, 0.1)
    draw, share = rng.random(2)
    return 0.0 if draw < 0.5 else most * (0.56 * share - 0.16 if draw < 0.9 else 0.4 + 0.6 * share)


def _between_lines(
    pixels: np.ndarray, other: Ink, sides: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, int]:
    """[height, width, (word, scene)] and its padding. `sides` says whether `other` is above, and below."""
    pad = 2 * CAP_HEIGHT
    word = cv2.copyMakeBorder(pixels, pad, pad, pad, pad, cv2.BORDER_CONSTANT)
    scene = word.copy()
    for rows, has_line in zip((scene[:pad][::-1], scene[-pad:]), sides, strict=True):
        if has_line:
            gap, size = int(CAP_HEIGHT * rng.uniform(0.15, 0.55)), min(rng.uniform(0.4, 1.3), 1)
            line = cv2.resize(np.pad(other.pixels, ((0, 1), (0, CAP_HEIGHT // 2))), None, fx=size, fy=size)
            line = line.take(np.arange(scene.shape[1]) + rng.integers(line.shape[1]), 1, mode="wrap")
            rows[gap : gap + len(line)] = (line[::-1] if rows.strides[0] < 0 else line)[: pad - gap]
    return cv2.merge([word, scene]), pad


def _between_words(
    scene: np.ndarray, boxes: np.ndarray, cap: float, other: Ink, sides: np.ndarray
) -> np.ndarray:
    """With the edge of `other` before or after the word, where a margin has room for a space and that."""
    scene, sliver = scene.copy(), max(int(SLIVER * cap), 1)
    first, last = boxes[np.argsort(boxes[..., 0].mean(1))[[0, -1]]]
    rooms = boxes[..., 0].min(), scene.shape[1] - boxes[..., 0].max()
    for box, room, has_word, step in zip((first, last), rooms, sides, (1, -1), strict=True):
        top, bottom = int(box[:, 1].min()), int(box[:, 1].max())
        if has_word and room > NARROWEST_SPACE * cap + sliver and bottom > top + cap / 2:
            edge = other.pixels[:, ::step][:, -int(SLIVER * CAP_HEIGHT) :]
            scene[top:bottom, ::step][:, :sliver] = cv2.resize(edge, (sliver, bottom - top))
    return scene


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


def _view(boxes: np.ndarray, rng: np.random.Generator, scene: Scene) -> np.ndarray:
    """A random homography about the line's centre."""
    low, high = boxes.min((0, 1)), boxes.max((0, 1))
    width, height = (high - low).tolist()
    draw = rng.random()
    spread = 0.1 if draw < 0.4 else 0.38 if draw < 0.75 else 1.0
    turn, slope, slant, depth, stretch = (np.clip(rng.normal(size=5), -2.2, 2.2) / 2.2).tolist()
    most = math.radians(scene.tilt)
    turn, slope = 0.5 * most * spread * turn, 0.8 * most * spread * slope
    steepest = min(max(MAX_HEIGHT_IN_CAPS * CAP_HEIGHT - height, 0) / (width + 1) * 0.85, most)
    easing = min(1.0, steepest / (abs(turn + slope) + 1e-6))
    turn, slope = turn * easing, slope * easing
    cos, sin, strength = math.cos(turn), math.sin(turn), scene.perspective
    wider = math.exp(strength * (0.22 * stretch - 0.03))
    view = np.eye(3)
    view[:2, :2] = np.array([[cos, -sin], [sin, cos]]) @ [
        [wider, 0.19 * strength * spread * slant],
        [wider * slope, 1],
    ]
    view[2, 0] = 0.25 * strength * spread * depth / max(width, 3 * CAP_HEIGHT)
    centring = np.eye(3)
    centring[:2, 2] = -(low + high) / 2
    return view @ centring


def _margins(rng: np.random.Generator, scene: Scene, width: float, height: float) -> np.ndarray:
    """[(before, after), (x, y)]."""
    draw = rng.random()
    most = scene.margins * MARGINS[(draw > 0.35) + (draw > 0.8)]
    margins = CAP_HEIGHT * (max(scene.padding, 0.035) + most * rng.random((2, 2)))
    margins[:, 0] += min(width, 8 * CAP_HEIGHT) * END_MARGIN * scene.margins * rng.random()
    # A dash or a full stop must not be blown up to fill the picture.
    margins[:, 1] += max(0.7 * CAP_HEIGHT - height, 0) / 2
    return margins


def _at_least(height: float) -> int:
    return next((usual for usual in HEIGHTS if usual >= height), TALLEST)


def place(
    ink: Ink,
    rng: np.random.Generator,
    scene: Scene = STRAIGHT,
    height: int = WORD_HEIGHT,
    neighbour: Neighbour | None = None,
    may_grow: bool = False,
) -> Placed:
    """Warp and crop. The word stays in the frame. One that `may_grow` is as high as its strokes need."""
    pixels, boxes, period = ink.pixels, ink.boxes, ink.period or stroke_period(ink.pixels)
    if (squeeze := MAX_WIDTH / pixels.shape[1]) < 1:
        pixels = cv2.resize(pixels, (MAX_WIDTH, len(pixels)), interpolation=cv2.INTER_AREA)
        boxes, period = boxes * np.array([squeeze, 1], np.float32), period * squeeze
    other = neighbour() if neighbour and rng.random() < scene.neighbours else None
    lines, ends = ((rng.random(4) < 0.15) | (np.arange(4) == rng.integers(4))).reshape(2, 2)
    sheet, pad = _between_lines(pixels, other, lines, rng) if other and lines.any() else (pixels, 0)
    boxes, length = boxes + pad, pixels.shape[1]
    if 2.5 * CAP_HEIGHT < length < 12 * CAP_HEIGHT and rng.random() < scene.curve:
        arc = rng.uniform(0.25, 1) * min(1.8, 8 * CAP_HEIGHT / length) * rng.choice([1, -1], p=[0.7, 0.3])
        sheet, boxes = _bend(sheet, boxes, float(length / arc))
    view = _view(boxes, rng, scene)
    seen = cv2.perspectiveTransform(boxes.astype(np.float64), view)
    low, high = seen.min((0, 1)), seen.max((0, 1))
    margins = _margins(rng, scene, *(high - low))
    low, size = low - margins[0], high - low + margins.sum(0)
    if may_grow:
        height = _at_least(max(height, CLEAR_PERIOD * size[1] / period))
    # However small the picture, a whole pixel parts the ink from its edge.
    short = np.maximum(size[1] / height - margins, 0)
    low, size = low - short[0], size + short.sum(0)
    width = int(np.clip(round(size[0] * height / size[1]), MIN_WIDTH, MAX_WIDTH))
    scale = np.array([width, height]) / size
    finer = 2 if scale.min() < 0.55 or scene == STRAIGHT else 1  # shrinking by much needs more samples
    crop = np.diag([*(finer * scale), 1.0])
    crop[:2, 2] = -finer * scale * low - 0.5
    large = cv2.warpPerspective(sheet, crop @ view, (finer * width, finer * height))
    planes = cv2.split(cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA))
    word, shown, boxes = planes[0], planes[-1], ((seen - low) * scale).astype(np.float32)
    if other and ends.any():
        shown = _between_words(shown, boxes, CAP_HEIGHT * float(scale[0]), other, ends)
    if other and cv2.mean(shown)[0] > (1 + MOST_NEIGHBOUR_INK) * cv2.mean(word)[0]:
        shown = word
    return Placed(word, shown, boxes, period * float(scale.min()))
