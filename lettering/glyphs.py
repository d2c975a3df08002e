"""Glyphs as the pen learns and draws them, and setting them in a line.

A glyph is its ink stretched to fill a square, and five metrics in cap heights: left edge, top edge,
the logarithms of width and height, and advance. Stretching aligns a letter across typefaces.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from lettering.layout import Flow, Pieces, laid_out

SIDE = 48
BORDER = 2
METRICS = 5
CAP_HEIGHT = 64
LONGEST_PERIOD = 0.42 * CAP_HEIGHT  # between the bars of an E


@dataclass(frozen=True)
class Ink:
    pixels: np.ndarray  # bytes, with capitals CAP_HEIGHT high and no margin
    boxes: np.ndarray  # [characters, 4 corners, (x, y)]
    period: float | None = None  # where `stroke_period` cannot tell it from the pixels
    baseline: float = 0.0  # in pixels from the top


def corners(edges: np.ndarray) -> np.ndarray:
    """From (left, top, right, bottom) to corners, clockwise from the top left."""
    return edges[..., [[0, 1], [2, 1], [2, 3], [0, 3]]].astype(np.float32)


def stroke_period(pixels: np.ndarray) -> float:
    """The distance from one stroke to the next where they lie closest, in any script.

    A picture that resolves it shows every counter and every stacked mark.
    """
    periods = [LONGEST_PERIOD]
    for lines in (pixels[::4], pixels[:, ::4].T):
        inked = np.zeros((len(lines), lines.shape[1] + 1), bool)
        inked[:, 1:] = lines > 100
        row, start = np.nonzero(inked[:, 1:] > inked[:, :-1])
        steps = np.diff(start)[np.diff(row) == 0]
        if len(steps) > 5:
            periods.append(np.partition(steps, len(steps) // 5)[len(steps) // 5])
    return max(float(min(periods)), CAP_HEIGHT / 10)


def pasted(shapes: Sequence[np.ndarray | None], edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each shape stretched between its edges, on a sheet that just holds them; and the edges there."""
    edges = np.rint(edges).astype(int)
    edges -= np.tile(edges[:, :2].min(0), 2)
    edges[:, 2:] = np.maximum(edges[:, 2:], edges[:, :2] + 1)
    pixels = np.zeros((edges[:, 3].max(), edges[:, 2].max()), np.uint8)
    for shape, (x0, y0, x1, y1) in zip(shapes, edges.tolist(), strict=True):
        if shape is not None:
            shrinks = min((y1 - y0) / shape.shape[0], (x1 - x0) / shape.shape[1]) < 0.55
            method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
            glyph = cv2.resize(shape, (x1 - x0, y1 - y0), interpolation=method)
            np.maximum(pixels[y0:y1, x0:x1], glyph, out=pixels[y0:y1, x0:x1])
    return pixels, edges


def set_line(
    text: str, squares: np.ndarray, metrics: np.ndarray, tracking: float = 0.0, flow: Flow = "natural"
) -> Ink:
    """Set the glyphs of `text` side by side, `tracking` cap heights further apart than is natural."""
    sizes = np.exp(np.clip(metrics[:, 2:4], -3.5, 1.5))
    pieces = Pieces(list(text), np.hstack([metrics[:, :2], metrics[:, :2] + sizes]), metrics[:, 4])
    shapes = [
        None if character.isspace() else square[BORDER:-BORDER, BORDER:-BORDER]
        for character, square in zip(text, squares, strict=True)
    ]
    pixels, edges = pasted(shapes, placed := CAP_HEIGHT * laid_out(pieces, tracking, flow))
    return Ink(pixels, corners(edges), baseline=-placed[:, 1].min())
