"""The letterforms and spacing of a crop's line, as the pen can repeat them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from inference.crops.letters import Letter, forms_of
from inference.crops.typefaces import GlyphBank

SPACE = 0.27  # a gap that is this many heights wider than the usual one is a space
NO_GLYPH = 0.9


@dataclass(frozen=True, eq=False)
class Hand:
    """Lengths are in cap heights."""

    costs: np.ndarray  # for each of the pen's typefaces, how badly it fits
    stretches: np.ndarray  # for each, how much wider the crop's letters are
    gap: float = 0.12  # between the ink of neighbours
    space: float = 0.45  # what a space adds to that
    pitch: float | None = None  # where every character takes the same room
    letters: int = 0  # that it was fitted to

    @classmethod
    def of(cls, letters: Sequence[Letter], bank: GlyphBank) -> Self:
        faces = len(bank.tables.typefaces)
        known = [one for one in letters if one.likely and one.character.isalnum()]
        if not known:
            return cls(np.zeros(faces, np.float32), np.ones(faces, np.float32))
        theirs = [bank.in_every_face(one.character) for one in known]
        widths = np.array([forms.extents[:, 2] for forms in theirs])
        own = np.array([one.box[2] - one.box[0] for one in known])
        stretches = np.exp(np.average(np.log(own[:, None] / widths), 0, own**2)).clip(0.4, 2)
        costs = [
            forms_of([one.ink], one.box[None]).costs(forms, stretches)[0]
            for one, forms in zip(known, theirs, strict=True)
        ]
        weights = [2 if one.sure else 1 for one in known]
        cost = np.average(np.minimum(costs, NO_GLYPH), 0, weights) + 0.03 * np.log(stretches) ** 2
        return cls(cost.astype(np.float32), stretches.astype(np.float32), *_spacing(letters), len(known))


def _gaps(letters: Sequence[Letter]) -> tuple[np.ndarray, float]:
    """Each gap, and the usual one."""
    gaps = np.array([after.box[0] - before.box[2] for before, after in pairwise(letters)])
    plain = [before.character.isalnum() and after.character.isalnum() for before, after in pairwise(letters)]
    among = gaps[plain] if any(plain) else np.minimum(gaps, 0.15)
    return gaps, float(np.quantile(among, 0.4)) if len(among) else 0.12


def _pitch(letters: Sequence[Letter]) -> float | None:
    """Fixed, if the letters' middles are more evenly spaced than their edges are."""
    if len(letters) < 4:
        return None
    steps = np.diff([one.box[[0, 2]].mean() for one in letters])
    pitch, (gaps, usual) = float(np.quantile(steps, 0.4)), _gaps(letters)
    near = steps < 1.4 * pitch
    return pitch if np.abs(steps - pitch)[near].mean() < np.abs(gaps - usual)[near].mean() else None


def spaces(letters: Sequence[Letter]) -> np.ndarray:
    """For each pair of neighbours, the room between them beyond the usual, or 0 where that is no space."""
    gaps, usual = _gaps(letters)
    extra = gaps - usual
    if pitch := _pitch(letters):
        extra = np.diff([one.box[[0, 2]].mean() for one in letters]) - pitch
    return np.where(extra > SPACE, extra, 0)


def _spacing(letters: Sequence[Letter]) -> tuple[float, float, float | None]:
    pitch, found = _pitch(letters), spaces(letters)
    space = found[found > 0].min() if found.any() else pitch or 0.42
    return max(_gaps(letters)[1], 0.03), float(np.clip(space, 0.35, 1)), pitch


def spelt(letters: Sequence[Letter]) -> str:
    """What the letters say, without doubtful marks."""
    kept = [one for one in letters if one.likely]
    # Frames and dirt at either end pass for characters, though seldom for the same one with both witnesses.
    for end in (0, -1):
        while kept and not kept[end].sure and (end == 0 or kept[end].character not in ".:%)"):
            kept.pop(end)
    if not kept:
        return ""
    rest = zip(kept[1:], spaces(kept), strict=True)
    return kept[0].character + "".join(" " * bool(room) + one.character for one, room in rest)
