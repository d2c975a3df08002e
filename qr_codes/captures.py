"""Simulated phone captures of a printed code."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from qr_codes.tones import rescaled

PAGE_MARGIN = 4  # modules of page around the picture
CAMERA_DISTANCE = 5.0  # picture widths: a 30 mm code seen from 15 cm
PRINT_MODULE_PX = 15


@dataclass(frozen=True)
class Capture:
    name: str
    module_px: float
    tilt: float = 0  # degrees away from the camera
    roll: float = 0  # degrees around its axis
    blur: float = 0.08  # standard deviation, in modules
    shadow: float = 0  # the share of the light lost on one side
    ink_spread: float = 0  # modules by which dark areas grow, up to 1/8
    noise: float = 2  # standard deviation, of 255
    jpeg_quality: int = 85
    page: int = 235  # the grey around the picture
    seed: int = 0

    def take(self, grey: np.ndarray, side: int) -> np.ndarray:
        """The camera's grey bytes, given the picture's, which is `side` modules across."""
        printed = rescaled(grey, side * PRINT_MODULE_PX)
        if self.ink_spread:
            share = self.ink_spread * PRINT_MODULE_PX / 2
            spread = cv2.erode(printed, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5)))
            printed = cv2.addWeighted(printed, 1 - share, spread, share, 0)
        seen = self._project(rescaled(printed, round(side * self.module_px)), side)
        gain, offset = _exposure(self, len(seen))
        light = cv2.GaussianBlur(seen, (0, 0), self.blur * self.module_px) * gain + offset
        quality = [cv2.IMWRITE_JPEG_QUALITY, self.jpeg_quality]
        _, jpeg = cv2.imencode(".jpg", light.clip(0, 255).astype(np.uint8), quality)
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))

    def _project(self, picture: np.ndarray, side: int) -> np.ndarray:
        size = len(picture)
        corners = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
        tilt, roll = np.radians([self.tilt, self.roll])
        depth = 1 + corners[:, 1:] * np.sin(tilt) / CAMERA_DISTANCE
        rotation = np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
        seen = (corners * [1, np.cos(tilt)] / depth) @ rotation * size
        frame = round(2 * (np.abs(seen).max() + PAGE_MARGIN * size / side))
        matrix = cv2.getPerspectiveTransform(
            ((corners + 0.5) * size).astype(np.float32), (seen + frame / 2).astype(np.float32)
        )
        return cv2.warpPerspective(picture, matrix, (frame, frame), borderValue=(self.page,))


@lru_cache(12)
def _exposure(capture: Capture, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's gain and offset. Neither ink nor paper is perfect."""
    across = np.linspace(-1, 1, side, dtype=np.float32)
    lit = 1 - capture.shadow * (0.5 + 0.9 * across + 0.3 * across[:, None]).clip(0, 1)
    noise = np.random.default_rng(capture.seed).standard_normal(lit.shape, np.float32)
    return 0.9 * lit, 12 * lit + capture.noise * noise


# Every code faces these two, which pile up the faults that the full set tries one at a time.
HARD = (
    Capture("far, blurred, on a dark page", 4.5, tilt=15, roll=7, blur=0.25, jpeg_quality=60, page=25),
    Capture("tilted, in shadow, ink spread", 7, tilt=28, roll=-12, shadow=0.5, ink_spread=0.08, noise=5),
)
NEAR = Capture("very near", 17.5, roll=8)  # where a threshold's window spans the fewest modules
FULL = (
    *HARD,
    NEAR,
    Capture("far", 4, roll=3),
    Capture("near", 14, roll=-4),
    Capture("tilted", 9, tilt=35, roll=5),
    Capture("blurred", 8, blur=0.25),
    Capture("in shadow", 8, roll=10, shadow=0.5),
    Capture("ink spread", 8, ink_spread=0.12),
    Capture("noise and heavy JPEG", 7, noise=10, jpeg_quality=25),
    Capture("on a dark page", 8, roll=-8, page=15),
)
