"""Writing letters into a crop."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from inference.like.host import Host
from inference.like.letters import HALO, Letter
from inference.like.line import ABOVE, Line, centres, sampled
from inference.like.matte import blurred
from inference.words.word import DrawnWord
from lettering.printing import wear

MOST_WIDENING, NARROWEST = 1.2, 0.65  # letters that would be squeezed further get smaller instead
RIGID_STRETCH, LEAST_SQUEEZE = (0.88, 1.15), 0.75
PERIOD, WORN_GAIN = 0.4, 1.1  # heights from stroke to stroke; the crop's contrast was measured after its wear
EDGE = 1.0  # pixels kept free of ink at the picture's sides


class Sort(NamedTuple):
    """A letter as it is set in one crop. Lengths are in heights."""

    letter: Letter
    width: float
    bearings: tuple[float, float] = (0.0, 0.0)  # its room on each side, beyond half of the crop's gap
    blur: float = 0.0  # that it has already


@dataclass(frozen=True)
class Touch:
    """How one picture departs from its crop."""

    length: float | None = None  # the ground's, beside what the text needs; None keeps the ground as it is
    margins: Sequence[float] = (0, 0, 0, 0)  # more on the left, top, right and bottom, in heights
    tilt: float = 0.0
    strength: float = 1.0
    blur: float = 1.0
    is_worn: bool = False


def _cells(host: Host, sorts: Sequence[Sort | None]) -> list[tuple[float, float, float]]:
    """Give each character its room before its ink, its ink's width, and its room after."""
    spacing, cells = host.spacing, []
    for sort, after in zip(sorts, [*sorts[1:], None], strict=True):
        if sort is None:
            cells.append((0.0, spacing.space, 0.0))
        elif spacing.pitch and sort.letter.parts is None:
            room = (
                max(spacing.pitch * spacing.mark, sort.width + 0.05)
                if sort.letter.is_small
                else spacing.pitch
            )
            width = min(sort.width, max(room - max(0.6 * spacing.gap, 0.04), 0.7 * room))
            cells.append(((room - width) / 2, width, (room - width) / 2))
        else:
            pairs = zip(sort.bearings, sort.letter.joins, strict=True)
            left, right = (0.0 if joins else max(spacing.gap / 2 + own, 0.015) for own, joins in pairs)
            if after and after.letter.text.islower() and sort.letter.text.islower():  # it may overhang
                right = min(right, max(spacing.gap / 2 + sort.bearings[1], -0.25))
            cells.append((left, sort.width, right))
    return cells


def length_of(host: Host, sorts: Sequence[Sort | None]) -> float:
    return sum(map(sum, _cells(host, sorts)))


def _shared(host: Host, sorts: Sequence[Sort | None]) -> list[range]:
    """Share the characters among the runs as the old ones were, and at spaces where there are any."""
    inked = [place for place, sort in enumerate(sorts) if sort]
    counts, cuts = list(accumulate(run.letters for run in host.runs)), [0]
    for count in counts[:-1]:
        wanted = count * len(inked) / counts[-1]
        later = range(cuts[-1] + 1, len(inked))
        cuts.append(
            min(
                later,
                key=lambda cut: abs(cut - wanted) + 99 * (inked[cut] - inked[cut - 1] == 1),
                default=len(inked),
            )
        )
    return [
        range(inked[start], inked[end - 1] + 1) if end > start else range(0)
        for start, end in pairwise([*cuts, len(inked)])
    ]


def _reshaped(host: Host, factor: float, touch: Touch) -> tuple[np.ndarray, np.ndarray, list[Line], float]:
    """Stretch the ground under the letters, and move its edges. Also returns how far those letters move."""
    if touch.length is None:
        return host.ground, host.inked, host.lines, 0.0
    rows, width = host.ground.shape[:2]
    ends = [edge * host.lines[run.row].size for run in host.runs for edge in (run.left, run.right)]
    left, right = max(min(ends), 0), min(max(ends), width)
    margins, more = [round(one * host.size) for one in touch.margins], (right - left) * (factor - 1)
    old = np.array([-width, left, right, 2 * width])
    new, width = old + (0, 0, more, more) + margins[0], max(round(width + more) + margins[0] + margins[2], 4)
    across, drop, shift = centres(width), margins[1] - touch.tilt * width / 2, new[1] - factor * left
    x, y = (
        np.interp(across, new, old),
        centres(rows + margins[1] + margins[3])[:, None] - (drop + touch.tilt * across),
    )
    ground, inked = (sampled(one, x, y, cv2.BORDER_REPLICATE) for one in (host.ground, host.inked))
    return ground, inked, [line.moved(factor, shift, drop, touch.tilt, width) for line in host.lines], shift


def _upright_fit(
    line: Line, rows: int, span: np.ndarray, letters: Sequence[Letter], size: float
) -> tuple[float, float]:
    """Find the size and drop that keep the ink within the picture."""
    top, bottom = min(one.box[1] for one in letters), max(one.box[3] for one in letters)
    downs = line.places(span, np.array([[EDGE], [rows - EDGE]]))[1]
    ceiling, floor = float(downs[0].max()), float(downs[1].min())
    size = max(min(size, (floor - ceiling) / (bottom - top)), 0.2)
    return size, min(max((size - 1) / 2, ceiling - size * top), floor - size * bottom)


def _sheet(
    host: Host,
    placed: Sequence[tuple[Sort, float, float]],
    columns: int,
    touch: Touch,
    rng: np.random.Generator,
) -> np.ndarray:
    """Paste letters between their edges, in columns of a level strip, as (share, ink)."""
    unit = len(placed[0][0].letter.planes) // 2
    halo, spare = round(HALO * unit), 2 * unit
    sheets = np.zeros((2, 2 * unit, columns + 2 * spare, 2), np.float32)
    for sort, left, right in placed:
        planes = sort.letter.planes
        scale = (right - left) / (planes.shape[1] - 2 * halo)
        start, width = max(round(left - halo * scale) + spare, 0), max(round(planes.shape[1] * scale), 2)
        own = sheets[int(sort.letter.period > 0), :, start : start + width]
        own += cv2.resize(
            planes, (width, 2 * unit), interpolation=cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR
        )[:, : own.shape[1]]
    (share, ink), drawn = cv2.split(sheets[0]), sheets[1, ..., 1]
    if blurs := [sort.blur for sort, _, _ in placed if not sort.letter.period]:
        missing = (touch.blur * host.look.blur) ** 2 - sum(one * one for one in blurs) / len(blurs)
        soft = blurred(share, unit * max(missing, 0) ** 0.5)
        share = soft * min(cv2.norm(share) / (cv2.norm(soft) + 1e-6), 1.4)  # contrast was measured after blur
    if len(blurs) < len(placed):
        share, ink = share + host.look.share_of(drawn, rng), ink + drawn
    return cv2.merge([share, ink])[:, spare:-spare]


def write(
    host: Host, text: str, sorts: Sequence[Sort | None], touch: Touch, rng: np.random.Generator
) -> DrawnWord:
    """`sorts` has one for each character and None for a space, or one for the whole text."""
    cells, shares = _cells(host, sorts), _shared(host, sorts)
    lengths = [sum(sum(cells[one]) for one in own) - host.spacing.gap * bool(own) for own in shares]
    needed = factor = max(sum(lengths), 0.1) / host.length * (touch.length or 1)
    if host.is_rigid:
        factor = max(min(max(needed, RIGID_STRETCH[0]), RIGID_STRETCH[1]), LEAST_SQUEEZE * needed)
    factor = factor if touch.length else 1
    ground, inked, lines, shift = _reshaped(host, factor, touch)
    planes, boxes = np.zeros((*ground.shape[:2], 2), np.float32), np.zeros((len(text), 4, 2), np.float32)
    size = min(factor / needed / NARROWEST, 1)
    for row, (old, line) in enumerate(zip(host.lines, lines, strict=True)):
        edges, scale = {}, line.size  # in pixels along the line
        for run, own, length in zip(host.runs, shares, lengths, strict=True):
            if run.row == row and own:
                left, right = (factor * old.size * edge + shift for edge in (run.left, run.right))
                scale = min((right - left) / max(length, 0.1), MOST_WIDENING * line.size * size)
                x = (left + right - scale * (length + host.spacing.gap)) / 2
                for place in own:
                    before, width, after = cells[place]
                    edges[place], x = (
                        (x + scale * before, x + scale * (before + width)),
                        x + scale * (before + width + after),
                    )
        if not (chosen := {place: sort for place in edges if (sort := sorts[place])}):
            continue
        table = np.array(list(edges.values()))
        span = np.linspace(table.min(), table.max(), 5)
        height, drop = _upright_fit(line, len(ground), span, [one.letter for one in chosen.values()], size)
        heads = line.points(span[[0, 0, -1, -1]], np.array([-1, 0.1, -1, 0.1]))[0]
        inside = span[0] + max(EDGE - heads.min(), 0), span[-1] - max(heads.max() + EDGE - line.width, 0)
        edges = dict(zip(edges, np.interp(table, span[[0, -1]], inside).tolist(), strict=True))
        unit = len(next(iter(chosen.values())).letter.planes) // 2
        placed = [(sort, *edges[place]) for place, sort in chosen.items()]
        for mark in (one for one in host.marks if one.row == row):
            middle, reach = (
                factor * old.size * (mark.box[0] + mark.box[2]) / 2 + shift,
                min(factor, 1) * old.size * mark.width / 2,
            )
            placed.append((Sort(mark, 0, blur=host.look.blur), middle - reach, middle + reach))
        zoom = unit / line.size
        sheet = _sheet(
            host,
            [(sort, zoom * left, zoom * right) for sort, left, right in placed],
            round(zoom * line.width) + 1,
            touch,
            rng,
        )
        along, down = line.grid(len(ground))
        planes += sampled(
            blurred(sheet, 0.3 * zoom * (zoom > 1.7)),
            along * zoom,
            (down + (ABOVE * height - drop)) * (unit / height),
        )
        corners = np.array([_corners(sorts[place], *edges[place]) for place in edges]).reshape(-1, 4, 2)
        rows = list(edges) if len(sorts) == len(text) else slice(None)
        boxes[rows] = np.stack(line.points(corners[..., 0], corners[..., 1] * height + drop), -1)
    for place in (place for place, one in enumerate(text) if not boxes[place].any()):
        boxes[place] = boxes[place - 1, [1, 1, 2, 2]]  # a space between runs
    share = planes[..., 0] * np.float32(touch.strength)
    if touch.is_worn:
        share *= WORN_GAIN * (1 - wear(len(share), share.shape[1], PERIOD * host.size, rng))
    picture = cv2.blendLinear(inked, ground, share, 1 - share)
    return DrawnWord(text, picture, cv2.convertScaleAbs(planes[..., 1], alpha=255), boxes)


def _corners(sort: Sort | None, left: float, right: float) -> np.ndarray | list[float]:
    if sort and (parts := sort.letter.parts) is not None:
        return parts * ((right - left) / sort.letter.width, 1) + (left, 0)
    _, top, _, bottom = sort.letter.box if sort else (0, -1, 0, 0)
    return [left, top, right, top, right, bottom, left, bottom]
