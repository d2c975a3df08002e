"""Where a crop's lines of text run."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

ABOVE, BELOW = 1.5, 0.5  # how many heights a strip shows on each side of the baseline
STIFFNESS = np.diag([0, 0.005, 0.15])  # a few letters can look sloping or curved by their own shapes
SECOND_ROW = 0.15, 0.55  # its least ink and height, in shares of the first row's
SLANTS = np.linspace(-0.48, 0.48, 17)


@dataclass(frozen=True, eq=False)
class Line:
    """Polynomials in the picture's x. A place on the line is `along` in pixels and `down` in heights."""

    base: np.ndarray
    height: np.ndarray  # of capitals
    slant: float  # how far an upright stroke goes right for each pixel up, in the middle of the picture
    width: int  # the picture's

    @property
    def size(self) -> float:
        return float(self.height[0] * self.width / 2 + self.height[1])

    def _at(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Compute the baseline, the height and the lean: letters turn with a curve."""
        (bend, rise, level), (taper, height) = self.base.tolist(), self.height.tolist()
        return (bend * x + rise) * x + level, taper * x + height, self.slant + bend * (2 * x - self.width)

    def places(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        base, height, lean = self._at(x)
        return x + lean * (y - base), (y - base) / height

    def points(self, along: np.ndarray, down: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        base, height, lean = self._at(along)
        for _ in range(2):
            base, height, lean = self._at(
                x := (along - lean * down * height).clip(-self.width, 2 * self.width)
            )
        return x, base + down * height

    def grid(self, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Compute the place of every pixel of the picture."""
        return self.places(centres(self.width), centres(rows)[:, None])

    def strip(self, picture: np.ndarray, unit: int, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
        """Make the line level and upright, and `unit` pixels high."""
        step = self.size / unit
        along, down = centres(max(round(self.width / step), 1)) * step, centres(2 * unit) / unit - ABOVE
        if step > 1.5:
            picture = cv2.GaussianBlur(picture, (0, 0), 0.35 * step)
        return sampled(picture, *self.points(along, down[:, None]), border, cv2.INTER_CUBIC)

    def from_strip(self, strip: np.ndarray, rows: int) -> np.ndarray:
        (along, down), unit = self.grid(rows), len(strip) / 2
        return sampled(strip, along * (unit / self.size), (down + ABOVE) * unit)

    def moved(self, factor: float, shift: float, drop: float, tilt: float, width: int) -> Line:
        """Follow the picture as x becomes `factor * x + shift`, and y gains `drop + tilt * x`."""
        (bend, rise, level), (taper, height) = self.base.tolist(), self.height.tolist()
        a, b = 1 / factor, -shift / factor
        base = bend * a * a, (2 * bend * b + rise) * a + tilt, (bend * b + rise) * b + level + drop
        return Line(np.array(base), np.array([taper * a, taper * b + height]), self.slant + tilt, width)

    def upright(self, ink: np.ndarray) -> Self:
        """Take the slant that makes the strokes of `ink` stand straightest."""
        strip, slope = self.strip(ink, 24)[10:38], float(self.base[0] * self.width + self.base[1])
        rows, columns = np.nonzero(strip > 0.3)
        changes, weights = SLANTS + slope - self.slant, strip[rows, columns]

        def sharpness(change: float) -> float:
            fine = np.bincount(np.rint(3 * (columns + change * (rows - 14) + 40)).astype(int), weights, 1)
            return float(np.square(np.convolve(fine, (1, 2, 3, 3, 3, 2, 1))).sum())

        merits = np.array(list(map(sharpness, changes))) * (1 - 0.2 * abs(SLANTS))
        return replace(self, slant=self.slant + float(changes[merits.argmax()]))


def centres(count: int) -> np.ndarray:
    return np.arange(0.5, count, dtype=np.float32)


def sampled(
    picture: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    border: int = cv2.BORDER_CONSTANT,
    method: int = cv2.INTER_LINEAR,
) -> np.ndarray:
    """Sample the picture at points where its first pixel runs from 0 to 1."""
    shape = np.broadcast_shapes(x.shape, y.shape)
    x, y = (np.subtract(one, 0.5, out=np.empty(shape, np.float32)) for one in (x, y))
    return cv2.remap(picture, x, y, method, borderMode=border)


def _through(band: np.ndarray, ink: np.ndarray) -> Line:
    """Fit a line to one row's band, trusting the columns that hold ink."""
    heights, width = band.sum(0), band.shape[1]
    middles, weights = centres(len(band)) @ band / (heights + 1e-6), (band * ink).sum(0) + 1e-9
    weights /= weights.sum()
    x = centres(width).astype(float)
    mean = weights @ x
    reach = max(np.sqrt(3 * weights @ (x - mean) ** 2), 2 * weights @ heights, 1)
    terms = np.vander((x - mean) / reach, 3, increasing=True)
    height = np.linalg.solve(terms.T * weights @ terms + np.diag([0, 0.1, 1e9]), terms.T * weights @ heights)
    middle = np.linalg.solve(terms.T * weights @ terms + STIFFNESS, terms.T * weights @ middles)
    heights = (terms @ height).clip(0.6 * height[0], 1.6 * height[0]) + 1e-3
    base = np.polyfit(x, terms @ middle + heights / 2, 2)
    return Line(base, np.polyfit(x, heights, 1), float(base[0] * width + base[1]), width)


def lines_in(ink: np.ndarray, band: np.ndarray) -> list[Line]:
    """Fit the rows that the line finder shows, from the top down."""
    count, parts = components(band > 0.5, 4)
    masses, sharp = np.bincount(parts.ravel(), ink.ravel(), count), (2.5 * band - 0.75).clip(0, 1)
    masses[0], lines, first = 0, list[Line](), 0.0
    while masses.max() > max(SECOND_ROW[0] * first, 4):
        own = np.arange(count) == masses.argmax()
        for _ in range(2):  # the second time, with the parts that wide gaps divide from it
            line = _through(sharp * cv2.dilate(own[parts].astype(np.uint8), np.ones((3, 1))), ink)
            downs = np.bincount(parts.ravel(), (line.grid(len(ink))[1] * ink).ravel(), count)
            own |= (masses > 0) & (np.abs(downs + 0.5 * masses) < 0.55 * masses)
        first, masses[own] = first or masses[own].sum(), 0
        if not lines or line.size > SECOND_ROW[1] * lines[0].size:
            lines.append(line)
    return sorted(lines, key=lambda line: np.polyval(line.base, line.width / 2))


def components(flags: np.ndarray, connectivity: int = 8) -> tuple[int, np.ndarray]:
    """Count and number the connected parts. The ground is part 0."""
    return cv2.connectedComponents(flags.astype(np.uint8), connectivity=connectivity)


def runs(flags: np.ndarray) -> list[list[int]]:
    """List the start and end of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
