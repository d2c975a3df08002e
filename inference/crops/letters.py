"""Cutting a line into letters, with ASTER's reading and the pen's glyphs as two witnesses."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from inference.crops.line import BASE_ROW, UNIT, Line, runs
from inference.crops.typefaces import Forms, GlyphBank, thumbnail

MOST_PIECES, WIDEST = 5, 1.9  # of one letter: its pieces, and its width in heights
MOST_SPANS = 1500
# What it costs to overrule the reading, to find a letter that it lacks, and to drop one that it has.
OVERRULED, UNREAD, UNSEEN = 0.28, 0.26, 0.3
NO_LETTER = 0.5  # for each piece that is left over
LIKELY, SURE, SURE_LEAD = 0.36, 0.24, 0.03

Path = tuple[float, tuple[tuple[int, int | None], ...]]


@dataclass(frozen=True, eq=False)
class Letter:
    character: str
    ink: np.ndarray  # from the strip, cut to the letter's edges
    box: np.ndarray  # left, top, right and bottom in the line's heights, from its start and its baseline
    cost: float
    sure: bool  # both witnesses name it, and no other character fits it better

    @property
    def likely(self) -> bool:
        return self.cost < LIKELY


def forms_of(inks: list[np.ndarray], boxes: np.ndarray) -> Forms:
    extents = np.stack([boxes[:, 1], boxes[:, 3], boxes[:, 2] - boxes[:, 0]], 1)
    return Forms(np.stack([thumbnail(ink) for ink in inks]), extents.astype(np.float32))


def _pieces(strip: np.ndarray) -> list[tuple[int, int]]:
    """Runs of columns, cut wherever two letters may touch."""
    mass = np.convolve(np.square(strip).sum(0), (0.25, 0.5, 0.25))[1:-1]
    pieces: list[tuple[int, int]] = []
    for start, end in runs(strip.max(0) > 0.45):
        cuts = [start, end]
        for x in sorted(range(start + 3, end - 3), key=lambda x: mass[x]):
            thin = mass[x] <= mass[x - 2 : x + 3].min() and mass[x] < 0.55 * UNIT
            if thin and min(abs(x - cut) for cut in cuts) > UNIT / 6:
                cuts.append(x)
        pieces += pairwise(sorted(cuts))
    return pieces


def cut_letters(
    strip: np.ndarray, reading: str, bank: GlyphBank, cap: float = 1.0
) -> tuple[list[Letter], float]:
    """The letters of a strip of ink, whose capitals are `cap` heights tall, and the cost of them all."""
    pieces = _pieces(strip)
    spans = [
        (first, last + 1)
        for first in range(len(pieces))
        for last in range(first, min(first + MOST_PIECES, len(pieces)))
        if last == first or pieces[last][1] - pieces[first][0] < WIDEST * UNIT * cap
    ]
    if not 0 < len(spans) <= MOST_SPANS:
        return [], np.inf
    inks, edges = [], []
    for first, end in spans:
        left, right = pieces[first][0], pieces[end - 1][1]
        rows = np.flatnonzero(strip[:, left:right].max(1) > 0.45)
        inks.append(strip[rows[0] : rows[-1] + 1, left:right])
        edges.append((left, rows[0] - BASE_ROW, right, rows[-1] + 1 - BASE_ROW))
    boxes = np.array(edges) / UNIT
    read = [one for one in reading if one in bank.usual_extents]
    usual = sum(bank.usual_extents[one][2] for one in read)
    stretch = (
        np.clip(sum(end - start for start, end in pieces) / (UNIT * cap * usual), 0.4, 1.6) if read else 1
    )
    costs = bank.character_costs(forms_of(inks, boxes / cap), stretch)
    # A label may be in capitals whatever the picture shows, and ASTER guesses at case.
    cases = np.array(
        [[bank.characters.index(one), bank.characters.index(one.swapcase())] for one in read], int
    )
    by_case = costs[:, cases.reshape(-1, 2)] + (0, 0.06)
    own = costs + [0 if one.isalnum() or one in ".,:-/()" else 0.08 for one in bank.characters]
    weights = np.clip((boxes[:, 2] - boxes[:, 0]) / (0.6 * cap * stretch), 0.6, None)
    total, steps = _cheapest_path(spans, by_case.min(2), own.min(1), weights, read)
    letters = []
    for span, place in steps:
        kind = own[span].argmin() if place is None else cases[place, by_case[span, place].argmin()]
        cost = float(costs[span, kind])
        sure = place is not None and cost < min(SURE, own[span].min() + SURE_LEAD)
        letters.append(Letter(bank.characters[kind], inks[span], boxes[span], cost, sure))
    return letters, total


def _cheapest_path(
    spans: list[tuple[int, int]],
    as_read: np.ndarray,
    as_any: np.ndarray,
    weights: np.ndarray,
    read: list[str],
) -> Path:
    """The spans that are letters, each with its place in the reading, or None where that is overruled."""
    best: dict[tuple[int, int], Path] = {(0, 0): (0.0, ())}
    doubts = [1.0 if one.isalnum() else 0.3 for one in read]  # ASTER is weak at punctuation

    def offer(state: tuple[int, int], cost: float, steps: tuple) -> None:
        if state not in best or cost < best[state][0]:
            best[state] = cost, steps

    count = spans[-1][1]
    for piece in range(count + 1):
        starting = [(span, end) for span, (first, end) in enumerate(spans) if first == piece]
        for place in range(len(read) + 1):
            cost, steps = best[piece, place]
            offer((piece + 1, place), cost + NO_LETTER, steps)
            for span, end in starting:
                free = cost + weights[span] * as_any[span]
                offer((end, place), free + UNREAD, (*steps, (span, None)))
                if place < len(read):
                    offer(
                        (end, place + 1), cost + weights[span] * as_read[span, place], (*steps, (span, place))
                    )
                    offer((end, place + 1), free + OVERRULED * doubts[place], (*steps, (span, None)))
            if place < len(read):
                offer((piece, place + 1), cost + UNSEEN * doubts[place], steps)
    return best[count, len(read)]


def cap_height(strip: np.ndarray, reading: str, bank: GlyphBank) -> float:
    """A first guess at capitals' height in a rough line's strip, from its tallest marks."""
    tops = [BASE_ROW - np.argmax(strip[:, left:right].max(1) > 0.45) for left, right in _pieces(strip)]
    usual = [-bank.usual_extents[one][0] for one in reading if one in bank.usual_extents] or [1]
    return float(
        np.clip(
            np.quantile(tops or np.array([UNIT]), 0.9) / UNIT / max(np.quantile(usual, 0.9), 0.6), 0.8, 1.7
        )
    )


def through_letters(line: Line, letters: Sequence[Letter], bank: GlyphBank, cap: float = 1.0) -> Line:
    """The simplest line that passes through the letters' feet, as high as a capital."""
    known = [one for one in letters if one.likely and one.character.isalnum()]
    if len(known) < max(len(letters) / 3, 1):
        return line
    boxes = np.array([one.box for one in known])
    usual = np.array([bank.usual_extents[one.character][:2] for one in known]).T.ravel()
    x, y = line.points(np.tile(boxes[:, [0, 2]].mean(1), 2) * line.size, boxes[:, [1, 3]].T.ravel())
    middle, reach = x.mean(), max(np.ptp(x) / 2, line.size)
    slack = max(0.04 * line.size * cap, 0.7)

    def terms(x: np.ndarray, down: np.ndarray | float) -> np.ndarray:
        """Level and height, then slope, bend and taper."""
        across = (x - middle) / reach
        return np.stack([1 + 0 * x, down + 0 * x, across, across**2, across * down], 1)

    def fitted(used: tuple[int, ...]) -> tuple[float, np.ndarray]:
        design = terms(x, usual) * used
        errors = y - np.polyval(line.base, x) - usual * cap * line.size
        for turn in range(5):
            weights = 1 / (1 + np.square(errors / slack / (1 if turn else 3)))
            values = np.linalg.solve(design.T * weights @ design + 1e-6 * np.eye(5), design.T * weights @ y)
            errors = y - design @ values
        return np.log1p(np.square(errors / slack)).sum() + np.dot(used, (0, 0, 0.7, 2.5, 2)), values

    shapes = [(1, 1, 0, 0, 0), (1, 1, 1, 0, 0), (1, 1, 1, 1, 0), (1, 1, 1, 0, 1), (1, 1, 1, 1, 1)]
    values = min(map(fitted, shapes[: len(known) if len(known) < 3 else None]), key=lambda fit: fit[0])[1]
    knots = np.array([0, 0.5, 1]) * line.width
    feet = terms(knots, 0) @ values
    heights = np.clip(terms(knots, 1) @ values - feet, 0.55 * line.size, 2 * line.size)
    return Line(np.polyfit(knots, feet, 2), np.polyfit(knots, heights, 1), line.slant, line.width)
