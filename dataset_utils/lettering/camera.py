"""Plain colouring for rendered words, and the faults of cameras."""

import cv2
import numpy as np

from dataset_utils.files.pictures import LUMA


def random_colour(rng: np.random.Generator) -> np.ndarray:
    grey = 255 * rng.beta(0.8, 0.8)
    return np.clip(grey + rng.normal(size=3) * rng.choice([6, 30, 80]), 0, 255).astype(np.float32)


def _filled(shape: tuple[int, ...], colour: np.ndarray) -> np.ndarray:
    return np.tile(colour.astype(np.uint8), shape).reshape(*shape, 3)


def tinted(picture: np.ndarray, cover: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """The picture under a layer of `colour`, as opaque as `cover` says from 0 to 255."""
    share = cover * np.float32(1 / 255)
    return cv2.blendLinear(_filled(cover.shape, colour), picture, share, 1 - share)


def _clouds(height: int, width: int, cell: float, rng: np.random.Generator) -> np.ndarray:
    coarse = rng.standard_normal((int(height / cell) + 2, int(width / cell) + 2, 1), np.float32)
    coarse = coarse + 0.35 * rng.standard_normal((*coarse.shape[:2], 3), np.float32)
    return cv2.resize(coarse, (width, height))


def colour_plainly(mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An RGB picture of the mask, with no network: two colours, an outline or a shadow, and mottling."""
    ground, ink = random_colour(rng), random_colour(rng)
    while (contrast := float(abs((ink - ground) @ LUMA))) < 28:
        ink = random_colour(rng)
    layers = [(mask, ink)]
    effect = rng.random()
    if effect < 0.12:
        rim = cv2.dilate(mask, np.ones((int(rng.choice([3, 5])),) * 2, np.uint8))
        layers = [(rim, random_colour(rng)), (mask, ink)] if effect < 0.1 else [(rim - mask, ink)]
    elif effect < 0.24:
        layers.insert(0, (np.roll(mask, tuple(rng.integers(-3, 4, 2)), (0, 1)), random_colour(rng)))
    mottling = sum(
        _clouds(len(mask), mask.shape[1], cell, rng) * float(contrast * strength * rng.random() ** 2)
        for cell, strength in ((60, 0.3), (rng.uniform(2, 14), 0.2))
    )
    picture = _filled(mask.shape, ground)
    for cover, colour in layers:
        picture = tinted(picture, cover, colour)
    return cv2.add(picture, np.asarray(mottling), dtype=cv2.CV_8U)


def photograph(
    picture: np.ndarray, letter_height: float, rng: np.random.Generator, harshness: float
) -> np.ndarray:
    """A smaller, blurred, noisy copy. Losses scale with the letters, so that small ones survive."""
    height, width = picture.shape[:2]
    loss = harshness * rng.random() ** 1.3
    if rng.random() < 0.3 * harshness:
        length = 2 * int(letter_height * rng.uniform(0.03, 0.1)) + 1
        streak = np.zeros((length, length), np.float32)
        end = int(rng.integers(length))
        cv2.line(streak, (0, end), (length - 1, length - 1 - end), 1.0)
        picture = cv2.filter2D(picture, -1, (streak.T if rng.random() < 0.35 else streak) / streak.sum())
    scale = min(1.0, (11 / letter_height) ** loss)
    size = (max(round(width * scale), 4), max(round(height * scale), 8))
    picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.7 * harshness:
        picture = cv2.GaussianBlur(picture, (0, 0), max(letter_height * scale * rng.uniform(0.01, 0.07), 0.3))
    grain = harshness * 0.22 * rng.random() ** 2 * float(cv2.meanStdDev(picture)[1].mean())
    if grain < 0.7:  # it would round away
        return picture
    return cv2.add(picture, grain * rng.standard_normal(picture.shape, np.float32), dtype=cv2.CV_8U)


def compress(picture: np.ndarray, quality: int) -> np.ndarray:
    encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))


def letter_height(boxes: np.ndarray) -> float:
    """The height of the taller characters, in pixels."""
    heights = np.sort(np.linalg.norm(boxes[:, 3] - boxes[:, 0], axis=-1))
    return max(float(heights[len(heights) * 2 // 3]), 8.0)
