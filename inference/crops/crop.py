"""A crop that is ready for new text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from inference.crops.erasing import Erased, Span
from inference.crops.hand import Hand
from inference.crops.line import Line, sampled
from inference.crops.look import Look
from inference.crops.survey import Survey
from inference.crops.typefaces import GlyphBank

RIGID_STRETCH = 0.88, 1.15
LEAST_SQUEEZE = 0.75


@dataclass(frozen=True, eq=False)
class Crop:
    ground: np.ndarray  # RGB bytes, without the line
    line: Line
    slots: list[Span]  # where its letters stood: one, or two with an emblem between them
    room: Span  # how far up and down ink may go, in heights from the baseline
    look: Look
    hand: Hand
    rigid: bool  # whether it would look wrong if stretched: for things in its ground, or a steep line

    @classmethod
    def of(cls, found: Survey, erased: Erased, bank: GlyphBank) -> Self:
        line, size = found.line, found.line.size
        along, down = line.grid(len(found.picture))
        letters = erased.letters
        strong = erased.ink > 0.45
        left, right = along[strong].min() - 0.5, along[strong].max() + 0.5
        plain = [one for one in letters if one.sure or (one.likely and one.character.isalnum())]
        # With every letter accounted for, the rest was a frame or dirt.
        if len(plain) >= max(sum(map(str.isalnum, found.reading)), 2):
            left, right = plain[0].box[0] * size, plain[-1].box[2] * size
        slots = [(float(left), float(right))]
        if between := [one for one in erased.emblems if left < one[0] and one[1] < right]:
            slots = [(left, between[0][0] - 0.06 * size), (between[-1][1] + 0.06 * size, right)]
            slots = [one for one in slots if one[1] - one[0] > 0.4 * size] or [max(slots, key=np.ptp)]
        reach = down[found.zone & (along > left) & (along < right)]
        room = min(reach.min(initial=0), -1.0), max(reach.max(initial=0), 0.0)
        look, grey = Look.of(found.picture, erased, line), erased.ground.mean(-1)
        contrast = np.linalg.norm(look.colours[strong].mean(0) - erased.ground[strong].mean(0))
        busy = np.mean(np.abs(np.diff(grey, axis=1)) > 0.1 * contrast + 3 * erased.noise) > 0.03
        steep = np.ptp(np.polyval(line.base, np.linspace(left, right, 5))) > 0.1 * (right - left)
        return cls(erased.ground, line, slots, room, look, Hand.of(letters, bank), bool(busy or steep))

    @property
    def length(self) -> float:
        """Of the old text, in the line's heights."""
        return sum(right - left for left, right in self.slots) / self.line.size

    def stretch_for(self, length: float) -> float:
        """How much longer its line should be for a text of this length. The letters take up the rest."""
        needed = length / self.length
        return max(float(np.clip(needed, *RIGID_STRETCH)), LEAST_SQUEEZE * needed) if self.rigid else needed

    def reshaped(self, factor: float, margins: Sequence[int] = (0, 0, 0, 0), tilt: float = 0.0) -> Self:
        """With a line `factor` times as long, wider margins (left, top, right, bottom) and more slope."""
        rows, width = self.ground.shape[:2]
        left, right = np.clip((self.slots[0][0], self.slots[-1][1]), 0, width)
        more = round((right - left) * (factor - 1))
        old = np.array([-width, left, right, 2 * width])
        new = old + np.array([0, 0, more, more]) + margins[0]
        width = max(width + more + margins[0] + margins[2], 4)

        def lowered(x: np.ndarray) -> np.ndarray:
            return margins[1] + tilt * (x - width / 2)

        across = np.arange(width)[None] + 0.5
        x, y = (
            np.interp(across, new, old),
            np.arange(rows + margins[1] + margins[3])[:, None] + 0.5 - lowered(across),
        )
        knots = np.linspace(left, right, 3)
        moved = np.interp(knots, old, new)
        base = np.polyfit(moved, np.polyval(self.line.base, knots) + lowered(moved), 2)
        height = np.polyfit(moved, np.polyval(self.line.height, knots), 1)
        return replace(
            self,
            ground=sampled(self.ground, x, y, cv2.BORDER_REPLICATE),
            line=Line(base, height, self.line.slant + tilt, width),
            slots=[(start, end) for start, end in np.interp(self.slots, old, new).tolist()],
            look=replace(self.look, colours=sampled(self.look.colours, x, y, cv2.BORDER_REPLICATE)),
        )
