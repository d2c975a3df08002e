"""How a crop's letters are spaced, and so what words they make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from inference.like.letters import Letter

SPACE = 0.24  # a gap that is this many heights wider than the usual one is a space
USUAL_GAP, USUAL_SPACE, USUAL_MARK = 0.12, 0.45, 0.6
PRIOR_STEPS = 6
SMALL_LETTER = 0.84  # in heights


@dataclass(frozen=True, eq=False)
class Spacing:
    """Lengths are in heights."""

    spaces: (
        np.ndarray
    )  # after each letter but the last: the room beyond the usual, or 0 where that is no space
    gap: float = USUAL_GAP  # between the ink of neighbours
    pitch: float = 0.0  # where every letter takes the same room
    mark: float = USUAL_MARK  # the share of that room which a full stop takes
    evenness: float = 0.0  # how much more evenly the letters' middles are spaced than their edges

    @classmethod
    def of(cls, letters: Sequence[Letter], usual_evenness: float = 0.005) -> Self:
        """A few letters say little about a pitch, so the other crops have a say too."""
        boxes, in_row = np.array([one.box for one in letters]), np.diff([one.row for one in letters]) == 0
        gaps, steps = boxes[1:, 0] - boxes[:-1, 2], np.diff(boxes[:, 0] + boxes[:, 2]) / 2
        tall = np.array([not one.is_small for one in letters])
        if not (plain := in_row & tall[1:] & tall[:-1]).any():
            return cls(np.where(~in_row | (gaps > USUAL_SPACE), USUAL_SPACE, 0))
        gap, pitch = (float(np.quantile(one[plain], 0.4)) for one in (gaps, steps))
        near = plain & (steps < 1.3 * pitch)
        evenness = float((np.abs(gaps - gap) - np.abs(steps - pitch))[near].mean())
        is_fixed = near.sum() * evenness + PRIOR_STEPS * usual_evenness > 0
        extra = steps - pitch if is_fixed else gaps - gap - 0.1 * ~plain
        spaces = np.where(in_row, extra * (extra > SPACE), USUAL_SPACE)
        marks = (steps[1:] + steps[:-1])[~tall[1:-1] & (spaces[1:] + spaces[:-1] == 0)] / pitch - 1
        mark = float(np.clip(np.median(marks), 0.1, 1)) if len(marks) else USUAL_MARK
        return cls(spaces, gap, pitch * is_fixed, mark, evenness)

    @property
    def space(self) -> float:
        """What a space adds to the gap: always enough to be seen as one."""
        own = self.pitch or self.spaces[self.spaces > 0].min(initial=9)
        return float(np.clip(own if own < 9 else USUAL_SPACE, max(0.35, 1.2 * self.gap), 1.1))

    def spelt(self, texts: Sequence[str]) -> str:
        """Join the letters' texts. A letter without one leaves a space."""
        pairs = zip(texts, [*self.spaces, 0], strict=True)
        return " ".join("".join((text or " ") + " " * bool(room) for text, room in pairs).split())


def as_shown(letters: Sequence[Letter]) -> list[Letter]:
    """Give capitals that are short, and the rest of their words, as small letters.

    Labels often ignore case.
    """
    shown, ends = list(letters), [0, *np.flatnonzero(Spacing.of(letters).spaces) + 1, len(letters)]
    for start, end in pairwise(ends):
        short = [one.text.isupper() and -one.box[1] < SMALL_LETTER for one in letters[start:end]]
        ignores_case = not any(one.text.islower() for one in letters[start:end]) and sum(short) > 0.25 * len(
            short
        )
        for place, is_short in enumerate(short, start):
            if (is_short or (ignores_case and place > start)) and len(
                small := letters[place].text.lower()
            ) == 1:
                shown[place] = replace(letters[place], text=small)
    return shown
