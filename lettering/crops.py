"""Photographed words: their sizes, frames and colours."""

import cv2
import numpy as np

from config import WORD_HEIGHT

FRAME_WIDTH = 160


def stretched(picture: np.ndarray, height: int, width: int) -> np.ndarray:
    method = (
        cv2.INTER_AREA
        if picture.shape[0] > 1.3 * height or picture.shape[1] > 1.6 * width
        else cv2.INTER_LINEAR
    )
    return cv2.resize(picture, (width, height), interpolation=method)


def to_word_height(picture: np.ndarray) -> np.ndarray:
    width = round(picture.shape[1] * WORD_HEIGHT / picture.shape[0])
    return stretched(picture, WORD_HEIGHT, int(np.clip(width, 16, 4096)))


def fills_frame(picture: np.ndarray) -> bool:
    return 0.8 <= picture.shape[1] / FRAME_WIDTH <= 1.25


def frame(picture: np.ndarray, position: float = 0.5) -> np.ndarray:
    """A picture of word height at one fixed width: stretched if it is near, else cut or repeated."""
    if fills_frame(picture):
        return stretched(picture, WORD_HEIGHT, FRAME_WIDTH)
    start = int(position * max(picture.shape[1] - FRAME_WIDTH, 0))
    return picture.take(np.arange(FRAME_WIDTH) + start, 1, mode="wrap")


def two_colours(picture: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """The RGB of the ink, and of the ground around it, in [-1, 1]."""
    step = max(len(cover) // 32, 1)
    pixels, ink = picture[::step, ::step].reshape(-1, 3), cover[::step, ::step] / (cover.max() + 1e-6)
    near = cv2.blur(ink**2, (9, 5)) ** 2
    inside, around = (weights.ravel() + 1e-9 for weights in (ink**2, (ink < 0.3) * near))
    # A median, because the wall behind a narrow plate is near the letters too.
    ground = np.quantile(pixels, 0.5, 0, weights=around, method="inverted_cdf")
    return (np.concatenate([inside @ pixels / inside.sum(), ground]) / 127.5 - 1).astype(np.float32)
