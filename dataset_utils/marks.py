"""Marks that many typefaces draw too like another character, made distinct, so that labels stay right."""

import cv2
import numpy as np

from dataset_utils.glyphs import BORDER, SIDE

# In cap heights: the least room on each side, the least width and height, and the top edge, if it is fixed.
LEAST = {
    "|": (0.26, 0.0, 1.5, -1.15),  # against l and I
    "!": (0.16, 0.0, 0.0, None),
    "^": (0.08, 0.55, 0.5, -1.02),  # against an accent
    "`": (0.1, 0.38, 0.28, -0.96),  # against an accent and '
}


def _backtick() -> np.ndarray:
    """Fonts draw this as an accent, often too steep or too flat to stand alone."""
    square = np.zeros((SIDE, SIDE), np.uint8)
    outline = BORDER + (SIDE - 2 * BORDER - 1) * np.array([(0, 0), (0.44, 0), (1, 1), (0.74, 1)])
    return cv2.fillPoly(square, [np.rint(outline).astype(np.int32)], (255,), cv2.LINE_AA)


def with_distinct_marks(text: str, squares: np.ndarray, metrics: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The glyphs of `text`, with those marks enlarged and spaced where the typeface has them small."""
    squares, metrics = squares.copy(), metrics.copy()
    for index, character in enumerate(text):
        if character not in LEAST:
            continue
        room, *least, top = LEAST[character]
        left, own_top, *_, advance = metrics[index]
        own_size = np.exp(metrics[index, 2:4])
        size = np.maximum(own_size, least)
        left, right = max(left, room), max(advance - left - own_size[0], room)
        if character == "`":
            squares[index], size, left, right = _backtick(), np.array(least), room, room
        metrics[index] = left, own_top if top is None else top, *np.log(size), left + size[0] + right
    return squares, metrics
