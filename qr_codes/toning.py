"""The least visible change of a picture's luma that lets decoders read given modules in it."""

import cv2
import numpy as np

from qr_codes.thresholds import MODULE_PX, Thresholds

# The luma by which a module must clear each of `Thresholds`' five. zbar's leans towards light.
DARK_MARGINS = (0.11, 0.11, 0.04, 0.04, 0.07)
LIGHT_MARGINS = (0.075, 0.075, 0.04, 0.04, 0.1)
BLURRED_SHARE = 0.8  # of those margins, that must outlast blur
PATCH = np.full(7, 1 / 7, np.float32)  # the pixels within which texture hides a change
FLAT_VARIANCE = 1e-3  # what hides a change where there is no texture
SHIFT_COST = 4.5  # of moving a whole area's tone, beside that of a pattern within it
STIFFNESS = 100.0
MOST_DEBT = 0.3  # a module that still fails after this much extra push is left to error correction
STEPS, ROUND, MOMENTUM = 90, 10, 0.85


def visibility(luma: np.ndarray, change: np.ndarray | None = None) -> np.ndarray:
    """How much a fine change shows at each pixel: little in texture, and little where one shows already."""
    hiding = 2 * _variance(luma) + FLAT_VARIANCE
    return 1 / (hiding if change is None else hiding + 0.5 * _variance(change))


def _mean(plane: np.ndarray) -> np.ndarray:
    """Average over each patch. OpenCV's box filter sums in double precision, which is slower."""
    return cv2.sepFilter2D(plane, -1, PATCH, PATCH)


def _variance(plane: np.ndarray) -> np.ndarray:
    return (_mean(plane * plane) - _mean(plane) ** 2).clip(0)


def toning(
    luma: np.ndarray,
    raster: np.ndarray,
    free: np.ndarray,
    weights: np.ndarray,
    steps: int = STEPS,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """What to add to `luma`, which has MODULE_PX a module, as do the planes `free` and `weights`.

    `raster` has a value a module: its sign is the tone, its size scales the margins, and 0 asks nothing.
    This is projected descent on an augmented Lagrangian: each round, what a module lacks becomes its debt.
    """
    signs = np.sign(raster)
    light, dark = np.array([LIGHT_MARGINS, DARK_MARGINS], np.float32)[..., None, None]
    margins = np.where(signs > 0, light, dark)
    wanted = np.stack([margins, BLURRED_SHARE * margins]) * np.abs(raster)
    change = np.zeros_like(luma) if start is None else start * free
    lowest, highest = -luma * free, (1 - luma) * free
    speed, debts = np.zeros_like(luma), np.zeros_like(wanted)
    shift = SHIFT_COST * weights / (_mean(luma) + 0.3) ** 2
    for _ in range(steps // ROUND):
        shows, thresholds = weights * visibility(luma, change), Thresholds(luma + change)
        curvature = _mean(shows) + shift
        pace = 1 / (curvature + 12 * STIFFNESS)  # 12 bounds the hinges' own curvature
        for _ in range(ROUND):
            lacks = (wanted + debts - signs * thresholds.leads(luma + change)).clip(0)
            gradient = thresholds.gradient(lacks * signs * (-STIFFNESS * MODULE_PX**2))
            gradient += curvature * change
            gradient -= _mean(shows * _mean(change))
            gradient *= pace
            moved = cv2.scaleAdd(speed, MOMENTUM, change)
            moved -= gradient
            np.minimum(np.maximum(moved, lowest, out=moved), highest, out=moved)
            speed, change = moved - change, moved
        debts = np.minimum(lacks, MOST_DEBT)
    return change
