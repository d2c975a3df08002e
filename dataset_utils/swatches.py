"""Swatches: squares of a picture, toned so that a code can hide in them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from dataset_utils.pictures import LUMA, read_picture

MODULE_PX = 16
SWATCH_MODULES = 18
SIDE = MODULE_PX * SWATCH_MODULES
PALETTE_BANDS = 5
LUMA_DEVIATION = 64.0
CANDIDATES = 5  # windows scored for each swatch kept
MAX_PICTURES = 2000


def _window(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random square, not so small that it would be blown up much."""
    short = min(picture.shape[:2])
    side = int(rng.uniform(min(max(0.4 * short, 0.8 * SIDE), 0.8 * short), short)) or 1
    top, left = (rng.integers(length - side + 1) for length in picture.shape[:2])
    return picture[top : top + side, left : left + side]


def _suitability(window: np.ndarray) -> float:
    """Contrast at the scale of a module, in the flatter parts of the window, against contrast at large.

    Colour counts too, or dark and brown pictures would win.
    """
    small = cv2.resize(window, (4 * SWATCH_MODULES,) * 2, interpolation=cv2.INTER_AREA)
    luma = small @ LUMA
    chroma = small - luma[..., None]
    colourfulness = np.sqrt(chroma.reshape(-1, 3).std(0).mean() + 0.3 * np.abs(chroma).mean() + 4)
    band = cv2.GaussianBlur(luma, (0, 0), 1.0) - cv2.GaussianBlur(luma, (0, 0), 6.0)
    strengths = np.sort(cv2.resize(np.abs(band), (4, 4), interpolation=cv2.INTER_AREA), None)
    return float(colourfulness * strengths[:8].mean() / (luma.std() + 10) ** 0.75)


def toned(window: np.ndarray) -> np.ndarray:
    """The window at swatch size, its light evened out and its contrast raised to a code's."""
    method = cv2.INTER_AREA if len(window) > SIDE else cv2.INTER_CUBIC
    pixels = cv2.resize(window, (SIDE, SIDE), interpolation=method).astype(np.float32)
    luma = pixels @ LUMA
    coarse = cv2.resize(luma, (SWATCH_MODULES,) * 2, interpolation=cv2.INTER_AREA)
    detail = luma - 0.65 * cv2.resize(cv2.GaussianBlur(coarse, (0, 0), 2.5), (SIDE, SIDE))
    detail -= (detail.mean() + np.median(detail[::4, ::4])) / 2
    gain = min(1.2 * LUMA_DEVIATION / (float(detail.std()) + 1e-3), 4.5)
    wanted = 132 + 128 * np.tanh(detail * (gain / 128))
    # Colour keeps its saturation as light changes, within what the display can show.
    chroma = (pixels - luma[..., None]) * (max(gain, 1.0) ** 0.35 * np.sqrt((wanted + 40) / (luma + 40)))[
        ..., None
    ]
    return np.clip(wanted[..., None] + chroma, 0, 255).astype(np.uint8)


def palette(swatch: np.ndarray) -> np.ndarray:
    """The mean colour of each fifth of the pixels, from dark to light, in [-1, 1]."""
    pixels = swatch[::4, ::4].reshape(-1, 3)
    bands = np.array_split(pixels[np.argsort(pixels @ LUMA, kind="stable")], PALETTE_BANDS)
    return (np.concatenate([band.mean(0) for band in bands]) / 127.5 - 1).astype(np.float32)


def best_swatch(picture: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(0)
    return toned(max((_window(picture, rng) for _ in range(24)), key=_suitability))


def cut_swatches(paths: Sequence[Path], count: int) -> np.ndarray:
    """`count` swatches [count, SIDE, SIDE, 3] from the windows of these pictures that suit a code best."""
    rng = np.random.default_rng(0)
    paths = [paths[index] for index in rng.permutation(len(paths))[:MAX_PICTURES]]
    with ThreadPoolExecutor() as pool:
        pictures = list(pool.map(lambda path: read_picture(path, 960), paths))
        windows = [_window(pictures[index % len(pictures)], rng) for index in range(CANDIDATES * count)]
        scores = np.log(np.array(list(pool.map(_suitability, windows))) + 1e-6)
        # Chance keeps a few busy pictures from filling the whole look.
        best = np.argsort(-(scores + 0.15 * rng.gumbel(size=len(scores))))[:count]
        return np.stack(list(pool.map(toned, (windows[index] for index in best))))
