"""Glyphs as the pen learns and draws them, and setting them in a line.

A glyph is its ink stretched to fill a square, and five metrics in cap heights: left edge, top edge,
the logarithms of width and height, and advance. Stretching aligns a letter across typefaces.
"""

from dataclasses import dataclass

import cv2
import numpy as np

SIDE = 48
BORDER = 2
METRICS = 5
CAP_HEIGHT = 64


@dataclass(frozen=True)
class Ink:
    pixels: np.ndarray  # bytes, with capitals CAP_HEIGHT high and no margin
    boxes: np.ndarray  # [characters, 4 corners, (x, y)]


def corners(edges: np.ndarray) -> np.ndarray:
    """From (left, top, right, bottom) to corners, clockwise from the top left."""
    return edges[..., [[0, 1], [2, 1], [2, 3], [0, 3]]].astype(np.float32)


def set_line(text: str, squares: np.ndarray, metrics: np.ndarray, tracking: float = 0.0) -> Ink:
    """Set the glyphs of `text` side by side, `tracking` cap heights further apart than is natural."""
    advances = np.maximum(metrics[:, 4] + tracking, 0.05)
    starts = np.cumsum(advances) - advances
    left, top = starts + metrics[:, 0], metrics[:, 1]
    width, height = np.exp(np.clip(metrics[:, 2:4], -3.5, 1.5)).T
    edges = np.stack([left, top, left + width, top + height], -1)
    blank = np.array([character == " " for character in text])
    edges[blank] = np.stack([starts, 0 * starts - 1, starts + advances, 0 * starts], -1)[blank]
    edges = np.rint(edges * CAP_HEIGHT).astype(int)
    edges -= np.tile(edges[:, :2].min(0), 2)
    edges[:, 2:] = np.maximum(edges[:, 2:], edges[:, :2] + 1)
    pixels = np.zeros((edges[:, 3].max(), edges[:, 2].max()), np.uint8)
    for square, (x0, y0, x1, y1) in zip(squares[~blank], edges[~blank].tolist(), strict=True):
        method = cv2.INTER_AREA if min(x1 - x0, y1 - y0) < SIDE // 2 else cv2.INTER_LINEAR
        glyph = cv2.resize(square[BORDER:-BORDER, BORDER:-BORDER], (x1 - x0, y1 - y0), interpolation=method)
        np.maximum(pixels[y0:y1, x0:x1], glyph, out=pixels[y0:y1, x0:x1])
    return Ink(pixels, corners(edges))
