"""What a crop shows before anything is read: its lines, its ink and its bare ground."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inference.like.line import ABOVE, Line, components, lines_in
from inference.like.matte import blurred, erased, grown, matte, with_grain
from models.line_finder import line_finder

LEAST_SIZE, LEAST_FILLING = 7, 0.17  # a line's height in pixels, and in shares of the picture's
LEAST_BELIEF = 0.55  # the line finder's, in the clearer parts of the ink
LEAST_CONTRAST = 10  # in bytes
VIEW_UNIT, VIEW_ROWS = 28, slice(4, 52)  # a line as the finder sees it best
ZONE = -1.4, 0.4  # in heights from the baseline


@dataclass(frozen=True, eq=False)
class Survey:
    picture: np.ndarray
    lines: list[Line]
    ground: np.ndarray  # RGB bytes, without the letters
    inked: np.ndarray  # RGB bytes, as if ink covered everything
    planes: np.ndarray  # [height, width, (share, ink, middles of characters)]

    @property
    def size(self) -> float:
        return min(line.size for line in self.lines)

    def as_print(self) -> Survey:
        grey = cv2.convertScaleAbs(1 - self.planes[..., 1].clip(0, 1), alpha=255)
        return replace(self, picture=cv2.merge([grey] * 3))

    def close_up(self) -> np.ndarray:
        """Show the rows alone, level and side by side, as a reader expects a text."""
        rows = []
        for line in self.lines:
            strip, found = (
                line.strip(self.picture, 32, cv2.BORDER_REPLICATE),
                line.strip(self.planes[..., 1], 32) > 0.4,
            )
            columns = np.flatnonzero(np.r_[found[12:54].any(0), not found[12:54].any()])
            foot = 60 if found[54:58].any() and len(self.lines) == 1 else 54
            rows.append(strip[9:foot, max(columns[0] - 6, 0) : columns[-1] + 7])
        return np.hstack(rows)


def _second_look(picture: np.ndarray, line: Line, planes: np.ndarray) -> np.ndarray:
    """Show the finder one line alone and level, and blend what it sees into the planes."""
    strip = line.strip(picture, VIEW_UNIT, cv2.BORDER_REPLICATE)
    seen = np.zeros((*strip.shape[:2], 4), np.float32)
    seen[VIEW_ROWS, :, :3], seen[VIEW_ROWS, :, 3] = line_finder().planes(strip[VIEW_ROWS]), 1
    seen = line.from_strip(seen, len(picture))
    return planes + 0.65 * (seen[..., :3] - seen[..., 3:] * planes)


def _within(lines: Sequence[Line], rows: int, top: float, bottom: float) -> np.ndarray:
    return np.any([(down > top) & (down < bottom) for _, down in (line.grid(rows) for line in lines)], 0)


def _missed_ink(share: np.ndarray, ink: np.ndarray, lines: Sequence[Line], thorough: bool) -> np.ndarray:
    """Find what has the ink's colour and lies on a line: the rest of its strokes, and lone marks."""
    zone, band = (_within(lines, len(ink), *limits) for limits in (ZONE, (-1.05, 0.1)))
    count, marks = components(share > 0.45)

    def mean(plane: np.ndarray) -> np.ndarray:
        return np.bincount(marks.ravel(), plane.ravel(), count) / np.bincount(
            marks.ravel(), None, count
        ).clip(1)

    own = (mean(zone) > 0.97) & ((mean(ink) > 0.3) | (thorough & (mean(band) > 0.6)))
    return np.where(own.take(marks.astype(int)) & (marks > 0), share.clip(0, 1), 0).astype(np.float32)


def survey(picture: np.ndarray, thorough: bool = True) -> Survey | str:
    """Survey a crop, or say why it is of no use. `thorough` also erases marks that seem no letters."""
    planes = line_finder().planes(picture)
    if len(lines := lines_in(planes[..., 0], planes[..., 1])) == 1 and lines[0].size > 3:
        planes = _second_look(picture, lines[0], planes)
        lines = lines_in(planes[..., 0], planes[..., 1])
    if not lines or len(picture) > 1.5 * picture.shape[1] > 3.75 * lines[0].size:
        return "no line was found"
    if len(lines) > 2:
        return "it has more than two lines"
    if (size := min(line.size for line in lines)) < max(LEAST_SIZE, LEAST_FILLING * len(picture)):
        return "its text is too small, or too small a part of it"
    ink = planes[..., 0] * _within(lines, len(picture), -ABOVE, ZONE[1])
    if not (ink > 0.3).any() or (belief := np.quantile(ink[ink > 0.3], 0.8)) < LEAST_BELIEF:
        return "its ink is unclear"
    ink, colours = np.minimum(ink / np.float32(belief), 1), picture.astype(np.float32)
    # A first ground is smooth over the whole line, so that what the finder has missed stands out from it.
    band = _within(lines, len(picture), -1.1, 0.1)
    bare = (1 - grown(ink, 1.5)) ** 6 * (band + 0.02)
    smooth = _smooth(colours, bare, size)
    share = matte(colours, smooth, ink, size)[0]
    ink = np.maximum(ink, _missed_ink(share, ink, lines, thorough))
    ground, hole = erased(colours, ink, np.exp(-np.square(share / 0.25)) + 0.01, size)
    share, way = matte(colours, ground, ink, size)
    if np.linalg.norm(way[ink > 0.5], axis=1).mean() < LEAST_CONTRAST:
        return "its ink is unclear"
    # Colours place the edges of paint better than the finder does, but say little of relief.
    flatness = np.float32(max(np.corrcoef(share[band], ink[band])[0, 1], 0) ** 2)
    ink += flatness * (share.clip(0, 1) * np.minimum(2 * blurred(grown(ink, 1), 0.6), 1) - ink)
    ground, inked = (
        np.rint(one).clip(0, 255).astype(np.uint8)
        for one in (with_grain(ground, colours, hole), ground + way)
    )
    return Survey(
        picture, [line.upright(ink) for line in lines], ground, inked, np.dstack([share, ink, planes[..., 2]])
    )


def _smooth(picture: np.ndarray, weights: np.ndarray, size: float) -> np.ndarray:
    stacked = np.dstack([picture * weights[..., None], weights]).astype(np.float32)
    small = cv2.resize(
        stacked,
        np.ceil(np.divide(weights.shape[::-1], 0.3 * size)).astype(int).tolist(),
        interpolation=cv2.INTER_AREA,
    )
    small = blurred(small, 1.5) + 1e-3 * small.mean((0, 1))
    return cv2.resize(small[..., :3] / (small[..., 3:] + 1e-20), weights.shape[::-1])
