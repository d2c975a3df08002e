"""Swatches: squares of a picture, toned so that a code can hide in them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from plumbing.pictures import LUMA, read_picture

MODULE_PX = 16
SWATCH_MODULES = 18
SIDE = MODULE_PX * SWATCH_MODULES
PALETTE_BANDS = 5
LUMA_DEVIATION = 64.0
CANDIDATES = 4  # windows scored for each swatch kept
CROWDING = 0.9
FEW_PICTURES = 30  # in a smaller folder every picture was chosen, and gets nearly an even share
MAX_PICTURES = 2000


def _window(picture: np.ndarray, rng: np.random.Generator, reach: float = 1.0) -> np.ndarray:
    """A random square, up to `reach` times the short side. Past its edges the picture is mirrored."""
    height, width = picture.shape[:2]
    short = min(height, width)
    side = max(int(reach * rng.uniform(min(max(0.4 * short, 0.8 * SIDE), 0.8 * short), short)), 1)
    top, left = (int(rng.integers(abs(length - side) + 1)) for length in (height, width))
    if side > height:
        picture, top = cv2.copyMakeBorder(picture, top, side - height - top, 0, 0, cv2.BORDER_REFLECT), 0
    if side > width:
        picture, left = cv2.copyMakeBorder(picture, 0, 0, left, side - width - left, cv2.BORDER_REFLECT), 0
    return picture[top : top + side, left : left + side]


def _recoloured(swatch: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same picture with its hues turned."""
    luma, red, blue = cv2.split(cv2.cvtColor(swatch, cv2.COLOR_RGB2YCrCb).astype(np.float32))
    chroma = (red - 128 + 1j * (blue - 128)) * np.exp(2j * np.pi * rng.random()) * rng.uniform(0.6, 1.0)
    turned = np.dstack([luma, chroma.real + 128, chroma.imag + 128])
    return cv2.cvtColor(turned.clip(0, 255).astype(np.uint8), cv2.COLOR_YCrCb2RGB)


def _suitability(window: np.ndarray) -> float:
    """Contrast at the scale of a module, in the flatter parts of the window, against contrast at large.

    Colour counts too, or dark and brown pictures would win.
    """
    small = cv2.resize(window, (4 * SWATCH_MODULES,) * 2, interpolation=cv2.INTER_AREA)
    luma = small @ LUMA
    chroma = small - luma[..., None]
    colourfulness = (chroma.reshape(-1, 3).std(0).mean() + 4) ** 0.3
    band = cv2.GaussianBlur(luma, (0, 0), 1.0) - cv2.GaussianBlur(luma, (0, 0), 6.0)
    strengths = np.sort(cv2.resize(np.abs(band), (4, 4), interpolation=cv2.INTER_AREA), None)
    return float(colourfulness * strengths[:8].mean() / (luma.std() + 10) ** 0.6)


def toned(window: np.ndarray) -> np.ndarray:
    """The window at swatch size, its light evened out and its contrast raised to a code's."""
    method = cv2.INTER_AREA if len(window) > SIDE else cv2.INTER_CUBIC
    pixels = cv2.resize(window, (SIDE, SIDE), interpolation=method).astype(np.float32)
    luma = pixels @ LUMA
    coarse = cv2.resize(luma, (SWATCH_MODULES,) * 2, interpolation=cv2.INTER_AREA)
    detail = luma - 0.65 * cv2.resize(cv2.GaussianBlur(coarse, (0, 0), 2.5), (SIDE, SIDE))
    detail -= (detail.mean() + np.median(detail[::4, ::4])) / 2
    gain = min(1.2 * LUMA_DEVIATION / (float(detail.std()) + 1e-3), 4.5)
    # Part equalised, so that a mostly dark or mostly light picture has both tones to offer.
    levels = np.quantile(detail[::4, ::4], np.linspace(0, 1, 9)) + np.arange(9) * 6.0 - 24
    equalised = np.interp(detail, levels, np.linspace(-128, 128, 9)).astype(np.float32)
    wanted = 132 + 0.6 * 128 * np.tanh(detail * (gain / 128)) + 0.45 * equalised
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


def cut_swatches(paths: Sequence[Path], count: int, reach: float = 1.0, recolour: float = 0.0) -> np.ndarray:
    """`count` swatches [count, SIDE, SIDE, 3] from the windows of these pictures that suit a code best."""
    rng = np.random.default_rng(0)
    paths = [paths[index] for index in rng.permutation(len(paths))[:MAX_PICTURES]]

    def window(index: int) -> np.ndarray:
        return _window(pictures[index % len(pictures)], np.random.default_rng(index), reach)

    with ThreadPoolExecutor() as pool:
        pictures = list(pool.map(lambda path: read_picture(path, 960), paths))
        rounds = -(-CANDIDATES * count // len(pictures))
        scores = list(pool.map(lambda index: _suitability(window(index)), range(rounds * len(pictures))))
        merits = np.log(np.reshape(scores, (rounds, -1)) + 1e-6)
        # A picture's later windows count for less, or a few busy pictures would fill the whole look.
        crowding = CROWDING * max(1, FEW_PICTURES / len(pictures))
        merits -= crowding * np.argsort(np.argsort(-merits, 0), 0) / rounds
        best = rng.permutation(np.argsort(-merits, None)[:count])
        swatches = pool.map(lambda index: toned(window(index)), best)
        return np.stack(
            [_recoloured(swatch, rng) if rng.random() < recolour else swatch for swatch in swatches]
        )
