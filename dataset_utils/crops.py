"""Photographed words: their frames and their two colours."""

import cv2
import numpy as np

from config import WORD_HEIGHT

FRAME_WIDTH = 160


def resized(picture: np.ndarray, height: int, width: int) -> np.ndarray:
    method = (
        cv2.INTER_AREA
        if picture.shape[0] > 1.3 * height or picture.shape[1] > 1.6 * width
        else cv2.INTER_LINEAR
    )
    return cv2.resize(picture, (width, height), interpolation=method)


def to_word_height(picture: np.ndarray) -> np.ndarray:
    width = round(picture.shape[1] * WORD_HEIGHT / picture.shape[0])
    return resized(picture, WORD_HEIGHT, int(np.clip(width, 16, 4096)))


def fills_frame(picture: np.ndarray) -> bool:
    return 0.8 <= picture.shape[1] / FRAME_WIDTH <= 1.25


def frame(picture: np.ndarray, position: float = 0.5) -> np.ndarray:
    """A picture of word height at one fixed width: stretched if it is near, else cut or repeated."""
    if fills_frame(picture):
        return resized(picture, WORD_HEIGHT, FRAME_WIDTH)
    start = int(position * max(picture.shape[1] - FRAME_WIDTH, 0))
    return picture.take(np.arange(FRAME_WIDTH) + start, 1, mode="wrap")


def ink_region(picture: np.ndarray) -> np.ndarray:
    """Split the pixels by their main colour axis. The ink keeps off the border and has thin strokes."""
    pixels = picture.reshape(-1, 3).astype(np.float32)
    axis = np.linalg.eigh(np.cov(pixels[::5].T))[1][:, -1].astype(np.float32)
    tone = (pixels @ axis).reshape(picture.shape[:2])
    tone -= 0.7 * cv2.blur(tone, (97, 97), borderType=cv2.BORDER_REFLECT)  # uneven light
    levels = ((tone - tone.min()) * (255 / (np.ptp(tone) + 1e-6))).astype(np.uint8)
    region = cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1]
    if not 0 < region.mean() < 1:
        return region > 0
    border = np.concatenate(
        [region[:3].ravel(), region[-3:].ravel(), region[:, :3].ravel(), region[:, -3:].ravel()]
    )
    depths = [cv2.distanceTransform(side, cv2.DIST_L2, 3)[side > 0].mean() for side in (region, 1 - region)]
    is_ground = (
        2 * (border.mean() - 0.5) + (border.mean() - region[12:-12].mean()) + np.log(depths[0] / depths[1])
    )
    return region == 0 if is_ground > 0 else region > 0


def two_colours(picture: np.ndarray) -> np.ndarray:
    """The ink's and the ground's mean RGB, in [-1, 1]."""
    ink = ink_region(picture)
    parts = [picture[part] if part.any() else picture.reshape(-1, 3) for part in (ink, ~ink)]
    return (np.concatenate([part.mean(0) for part in parts]) / 127.5 - 1).astype(np.float32)
