"""Plain colouring for rendered words, and the faults of cameras."""

import cv2
import numpy as np

from plumbing.pictures import LUMA

LEAST_PERIOD = 4.2  # pixels from stroke to stroke, below which a softened picture loses them


def random_colour(rng: np.random.Generator) -> np.ndarray:
    grey = 255 * rng.beta(0.8, 0.8)
    return np.clip(grey + rng.normal(size=3) * rng.choice([6, 30, 80]), 0, 255).astype(np.float32)


def _filled(shape: tuple[int, ...], colour: np.ndarray) -> np.ndarray:
    return np.tile(colour.astype(np.uint8), shape).reshape(*shape, 3)


def tinted(picture: np.ndarray, cover: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """The picture under a layer of `colour`, as opaque as `cover` says from 0 to 255."""
    share = cover * np.float32(1 / 255)
    return cv2.blendLinear(_filled(cover.shape, colour), picture, share, 1 - share)


def clouds(height: int, width: int, cell: float, rng: np.random.Generator) -> np.ndarray:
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
        clouds(len(mask), mask.shape[1], cell, rng) * float(contrast * strength * rng.random() ** 2)
        for cell, strength in ((60, 0.3), (rng.uniform(2, 14), 0.2))
    )
    picture = _filled(mask.shape, ground)
    for cover, colour in layers:
        picture = tinted(picture, cover, colour)
    return cv2.add(picture, np.asarray(mottling), dtype=cv2.CV_8U)


def _with_gamma(picture: np.ndarray, gamma: float) -> np.ndarray:
    """Over the picture's own range, so that blurred strokes grow or thin and the colours stay."""
    low, high = int(picture.min()), int(picture.max())
    levels = np.clip((np.arange(256) - low) / max(high - low, 1), 0, 1)
    return cv2.LUT(picture, (low + (high - low) * levels**gamma).astype(np.uint8))


def _shaken(picture: np.ndarray, length: float, rng: np.random.Generator) -> np.ndarray:
    side, angle = 2 * int(length / 2 + 1) + 1, rng.normal(0, 0.8)
    y, x = np.ogrid[-(side // 2) : side // 2 + 1, -(side // 2) : side // 2 + 1]
    along, off = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    streak = (length / 2 + 0.5 - abs(along)).clip(0, 1) * (1 - abs(off)).clip(0)
    return cv2.filter2D(picture, -1, streak / streak.sum())


def _through_a_lens(picture: np.ndarray, period: float, rng: np.random.Generator, blur: float) -> np.ndarray:
    if rng.random() < 0.25:
        picture = _shaken(picture, blur * period * rng.uniform(0.2, 0.55), rng)
    elif rng.random() < 0.1 * blur**2:
        picture = cv2.GaussianBlur(picture, (0, 0), blur * period * rng.uniform(0.04, 0.16))
    if rng.random() < 0.4:
        picture = _with_gamma(picture, np.exp(blur * rng.uniform(-0.7, 0.7)))
    scale = max(np.exp(blur * rng.uniform(-0.7, 0.7)), LEAST_PERIOD / period, 8 / min(picture.shape[:2]))
    return (
        cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) if scale < 1 else picture
    )


def _from_a_sensor(picture: np.ndarray, rng: np.random.Generator, noise: float) -> np.ndarray:
    if rng.random() < 0.5:
        sharpening, reach = (
            noise * rng.uniform(0.3, 1.5),
            2 * round(len(picture) * rng.uniform(0.05, 0.11)) + 1,
        )
        picture = cv2.addWeighted(picture, 1 + sharpening, cv2.blur(picture, (reach, reach)), -sharpening, 0)
    if rng.random() < 0.4:
        strength = noise * rng.uniform(0.03, 0.22) * float(cv2.meanStdDev(picture)[1].mean())
        grain = strength * rng.standard_normal(picture.shape[:2], np.float32)
        picture = cv2.add(picture, cv2.merge([grain] * 3), dtype=cv2.CV_8U)
    if rng.random() < 0.15 * noise**2:
        picture = compress(picture, int(max(95 - noise * rng.uniform(10, 55), 10)))
    return picture


def photograph(
    picture: np.ndarray, period: float, rng: np.random.Generator, blur: float, noise: float
) -> np.ndarray:
    """A softer, noisier and maybe smaller copy. Losses scale with `period`, so fine strokes survive."""
    picture = _through_a_lens(picture, period, rng, blur) if blur else picture
    return _from_a_sensor(picture, rng, noise) if noise else picture


def compress(picture: np.ndarray, quality: int) -> np.ndarray:
    encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))


def letter_height(boxes: np.ndarray) -> float:
    """The height of the taller characters, in pixels."""
    heights = np.sort(np.linalg.norm(boxes[:, 3] - boxes[:, 0], axis=-1))
    return max(float(heights[len(heights) * 2 // 3]), 8.0)
