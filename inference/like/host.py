"""A crop that is ready for new text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import cv2
import numpy as np

from inference.like.letters import Letter
from inference.like.line import ABOVE, Line
from inference.like.matte import blurred, edge_blur, stroke_width
from inference.like.spacing import Spacing
from inference.like.survey import Survey

EMBLEM, BUSY = (
    0.15,
    0.12,
)  # of the ink's contrast: how much the ground varies in a gap, and from pixel to pixel


UNIT = 32  # pixels to a height, at which a look is measured


class Run(NamedTuple):
    """A stretch of a row that letters filled, in heights. Emblems and marks stand between runs."""

    row: int
    left: float
    right: float
    letters: int


@dataclass(frozen=True, eq=False)
class Look:
    """How a crop's ink departs from a sharp mask. Lengths are in heights."""

    stroke: float
    blur: float
    weights: np.ndarray  # of `_kernels`
    grain: float

    @classmethod
    def of(cls, found: Survey) -> Self:
        share, ink, _ = cv2.split(np.hstack([line.strip(found.planes, UNIT) for line in found.lines]))
        mask = (4 * ink - 1.5).clip(0, 1)
        layers = np.stack([cv2.filter2D(mask, -1, kernel).ravel() for kernel in _kernels(UNIT)])
        square, seen = np.einsum("ap,bp->ab", layers, layers), np.einsum("ap,p->a", layers, share.ravel())
        weights = np.linalg.solve(square + 1e-3 * (square[0, 0] + 1) * np.eye(len(square), dtype="f"), seen)
        rest = np.square(share - np.einsum("a,ap->p", weights, layers).reshape(mask.shape)) * mask
        grain = float(np.sqrt(rest.sum() / (mask.sum() + 1)))
        return cls(stroke_width(mask) / UNIT, edge_blur(share) / UNIT, weights, grain)

    @property
    def traits(self) -> list[float]:
        return [
            *np.log([self.stroke + 0.01, self.blur + 0.005]),
            *self.weights[3:],
            self.weights[:3].sum(),
            self.grain,
        ]

    def plainer(self, share: float) -> Self:
        """Keep only this share of its blur, relief and grain."""
        weights = share * self.weights + (1 - share) * np.eye(len(self.weights), dtype=np.float32)[0]
        return replace(self, weights=weights, grain=share * self.grain)

    def share_of(self, mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        unit = len(mask) // 2
        grain = blurred(rng.standard_normal(mask.shape, np.float32), max(self.blur * unit, 0.6))
        mask = mask * (1 + grain * (min(self.grain, 0.25) / grain.std()))
        return cv2.filter2D(
            mask, -1, np.tensordot(self.weights, _kernels(unit), 1), borderType=cv2.BORDER_CONSTANT
        )


@cache
def _kernels(unit: int) -> np.ndarray:
    """Make three blurs and two slopes, which mix into soft edges, outlines, shadows and relief."""
    y, x = np.mgrid[-(unit // 6) : unit // 6 + 1, -(unit // 6) : unit // 6 + 1] / unit
    blurs = [np.exp(-(x * x + y * y) / (2 * deviation**2)) for deviation in (0.012, 0.035, 0.07)]
    blurs = [one / one.sum() for one in blurs]
    return np.array([*blurs, 30 * x * blurs[1], 30 * y * blurs[1]], np.float32)


@dataclass(frozen=True, eq=False)
class Host:
    ground: np.ndarray
    inked: np.ndarray
    lines: list[Line]
    runs: list[Run]
    marks: list[Letter]  # that labels leave out, and that are drawn again in their places
    spacing: Spacing
    extent: tuple[float, float]  # the top and bottom of its letters
    look: Look
    is_rigid: bool  # whether it would look wrong if stretched: for things in its ground, or a steep line

    @classmethod
    def of(
        cls,
        found: Survey,
        letters: Sequence[Letter],
        marks: list[Letter],
        spacing: Spacing,
        look: Look,
        keeps_gaps: bool,
    ) -> Self:
        """`keeps_gaps` parts runs at every wide gap, for texts that never spell one."""
        grey = cv2.cvtColor(found.ground, cv2.COLOR_RGB2GRAY).astype(np.float32)
        contrast = np.linalg.norm(found.inked.astype(np.float32) - found.ground, axis=-1).mean()

        def parts(before: Letter, after: Letter, room: float) -> bool:
            if before.row != after.row or any(before.box[0] < one.box[0] < after.box[0] for one in marks):
                return True
            if not room or keeps_gaps:
                return bool(room)
            strip = found.lines[after.row].strip(found.ground, 16)[int(16 * ABOVE) - 15 : int(16 * ABOVE) - 1]
            gap = strip[:, max(round(16 * before.box[2]), 0) : round(16 * after.box[0]) + 1]
            return bool(gap.size and np.linalg.norm(gap.std((0, 1))) > EMBLEM * contrast)

        cuts = np.flatnonzero(list(map(parts, letters, letters[1:], spacing.spaces, strict=False))) + 1
        runs = [_run(letters[start:end], spacing) for start, end in pairwise([0, *cuts, len(letters)])]
        top, bottom = np.median([one.box[1::2] for one in letters], 0).round(1).tolist()
        is_busy = np.mean(np.abs(np.diff(grey, axis=1)) > BUSY * contrast) > 0.03
        is_steep = (
            np.ptp(np.polyval(found.lines[0].base, np.linspace(0, grey.shape[1], 5))) > 0.1 * grey.shape[1]
        )
        extent, is_rigid = (min(top, -1), max(bottom, 0)), bool(is_busy or is_steep)
        return cls(found.ground, found.inked, found.lines, runs, marks, spacing, extent, look, is_rigid)

    def figures(self, omits_spaces: bool) -> tuple[float, ...]:
        """Give its text's length, its breaks in all and between rows, the first's place, and its clarity."""
        count = sum(run.letters for run in self.runs) + (
            0 if omits_spaces else int(np.count_nonzero(self.spacing.spaces))
        )
        layout = (
            count,
            len(self.runs) - 1,
            len(self.lines) - 1,
            (self.runs[0].letters + 0.5) / count,
            bool(self.marks),
        )
        return *layout, self.size, self.size / len(self.ground), self.look.blur

    @cached_property
    def weight(self) -> float:
        """Its stroke, rounded so that crops can share drawn letters."""
        return float(np.exp(np.round(8 * np.log(self.look.stroke + 0.005)) / 8))

    @property
    def length(self) -> float:
        return sum(run.right - run.left for run in self.runs)

    @property
    def size(self) -> float:
        return min(line.size for line in self.lines)


def _run(letters: Sequence[Letter], spacing: Spacing) -> Run:
    """With a fixed pitch, a narrow letter at either end still takes a whole cell."""
    cell = spacing.pitch - spacing.gap
    left, right = (max(cell - one.width, 0) / 2 * (not one.is_small) for one in (letters[0], letters[-1]))
    return Run(letters[0].row, letters[0].box[0] - left, letters[-1].box[2] + right, len(letters))
