"""Where a crop's main line of text runs."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import cv2
import numpy as np

UNIT = 32  # a strip's pixels to one height of the line
ABOVE, BELOW = 1.75, 0.75  # how many heights a strip shows on each side of the baseline
BASE_ROW = round(ABOVE * UNIT)
SEARCH_HEIGHT = 48


@dataclass(frozen=True, eq=False)
class Line:
    """Polynomials in the picture's x. A place on the line is `along` in pixels and `down` in heights."""

    base: np.ndarray
    height: np.ndarray
    slant: float  # how far an upright stroke goes right for each pixel up, in the middle of the picture
    width: int  # the picture's

    @property
    def size(self) -> float:
        return float(np.polyval(self.height, self.width / 2))

    def _lean(self, x: np.ndarray) -> np.ndarray:
        """Letters turn with a curve."""
        return self.slant + 2 * self.base[0] * (x - self.width / 2)

    def places(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        drop = y - np.polyval(self.base, x)
        return x + self._lean(x) * drop, drop / np.polyval(self.height, x)

    def points(self, along: np.ndarray, down: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x = along
        for _ in range(3):
            x = np.clip(
                along - self._lean(x) * down * np.polyval(self.height, x), -self.width, 2 * self.width
            )
        return x, np.polyval(self.base, x) + down * np.polyval(self.height, x)

    def grid(self, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """The place of every pixel of the picture."""
        return self.places(np.arange(self.width)[None] + 0.5, np.arange(rows)[:, None] + 0.5)

    def strip(self, picture: np.ndarray, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
        """The picture with its line level and upright, UNIT high, and its baseline at BASE_ROW."""
        step = self.size / UNIT
        along = (np.arange(max(round(self.width / step), 1))[None] + 0.5) * step
        down = (np.arange(round((ABOVE + BELOW) * UNIT))[:, None] + 0.5) / UNIT - ABOVE
        if step > 1.5:
            picture = cv2.GaussianBlur(picture, (0, 0), 0.4 * step)
        return sampled(picture, *self.points(along, down), border)

    def from_strip(self, strip: np.ndarray, rows: int) -> np.ndarray:
        along, down = self.grid(rows)
        return sampled(strip, along * UNIT / self.size, (down + ABOVE) * UNIT)

    def upright(self, ink: np.ndarray) -> Self:
        """With the slant that makes the strokes of `ink` stand straightest."""
        rows, columns = np.nonzero(ink > 0.3)
        along, down = self.places(columns + 0.5, rows + 0.5)
        slope = self.base[0] * self.width + self.base[1]
        changes = np.linspace(-0.48, 0.48, 25) + slope - self.slant
        weights = ink[rows, columns]
        sharpness = np.array([_sharpness(along + one * down * self.size, weights) for one in changes])
        return replace(
            self, slant=self.slant + changes[np.argmax(sharpness * (1 - 0.2 * abs(changes - changes.mean())))]
        )


def sampled(
    picture: np.ndarray, x: np.ndarray, y: np.ndarray, border: int = cv2.BORDER_CONSTANT
) -> np.ndarray:
    """The picture at points where its first pixel runs from 0 to 1."""
    x, y = (np.ascontiguousarray(one - 0.5, np.float32) for one in np.broadcast_arrays(x, y))
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=border)


def _profile(places: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A histogram from the least place on, as smooth for whole places as for fractions."""
    fine = np.bincount(np.rint(3 * (places - places.min(initial=np.inf))).astype(int), weights, 1)
    return np.convolve(fine, (1, 2, 3, 3, 3, 2, 1))


def _sharpness(places: np.ndarray, weights: np.ndarray) -> float:
    return float(np.square(_profile(places, weights)).sum())


def rough_line(cover: np.ndarray) -> Line | None:
    """The band that holds most of the ink: capitals' height, or small letters' where those prevail."""
    scale = min(SEARCH_HEIGHT / len(cover), 1.0)
    small = cv2.resize(cover, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    rows, columns = np.nonzero(small > 0.35 * small.max())
    if len(rows) < 12 or small.max() < 0.2:
        return None
    (tall, wide), weights = small.shape, small[rows, columns] ** 2
    across = 2 * (columns + 0.5) / wide - 1
    # A few letters can look sloping or curved by their own shapes.
    doubt = 0.25 * tall / wide + 0.03

    def levelled(shape: tuple[float, float]) -> np.ndarray:
        return rows + 0.5 - tall * (shape[0] * across**2 + shape[1] * across)

    def merit(shape: tuple[float, float]) -> float:
        return _sharpness(levelled(shape), weights) * (1 - doubt * (2 * abs(shape[0]) + abs(shape[1])))

    bend, rise = max(product(np.linspace(-0.6, 0.6, 9), np.linspace(-0.4, 0.4, 9)), key=merit)
    bend, rise = max(product(bend + np.linspace(-0.1, 0.1, 5), rise + np.linspace(-0.06, 0.06, 7)), key=merit)
    level = levelled((bend, rise))
    profile = _profile(level, weights)
    heights = level.min() + (np.arange(len(profile)) - 3) / 3
    nearness = 1 - np.abs(heights / tall - 0.5 + bend / 3)
    top, bottom = max(
        runs(profile > 0.33 * np.quantile(profile[profile > 0], 0.8)),
        key=lambda run: (profile * nearness)[run[0] : run[1]].sum() * (run[1] - run[0]),
    )
    height, width = (bottom - top) / 3 / scale, cover.shape[1]
    if height < 4:
        return None
    knots = np.array([-1.0, 0, 1])
    drops = heights[bottom - 1] / scale + len(cover) * (bend * knots**2 + rise * knots)
    base = np.polyfit((knots + 1) * width / 2, drops, 2)
    return Line(base, np.array([0, height]), 2 * rise * len(cover) / width, width)


def runs(flags: np.ndarray) -> list[list[int]]:
    """The start and end of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
