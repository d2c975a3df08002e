"""Batches for fine-tuning: crops and made pictures, each seen a little differently every time."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from lettering.camera import photograph
from models.onnx_files import LEAST_WIDTH
from models.onnx_reader import prepared

BATCH_COLUMNS = 2048  # of pixels in a batch, so that every step takes about as long
WIDTHS = (128, 192, LEAST_WIDTH, 512, 1024)  # each needs a graph of its own
FULL_WIDTH_SHARE = 0.15  # of the batches that are padded as they will be in use, which is slower
SQUEEZE = 0.8  # the most that a picture is narrowed to fit a width


@dataclass(frozen=True, eq=False)
class Example:
    picture: np.ndarray
    text: str


def varied(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Move the picture's corners, and change its light, colours, blur and grain."""
    height, width = picture.shape[:2]
    frame = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    outwards = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * rng.uniform(-0.03, 0.1, (4, 2)) * height
    scale = np.exp(rng.normal(0, 0.08))
    view = cv2.getPerspectiveTransform(
        frame + outwards.astype(np.float32), frame * np.array([scale, 1], np.float32)
    )
    size = max(round(width * scale), 4), height
    picture = cv2.warpPerspective(picture, view, size, borderMode=cv2.BORDER_REPLICATE)
    if rng.random() < 0.3:  # strokes grow or thin
        changed = (cv2.erode if rng.random() < 0.5 else cv2.dilate)(picture, np.ones((2, 2), np.uint8))
        picture = cv2.addWeighted(picture, 1 - min(height / 64, 1), changed, min(height / 64, 1), 0)
    gain, mean = np.exp(rng.normal(-0.1, 0.25)), picture.mean()
    mixing = gain * (np.eye(3) + rng.normal(0, 0.06, (3, 3)))
    picture = cv2.transform(picture, np.c_[mixing, mean * (1 - mixing.sum(1)) + rng.normal(0, 15)])
    return photograph(picture, 0.2 * height, rng, 0.8, 0.8) if rng.random() < 0.5 else picture


class Batches:
    """Draws from several lists of examples, each with a weight. A batch holds pictures of one width."""

    def __init__(self, sources: Sequence[tuple[float, Sequence[Example]]], size: tuple[int, int]) -> None:
        self._examples = [one for _, examples in sources for one in examples]
        weights = np.array([weight / len(examples) for weight, examples in sources for _ in examples])
        self._height, fixed = size
        self._widths = np.array([fixed] if fixed else WIDTHS)
        natural = np.array([self._height * one.picture.shape[1] / len(one.picture) for one in self._examples])
        self._kinds = self._widths.searchsorted(SQUEEZE * natural).clip(0, len(self._widths) - 1)
        self._weights, self._is_fixed = weights, bool(fixed)
        shares = np.bincount(self._kinds, weights, len(self._widths)) * self._widths
        self._shares = shares / shares.sum()

    def __call__(self, rng: np.random.Generator) -> tuple[np.ndarray, list[str]]:
        kind = rng.choice(len(self._widths), p=self._shares)
        width, weights = int(self._widths[kind]), self._weights * (self._kinds == kind)
        if width < LEAST_WIDTH and not self._is_fixed and rng.random() < FULL_WIDTH_SHARE:
            width = LEAST_WIDTH
        places = rng.choice(len(weights), max(BATCH_COLUMNS // width, 2), p=weights / weights.sum())
        chosen = [self._examples[place] for place in places]
        pictures = [prepared(varied(one.picture, rng), self._height, width)[0] for one in chosen]
        return np.stack(pictures), [one.text for one in chosen]
