"""What each module of a picture must be, for the painter and for finishing."""

from dataclasses import dataclass

import numpy as np

from config import QUIET_ZONE
from qr_codes.encoding import Code
from qr_codes.layout import layout
from qr_codes.logo import Logo

# The painter's strengths.
DARK_STRENGTH, LIGHT_STRENGTH = 1.05, 1.3  # ink spreads into the light modules
ANCHOR_STRENGTH = 0.6
QUIET_STRENGTH = 0.7
MAX_STRENGTH = 1.5
# Timing and format modules have little or no error correction behind them.
STRUCTURE_EMPHASIS = 1.4


@dataclass(frozen=True, eq=False)
class Blueprint:
    """Arrays [side, side], one value a module, with the quiet zone."""

    signs: np.ndarray  # +1 light, -1 dark
    solid: np.ndarray  # every pixel must have the tone: anchors, the quiet zone and a logo's plate
    quiet: np.ndarray
    timing: np.ndarray
    emphasis: np.ndarray  # scales the margins that a module needs

    @classmethod
    def of(cls, code: Code, logo: Logo | None = None) -> "Blueprint":
        parts = layout(code.version)
        signs = code.signs
        quiet = np.pad(np.zeros_like(code.modules), QUIET_ZONE, constant_values=True)
        solid = quiet | np.pad(parts.anchors, QUIET_ZONE)
        if logo:
            plate = np.pad(logo.plate(code), QUIET_ZONE)
            signs[plate] = logo.plate_sign
            solid |= plate
        emphasis = np.where(np.pad(parts.data, QUIET_ZONE), 1, STRUCTURE_EMPHASIS).astype(np.float32)
        return cls(signs, solid, quiet, np.pad(parts.timing, QUIET_ZONE), emphasis)

    def raster(self, boost: np.ndarray | float = 0.0) -> np.ndarray:
        """The painter's input: signed strengths, with `boost` added to those that are not solid."""
        data = np.where(self.signs > 0, LIGHT_STRENGTH, DARK_STRENGTH) * self.emphasis + boost
        strengths = np.where(self.solid, ANCHOR_STRENGTH, data)
        # Asked for an even tone, the painter leaves the margin blank. With made-up modules there the
        # picture runs on to the edge, and finishing lightens it.
        made_up = np.random.default_rng(0).choice([-1, 1], self.signs.shape, p=[0.4, 0.6]) * QUIET_STRENGTH
        return np.where(self.quiet, made_up, self.signs * strengths.clip(0, MAX_STRENGTH)).astype(np.float32)
