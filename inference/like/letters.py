"""Cutting a crop's lines into letters, at the line finder's marks and with a reader's text."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from inference.like.line import ABOVE, components, runs
from inference.like.survey import Survey
from lettering.scripts import is_cuttable
from models.readers import Reading

HALO = 0.16  # in heights: how far round its ink a letter's blur, rim and shadow go with it
THUMB = 14
WIDEST_STEP = 2.0
FAINTEST, SURE = 0.08, 0.4  # of the finder's belief in a character's middle
SMALL_MARK, MOST_DROP = 0.5, 0.09  # in heights
LOW_MARKS, MARKS = ".,_", ".,_-'\"`*~=\u00b7\u2013\u2014"  # which stand on the baseline, and all small ones


@dataclass(frozen=True, eq=False)
class Letter:
    """Lengths are in the line's heights, from its start and its baseline."""

    text: str  # empty where nothing was read
    planes: np.ndarray  # [rows, columns, (share, ink)], with a HALO on the left and the right
    box: tuple[float, float, float, float]  # of its ink: left, top, right and bottom
    row: int = 0
    certainty: float = 0.0
    joins: tuple[bool, bool] = (False, False)  # whether it was cut from the neighbour on its left, and right
    parts: np.ndarray | None = None  # the corners of its characters, where a font drew several as one
    period: float = 0.0  # from stroke to stroke, if a typeface drew it

    @property
    def width(self) -> float:
        return self.box[2] - self.box[0]

    @property
    def is_small(self) -> bool:
        return self.box[3] - self.box[1] < SMALL_MARK

    @property
    def strength(self) -> float:
        """How much its strokes stand out."""
        return float(np.sqrt(np.square(self.planes[..., 0]).sum() / (self.planes[..., 1].sum() + 1e-6)))

    def lowered(self, drop: float) -> Letter:
        """Move it by whole pixels, unless that is so far that it must be another form of its character."""
        unit, (left, top, right, bottom) = len(self.planes) // 2, self.box
        rows = round(drop * unit) * (abs(drop) < MOST_DROP or self.is_small)
        box = left, top + rows / unit, right, bottom + rows / unit
        return replace(self, planes=np.roll(self.planes, rows, 0), box=box)

    @cached_property
    def thumb(self) -> np.ndarray:
        """Its ink, cut to its edges, as a short vector."""
        unit = len(self.planes) / 2
        top, bottom = (round((edge + ABOVE) * unit) for edge in self.box[1::2])
        return thumbnail(self.planes[top : max(bottom, top + 1), round(HALO * unit) : -round(HALO * unit), 1])


@dataclass(frozen=True, eq=False)
class Specimen:
    letter: Letter
    crop: int
    is_labelled: bool
    context: tuple[str, str]  # the characters before and after it, with a space for none
    bearings: tuple[float, float]  # its room on each side, beyond the crop's usual


def extents(letters: Sequence[Letter]) -> np.ndarray:
    return np.array([(*one.box[1::2], one.width) for one in letters])


def thumbnail(ink: np.ndarray) -> np.ndarray:
    small = cv2.resize(ink.astype(np.float32), (THUMB, THUMB), interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), 0.7, borderType=cv2.BORDER_CONSTANT).ravel()
    small = small - 0.7 * small.mean()  # not all of it, or a dot or a dash would have no shape
    return small / (np.linalg.norm(small) + 1e-6)


def unlikeness(thumbs: np.ndarray, sizes: np.ndarray, others: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Compare letters with others by their thumbs and `extents`. Over 0.5 is no likeness."""
    own, their = (
        np.c_[1.2 * one[:, :2], 0.5 * np.log(one[:, 2] + 0.1)].astype("f") for one in (sizes, theirs)
    )
    apart = np.square(own).sum(1)[:, None] + np.square(their).sum(1)
    return 1 + apart - np.c_[thumbs, 2 * own] @ np.c_[others, their].T


def _middles(strip: np.ndarray) -> list[tuple[int, float, float, float]]:
    """List where characters may be: each one's column, its belief, and the top and bottom of its ink."""
    unit = len(strip) // 2
    belief = strip[round(0.7 * unit) : round(1.3 * unit), :, 2].mean(0)
    highest = cv2.dilate(belief[None], np.ones((1, unit // 5 | 1), np.uint8))[0]
    found = {
        (start + end) // 2: belief[start]
        for start, end in runs(np.asarray(belief >= np.maximum(highest, FAINTEST)))
    }
    is_ink = strip[..., 1] > 0.4
    for start, end in runs(np.asarray(is_ink.any(0))):
        if not any(start - 2 <= column < end + 2 for column in found):
            found[(start + end) // 2] = FAINTEST
    middles = []
    for column in sorted(found):
        if len(rows := np.flatnonzero(is_ink[:, max(column - unit // 6, 0) : column + unit // 6 + 1].any(1))):
            middles.append((column, float(found[column]), rows[0] / unit - ABOVE, rows[-1] / unit - ABOVE))
    return middles


def _matched(text: str, places: np.ndarray, middles: np.ndarray) -> list[int]:
    """Choose a middle for each character, in order.

    `middles` are as `_middles` gives them, but in heights.
    """
    x, belief, top, bottom = middles.T
    x = np.r_[0, np.minimum(np.diff(x), WIDEST_STEP)].cumsum()  # as the reader saw rows and wide gaps
    if not 0 < len(text) <= len(x):
        return []
    sure = x[belief >= min(SURE, belief.max())]
    expected = np.interp(places, (places[0], places[-1] + 1e-6), sure[[0, -1]])
    misfits = [
        2.5 * ((bottom - top < SMALL_MARK) != (one in MARKS)) * (one.isalnum() or one in MARKS)
        + 2.5 * (one in LOW_MARKS) * (bottom < -0.2)
        for one in text
    ]
    costs = np.array(misfits) - np.log(belief + 0.02) + np.log1p(np.square(x - expected[:, None]))
    steps, usual = x - x[:, None], np.diff(expected).clip(0.2)
    best, sources = costs[0], []
    for own, step in zip(costs[1:], usual, strict=True):
        totals = best[:, None] + np.where(steps > 0, 2 * np.log(np.abs(steps) / step + 1e-6) ** 2, np.inf)
        sources.append(totals.argmin(0))
        best = totals.min(0) + own
    path = [int(best.argmin())]
    for source in reversed(sources):
        path.append(int(source[path[-1]]))
    return path[::-1]


def _cut(strip: np.ndarray, columns: Sequence[int], row: int) -> Iterator[Letter | None]:
    """Share a row's ink among the letters with these middles."""
    unit, count = len(strip) // 2, len(columns)
    halo, mass, cuts = round(HALO * unit), np.square(strip[..., 1]).sum(0) / unit, []
    for left, right in pairwise(columns):
        cuts.append(
            left + 1 + np.argmin(mass[left + 1 : right + 1] + np.linspace(-0.5, 0.5, right - left) ** 2)
        )
    strip = cv2.copyMakeBorder(strip, 0, 0, halo, halo, cv2.BORDER_CONSTANT)
    is_ink = strip[..., 1] > 0.4
    owners = np.searchsorted(cuts, np.arange(strip.shape[1]) - halo, "right")[None].repeat(len(strip), 0)
    total, marks = components(is_ink)
    shares = np.bincount((marks * count + owners)[is_ink], None, total * count).reshape(total, -1)
    is_whole = shares.max(1) > 0.8 * shares.sum(1)  # an overhang goes with its letter
    owners = np.where(is_ink, np.where(is_whole[marks], shares.argmax(1)[marks], owners), -1)
    for place in range(count):
        if not len(across := np.flatnonzero((owners == place).any(0))):
            yield None
            continue
        window = np.s_[:, across[0] - halo : across[-1] + 1 + halo]
        own, others = owners[window] == place, (owners[window] != place) & is_ink[window]
        near, far = (cv2.distanceTransform((~one).astype(np.uint8), cv2.DIST_L2, 3) for one in (own, others))
        down, width = np.flatnonzero(own.any(1))[[0, -1]], own.shape[1]
        inside = np.interp(
            np.arange(len(own)), np.repeat(down, 2) + halo * np.array([-1, -0.5, 0.5, 1]), (0, 1, 1, 0)
        )
        mask = inside[:, None] * np.minimum(
            2 * np.minimum(*[np.arange(width)[::way] for way in (1, -1)]) / halo, 1
        )
        mask = (mask * (0.5 + (far - near) / 3).clip(0, 1)).astype(np.float32)
        touches, (left, right) = (own & (far < 1.5)).any(0), (across[[0, -1]] + (0, 1) - halo).tolist()
        box = left / unit, float(down[0] / unit - ABOVE), right / unit, float((down[1] + 1) / unit - ABOVE)
        joins = bool(touches[: width // 2].any()), bool(touches[width // 2 :].any())
        yield Letter("", strip[window][..., :2] * mask[..., None], box, row, joins=joins)


def _chosen(strip: np.ndarray, middles: dict[int, float], named: Collection[int]) -> list[int]:
    """Add to the named middles those of things that stand clear of them. Two may be on one letter."""
    groups, reach = np.cumsum(strip[..., 1].max(0) < 0.4), 0.15 * len(strip)

    def stands_alone(column: int) -> bool:
        if not named:
            return middles[column] > SURE or (groups[list(middles)] == groups[column]).sum() == 1
        return all(groups[one] != groups[column] and abs(one - column) > reach for one in named)

    return [column for column in middles if column in named or stands_alone(column)]


def cut_letters(found: Survey, reading: Reading | None, unit: int) -> list[Letter]:
    """Cut every row. If the reading does not fit what the finder shows, no letter gets a text."""
    strips = [line.strip(found.planes, unit) for line in found.lines]
    middles = [(row, *one) for row, strip in enumerate(strips) for one in _middles(strip)]
    table = np.array([((row * strips[0].shape[1] + column) / unit, *rest) for row, column, *rest in middles])
    names: dict[tuple[int, int], dict] = {}
    if reading and middles and is_cuttable(reading.text):
        read = [place for place, one in enumerate(reading.text) if not one.isspace()]
        path = _matched("".join(reading.text[one] for one in read), reading.places[read], table)
        for index, place in zip(path, read, strict=False):
            names[middles[index][:2]] = {"text": reading.text[place], "certainty": reading.certainties[place]}
    letters = []
    for row, strip in enumerate(strips):
        own = {column: belief for at, column, belief, _, _ in middles if at == row}
        chosen = _chosen(strip, own, [column for at, column in names if at == row])
        pairs = zip(chosen, _cut(strip, chosen, row), strict=False)
        letters += [replace(letter, **names.get((row, column), {})) for column, letter in pairs if letter]
    is_whole = sum(bool(one.text) for one in letters) == len(names)
    return letters if is_whole else [replace(one, text="") for one in letters]
