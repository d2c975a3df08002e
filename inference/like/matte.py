"""Parting letters from their ground.

A pixel's share is 0 on the ground, 1 in ink, and negative in a highlight.
"""

import cv2
import numpy as np

LEAST_CONTRAST = 0.55  # of the usual, wherever a new stroke may fall
MOST_NOISE = 6.0  # in bytes: what is rougher is pattern, which noise would not mimic


def grown(plane: np.ndarray, radius: float) -> np.ndarray:
    reach = np.arange(-int(radius), int(radius) + 1)
    return cv2.dilate(plane, (np.hypot(reach, reach[:, None]) <= radius).astype(np.uint8))


def blurred(plane: np.ndarray, deviation: float) -> np.ndarray:
    return cv2.GaussianBlur(plane, (0, 0), deviation) if deviation > 0.3 else plane


def filled(picture: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Keep the picture where its weight is 1, and blend such parts smoothly elsewhere."""
    weights = weights.astype(np.float32)[..., None]
    levels: list[np.ndarray] = [np.dstack([picture * weights, weights])]
    while max(levels[-1].shape[:2]) > 1:
        levels.append(cv2.pyrDown(levels[-1]))
    result = levels[-1][..., :-1] / (levels[-1][..., -1:] + 1e-20)
    for depth, level in reversed(list(enumerate(levels[:-1]))):
        coarse = cv2.resize(result, level.shape[1::-1]).reshape(*level.shape[:2], -1)
        trust = np.minimum(level[..., -1:] * 2**depth, 1)
        result = coarse + trust * (level[..., :-1] / (level[..., -1:] + 1e-20) - coarse)
    return result


def _along(values: np.ndarray, weights: np.ndarray, reach: float) -> np.ndarray:
    """Average each column with those near it. Far from any weight, that is the whole picture's mean."""
    sums = np.c_[np.einsum("yx,yxc->xc", weights, values), weights.sum(0)].astype(np.float32)
    sums = cv2.GaussianBlur(sums, (1, 0), 0, sigmaY=reach) + 0.1 * sums.mean(0)
    return sums[:, :-1] / (sums[:, -1:] + 1e-12)


def erased(
    picture: np.ndarray, ink: np.ndarray, plain: np.ndarray, size: float
) -> tuple[np.ndarray, np.ndarray]:
    """Fill the place of the ink and of its blur, outline or shadow. Returns the ground and that hole.

    The filling comes from the `plain` pixels, since frames and small print would bleed into it.
    """
    hole = blurred(grown((ink > 0.2).astype(np.float32), 0.08 * size + 0.6), 0.02 * size + 0.4)
    hole = np.minimum(1.6 * hole, 1)
    # Where letters fill the crop, the pixels furthest from them are all the ground there is.
    trust = np.maximum((1 - hole) ** 2 * plain, 1e-3 * (1 - grown(ink, 1)).clip(0) ** 8 + 1e-9)
    return picture + hole[..., None] * (filled(picture, trust) - picture), hole


def matte(
    picture: np.ndarray, ground: np.ndarray, ink: np.ndarray, size: float
) -> tuple[np.ndarray, np.ndarray]:
    """Compute each pixel's share, and the change of colour that a share of 1 makes there."""
    change, near = picture - ground, grown(ink, 1)
    rows = (change * near[..., None]).reshape(-1, 3)
    hue = np.linalg.eigh(rows.T @ rows)[1][:, -1]
    depth = change @ hue
    sign = np.float32(1 if (depth * ink).sum() > 0 else -1)
    hue, depth = sign * hue, sign * depth
    weights = np.square(depth) * near
    usual = np.maximum(_along(np.abs(depth)[..., None], weights, size), 2)
    # Paint hides what lies under it, but relief only shades it.
    opacity = max((depth * weights).sum() / ((np.abs(depth) * weights).sum() + 1e-6), 0) ** 4
    way = usual * hue + opacity * (_along(ground, weights, size) - ground)
    way += np.maximum(LEAST_CONTRAST * usual - (way @ hue)[..., None], 0) * hue
    return (depth / (way @ hue)).clip(-1.5, 1.5), way


def with_grain(ground: np.ndarray, picture: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """Give the filled hole the noise of the picture round it."""
    grey = picture.mean(-1)
    fine = np.abs(grey - cv2.blur(grey, (3, 3)))[grown(hole, 1.5) < 0.05]
    noise = min(float(2.6 * np.quantile(fine, 0.3)), MOST_NOISE) if len(fine) > 30 else 0.0
    grain = blurred(np.random.default_rng(0).standard_normal(hole.shape, np.float32), 0.6)
    return ground + (hole * grain * (noise / grain.std()))[..., None]


def stroke_width(ink: np.ndarray) -> float:
    """Measure twice the area over the outline, in pixels."""
    return float(2 * ink.sum() / (_slopes(ink).sum() + 1e-6))


def edge_blur(share: np.ndarray) -> float:
    """Measure the deviation of the Gaussian that would give edges as steep as these."""
    squares = np.square(_slopes(share))
    return float(squares.sum() / (2.2 * (squares**1.5).sum() * 1.4 + 1e-6))


def _slopes(plane: np.ndarray) -> np.ndarray:
    return cv2.magnitude(*(cv2.Sobel(plane, -1, x, 1 - x, scale=1 / 8) for x in (0, 1)))
