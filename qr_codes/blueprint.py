"""What each module of a picture must be, for the painter and for finishing."""

from dataclasses import dataclass

import cv2
import numpy as np

from config import QUIET_ZONE
from qr_codes.encoding import Code

# The painter's strengths.
DARK_STRENGTH, LIGHT_STRENGTH = 0.71, 1.12  # ink spreads into the light modules
ANCHOR_STRENGTH = 0.6
QUIET_STRENGTH = 0.7
EDGE_STRENGTH = 0.8
MAX_STRENGTH = 1.5
# Timing and format modules have little or no error correction behind them.
STRUCTURE_EMPHASIS = 1.4


@dataclass(frozen=True, eq=False)
class Blueprint:
    """Arrays [side, side], one value a module, with the quiet zone."""

    signs: np.ndarray  # +1 light, -1 dark
    solid: np.ndarray  # every pixel must have the tone: anchors and the quiet zone
    quiet: np.ndarray
    timing: np.ndarray
    emphasis: np.ndarray  # scales the margins that a module needs; 0 asks nothing

    @classmethod
    def of(cls, code: Code, hidden: np.ndarray | None = None) -> Blueprint:
        """`hidden` marks the symbol's modules that a logo will cover: nothing is asked of those."""
        parts = code.layout
        shown = np.ones_like(code.modules) if hidden is None else ~hidden
        quiet = np.pad(np.zeros_like(code.modules), QUIET_ZONE, constant_values=True)
        solid = quiet | np.pad(parts.anchors, QUIET_ZONE)
        emphasis = np.pad(np.where(parts.data, 1, STRUCTURE_EMPHASIS) * shown, QUIET_ZONE, constant_values=1)
        return cls(code.signs, solid, quiet, np.pad(parts.timing, QUIET_ZONE), emphasis.astype(np.float32))

    def raster(self, boost: np.ndarray | float = 0.0) -> np.ndarray:
        """The painter's input: signed strengths, with `boost` added to those that are not solid."""
        data = (
            np.where(self.signs > 0, LIGHT_STRENGTH, DARK_STRENGTH)
            * np.maximum(self.emphasis, ANCHOR_STRENGTH)
            + boost
        )
        # Beside the paper, its white raises thresholds and bleeds into dark modules.
        quiet = self.quiet.astype(np.float32)
        data += EDGE_STRENGTH * np.where(
            self.signs > 0, *(cv2.GaussianBlur(quiet, (0, 0), reach) for reach in (3, 1))
        )
        strengths = np.where(self.solid, ANCHOR_STRENGTH, data)
        # Asked for an even tone, the painter leaves the margin blank. With made-up modules there the
        # picture runs on to the edge, and finishing lightens it.
        made_up = np.random.default_rng(0).choice([-1, 1], self.signs.shape, p=[0.4, 0.6]) * QUIET_STRENGTH
        return np.where(self.quiet, made_up, self.signs * strengths.clip(0, MAX_STRENGTH)).astype(np.float32)
