"""The quiet zone: the picture's light shapes run on into it, and it ends in the paper."""

from functools import lru_cache

import cv2
import numpy as np
from PIL import Image

from config import QUIET_ZONE
from plumbing.pictures import LUMA
from qr_codes import tones

LIGHT_PAPER = 0.72  # the luma from which paper can itself be the quiet zone
OPACITY_PX = 16  # a module
STEPS_A_MODULE = 64


@lru_cache(4)
def _distances(side: int) -> np.ndarray:
    """Of each pixel from the symbol, in STEPS_A_MODULE, as far as a byte goes."""
    middles = (np.arange(side * OPACITY_PX, dtype=np.float32) + 0.5) / OPACITY_PX
    beyond = (np.abs(middles - side / 2) - side / 2 + QUIET_ZONE).clip(0)
    return cv2.convertScaleAbs(np.hypot(beyond[:, None], beyond), alpha=STEPS_A_MODULE)


def opacity(side: int, paper: np.ndarray | None, artwork: np.ndarray | None = None) -> np.ndarray:
    """Bytes: how much of the picture covers the paper. None is transparent paper, taken to be light."""
    distances = _distances(side)
    levels = np.arange(256, dtype=np.float32)
    lumas, lightness, distance = np.zeros_like(distances), 0 * levels, levels[:, None] / STEPS_A_MODULE
    if artwork is not None:
        lumas = tones.rescaled(cv2.cvtColor(artwork, cv2.COLOR_RGB2GRAY), len(distances))
        low, high = np.quantile(lumas[::4, ::4][distances[::4, ::4] > 0], (0.3, 0.75)).tolist()
        lightness = tones.smooth_step((levels - low) / (high - low + 1))
    # A table by distance and luma is far smaller than the picture.
    if paper is not None and paper @ LUMA < LIGHT_PAPER:  # decoders need most of the border light
        cover = tones.smooth_step((3.3 + 0.6 * lightness - distance) / 0.15)
    else:
        near = tones.smooth_step(1 - distance / (0.02 if artwork is None else 1.1))
        cover = np.maximum(near, lightness * tones.smooth_step((QUIET_ZONE - 0.15 - distance) / 2.9))
    return cv2.convertScaleAbs(cover, alpha=255).take(distances.astype(np.uint16) << 8 | lumas)


def on_paper(picture: np.ndarray, cover: np.ndarray, paper: np.ndarray | None) -> Image.Image:
    """RGB, or RGBA on transparent paper."""
    image, mask = Image.fromarray(picture), Image.fromarray(cv2.resize(cover, picture.shape[:2]))
    if paper is None:
        image.putalpha(mask)
        return image
    return Image.composite(image, blank(image.size, paper), mask)


def blank(size: tuple[int, int], paper: np.ndarray | None) -> Image.Image:
    if paper is None:
        return Image.new("RGBA", size, (255, 255, 255, 0))
    return Image.new("RGB", size, tuple(np.rint(255 * paper).astype(int).tolist()))
