"""Luma and chroma of pictures on a grid of modules. Tones run from 0 (black) to 1 (white)."""

from collections.abc import Sequence

import cv2
import numpy as np

from plumbing.pictures import LUMA

DEEPEST_LIGHT = 0.80  # the least luma of a colour that can stand for the light modules


def split(rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """RGB bytes as luma [h, w] and chroma [3, h, w], which is each channel less the luma."""
    planes = np.array(cv2.split(rgb), np.float32)
    planes *= 1 / 255
    luma = LUMA[0] * planes[0] + LUMA[1] * planes[1] + LUMA[2] * planes[2]
    planes -= luma
    return luma, planes


def join(luma: np.ndarray, chroma: np.ndarray) -> np.ndarray:
    """RGB bytes of just this luma and hue: a colour out of range gives up saturation instead."""
    luma = luma.clip(0.001, 0.999)
    excess = np.maximum(chroma.max(0) / (1 - luma), -chroma.min(0) / luma)
    np.maximum(excess, 1, out=excess)
    return cv2.merge([cv2.convertScaleAbs(plane / excess + luma, alpha=255) for plane in chroma])


def rescaled(picture: np.ndarray, side: int) -> np.ndarray:
    """A square picture at another size: averaged when it shrinks, smooth when it grows."""
    method = cv2.INTER_AREA if side < len(picture) else cv2.INTER_CUBIC
    return cv2.resize(picture, (side, side), interpolation=method)


def module_tones(luma: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Each module's luma [side, side]: at its centre as a blurred camera sees it, and over all of it."""
    quarters, weights = rescaled(luma, 4 * side), np.array([0.1, 0.4, 0.4, 0.1], np.float32)
    return cv2.sepFilter2D(quarters, -1, weights, weights, anchor=(0, 0))[::4, ::4], rescaled(quarters, side)


def dark_and_light(luma: np.ndarray, signs: np.ndarray, among: np.ndarray) -> tuple[float, float]:
    """The typical luma of the dark and of the light modules, among those marked."""
    centres, _ = module_tones(luma, len(signs))
    return float(np.median(centres[among & (signs < 0)])), float(np.median(centres[among & (signs > 0)]))


def blocky(modules: np.ndarray, pixels: int) -> np.ndarray:
    """A value a module, as float32 pixels."""
    return cv2.resize(modules.astype(np.float32), (pixels, pixels), interpolation=cv2.INTER_NEAREST_EXACT)


def module_pixels(
    planes: Sequence[np.ndarray], shape: tuple[int, ...], top: int = 0
) -> tuple[list[np.ndarray], np.ndarray]:
    """Spread values a module over a band of a square picture's rows, which starts at row `top`.

    Also returns each pixel's distance from its module's centre, in modules.
    """
    module_px = shape[1] / len(planes[0])
    rows, columns = (
        (np.arange(count, dtype=np.float32) + start + 0.5) / module_px
        for count, start in zip(shape, (top, 0), strict=False)
    )
    spread = [plane.take(columns.astype(int), 1).take(rows.astype(int), 0) for plane in planes]
    return spread, np.sqrt((rows % 1 - 0.5)[:, None] ** 2 + (columns % 1 - 0.5) ** 2)


def smooth_step(x: np.ndarray) -> np.ndarray:
    x = x.clip(0, 1)
    return x * x * (3 - 2 * x)


def as_push(change: np.ndarray, luma: np.ndarray) -> np.ndarray:
    """A change as a share of the way to white or black. Added as it is, it would clip in finer texture."""
    return change / (np.where(change > 0, 1 - luma, luma) + 0.01)


def pushed(luma: np.ndarray, push: np.ndarray, most: float = 1.0) -> np.ndarray:
    """Dodge and burn: pixels of the wrong tone move most, so the change follows the picture's shapes."""
    push = push.clip(-most, most)
    return luma + np.abs(push) * ((push > 0) - luma)
