"""A crop that is ready for new text, and studying pictures to make one."""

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


@dataclass(frozen=True, eq=False)
class Crop:
    ground: np.ndarray  # RGB bytes, without the line
    line: Line
    slots: list[Span]  # where its letters stood: one, or two with an emblem between them
    room: Span  # how far up and down ink may go, in heights from the baseline
    look: Look
    hand: Hand
    busy: bool  # whether the ground holds things that would look wrong if stretched

    @classmethod
    def of(cls, found: Survey, erased: Erased, bank: GlyphBank) -> Self:
        line, size = found.line, found.line.size
        along, down = line.grid(len(found.picture))
        letters = [
            one
            for one in found.letters
            if not any(left < one.box[[0, 2]].mean() * size < right for left, right in erased.emblems)
        ]
        strong = erased.ink > 0.45
        left, right = along[strong].min() - 0.5, along[strong].max() + 0.5
        plain = [one for one in letters if one.sure or (one.likely and one.character.isalnum())]
        if len(plain) >= max(0.6 * len(letters), 2):
            left, right = plain[0].box[0] * size, plain[-1].box[2] * size
        slots = [(float(left), float(right))]
        if between := [one for one in erased.emblems if left < one[0] and one[1] < right]:
            slots = [(left, between[0][0] - 0.06 * size), (between[-1][1] + 0.06 * size, right)]
        reach = down[found.zone & (along > left) & (along < right)]
        room = min(reach.min(initial=0), -1.0), max(reach.max(initial=0), 0.0)
        look, grey = Look.of(found.picture, erased, line), erased.ground.mean(-1)
        contrast = np.linalg.norm(look.colours[strong].mean(0) - erased.ground[strong].mean(0))
        busy = np.mean(np.abs(np.diff(grey, axis=1)) > 0.1 * contrast + 3 * erased.noise) > 0.03
        return cls(erased.ground, line, slots, room, look, Hand.of(letters, bank), bool(busy))

    @property
    def length(self) -> float:
        """Of the old text, in the line's heights."""
        return sum(right - left for left, right in self.slots) / self.line.size

    def lengthened(self, factor: float) -> Self:
        """With its line longer by this factor, and its margins as they were."""
        rows, width = self.ground.shape[:2]
        left, right = np.clip((self.slots[0][0], self.slots[-1][1]), 0, width)
        more = round((right - left) * (factor - 1))
        if not more:
            return self
        old, new = np.array([(-width, left, right, 2 * width)] * 2) + [(0,) * 4, (0, 0, more, more)]
        x, y = np.interp(np.arange(width + more) + 0.5, new, old)[None], np.arange(rows)[:, None] + 0.5
        knots = np.linspace(left, right, 3)
        base, height = (
            np.polyfit(np.interp(knots, old, new), np.polyval(curve, knots), len(curve) - 1)
            for curve in (self.line.base, self.line.height)
        )
        return replace(
            self,
            ground=sampled(self.ground, x, y, cv2.BORDER_REPLICATE),
            line=Line(base, height, self.line.slant, width + more),
            slots=[(start, end) for start, end in np.interp(self.slots, old, new).tolist()],
            look=replace(self.look, colours=sampled(self.look.colours, x, y, cv2.BORDER_REPLICATE)),
        )
