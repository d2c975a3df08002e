"""Parting a line's ink from its ground, at the picture's own resolution."""

import cv2
import numpy as np

from inference.crops.line import Line

DESCENDING = "gjpqyQ,;()[]{}/_@$"


def disc(radius: float) -> np.ndarray:
    reach = np.arange(-int(radius), int(radius) + 1)
    return (np.hypot(*np.meshgrid(reach, reach)) <= radius).astype(np.uint8)


def grown(mask: np.ndarray, radius: float) -> np.ndarray:
    return cv2.dilate(mask.astype(np.uint8), disc(radius)) > 0


def filled(picture: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The picture where its weight is 1, and a smooth blend of such parts elsewhere."""
    weights = weights.astype(np.float32)[..., None]
    levels: list[np.ndarray] = [np.dstack([picture * weights, weights]).astype(np.float32)]
    while max(levels[-1].shape[:2]) > 1:
        levels.append(cv2.pyrDown(levels[-1]))
    result = levels[-1][..., :-1] / (levels[-1][..., -1:] + 1e-20)
    for depth, level in reversed(list(enumerate(levels[:-1]))):
        coarse = cv2.resize(result, level.shape[1::-1]).reshape(*level.shape[:2], -1)
        trust = np.minimum(level[..., -1:] * 2**depth, 1)
        result = coarse + trust * (level[..., :-1] / (level[..., -1:] + 1e-20) - coarse)
    return result


def local_mean(picture: np.ndarray, weights: np.ndarray, across: float, down: float) -> np.ndarray:
    """A weighted Gaussian mean, which far from any weight is the whole picture's."""
    stacked = np.dstack([picture * weights[..., None], weights]).astype(np.float32)
    shrink = max(min(across, down) / 1.5, 1)
    size = np.ceil(np.divide(weights.shape[::-1], shrink)).astype(int)
    small = cv2.resize(stacked, size.tolist(), interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), across / shrink, sigmaY=down / shrink) + 0.03 * small.mean((0, 1))
    stacked = cv2.resize(small, weights.shape[::-1])
    return stacked[..., :-1] / (stacked[..., -1:] + 1e-20)


def matte(picture: np.ndarray, cover: np.ndarray, line: Line) -> np.ndarray:
    """How far each pixel is from the ground's colour to the ink's. `cover` says roughly where ink is."""
    picture, size = picture.astype(np.float32), line.size
    down = line.grid(len(picture))[1]
    band, near = (down > -1) & (down < 0), (down > -1.15) & (down < 0.15)
    cover = np.minimum(cover / (np.quantile(cover[band], 0.95) + 1e-6), 1) if band.any() else cover
    share = cover
    for _ in range(2):
        bare = (1 - cv2.dilate(share, disc(1))) ** 6 * (near + 0.1) + 1e-6
        ground = local_mean(picture, bare, 0.3 * size, 0.2 * size)
        ink = local_mean(picture, (share * cover) ** 3 * band + 1e-9, 0.6 * size, 0.6 * size)
        way = ink - ground
        square = np.square(way).sum(-1)
        share = ((picture - ground) * way).sum(-1) / np.maximum(square, 0.15 * np.median(square) + 9)
        share = share.clip(0, 1.3)
        peak = cv2.dilate(share * band * (cover > 0.3), np.ones((1, int(size) | 1)), iterations=1).max(0)
        share = (share / np.maximum(peak / 1.15, 0.8)).clip(0, 1).astype(np.float32)
    return share


def line_zone(share: np.ndarray, line: Line, reading: str = "g") -> np.ndarray:
    """Where the line's ink may be. Rules, frames and small print hem it in."""
    size, down = line.size, line.grid(len(share))[1]
    ink = (share > 0.45).astype(np.uint8)

    def crowded(top: float, bottom: float) -> bool:
        taken = (ink * ((down > top) & (down < bottom))).any(0)
        return taken.sum() > 0.4 * (ink * ((down > -1) & (down < 0))).any(0).sum()

    foot = 0.35 if any(one in DESCENDING for one in reading) else 0.09
    zone = (down > (-1.09 if crowded(-1.6, -1.2) else -1.7)) & (down < (foot if crowded(0.15, 0.6) else 0.6))

    def bars(rows: float, columns: float) -> np.ndarray:
        kernel = np.ones((int(rows) | 1, int(columns) | 1), np.uint8)
        return cv2.morphologyEx(ink, cv2.MORPH_OPEN, kernel, borderValue=0) > 0

    zone &= ~(bars(1, 2.2 * size) & ((down < -1.02) | (down > 0.02)))
    outer = np.abs(np.arange(line.width) / line.width - 0.5) > 0.42
    return zone & ~(grown(bars(1.45 * size, 1), 1) & outer)


def line_marks(share: np.ndarray, cover: np.ndarray, line: Line, zone: np.ndarray) -> np.ndarray:
    """The marks in the zone that belong to the line."""
    size, down = line.size, line.grid(len(share))[1]
    band = (down > -1) & (down < 0)
    ink = (share > 0.45) & zone & (band | grown(cover > 0.25, max(0.06 * size, 1)))
    count, marks, stats, _ = cv2.connectedComponentsWithStats(ink.astype(np.uint8), connectivity=8)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(marks.ravel(), values.ravel(), count) / np.maximum(stats[:, 4], 1)

    believed, middle = mean(cover), mean(down)
    own = (mean(band) > 0.3) & (believed > 0.12)
    own[0] = False
    # Dots and accents stand alone, where small print fills its row.
    for side in ((middle < -0.5) & (middle > -1.45), (middle > -0.5) & (middle < 0.2)):
        strays = side & ~own & (believed > 0.2) & (np.arange(count) > 0)
        if stats[strays, 2].sum() < 0.25 * stats[own, 2].sum():
            own |= strays & (stats[:, 2:4].max(1) < 0.6 * size)
    return own[marks]
