"""Where things lie in a QR code of a given version (ISO/IEC 18004)."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from segno import consts

QUIET_ZONE = 4  # modules


@dataclass(frozen=True, eq=False)
class Layout:
    """Read-only arrays [n, n], without the quiet zone."""

    finders: np.ndarray  # with their separators
    anchors: np.ndarray  # finders, separators and alignment patterns
    timing: np.ndarray
    data: np.ndarray  # all but the anchors, the timing patterns and the format and version bits


@cache
def layout(version: int) -> Layout:
    side = 17 + 4 * version
    finders = np.zeros((side, side), bool)
    finders[:8, :8] = finders[:8, -8:] = finders[-8:, :8] = True

    anchors = finders.copy()
    centres = consts.ALIGNMENT_POS[version - 2] if version > 1 else ()
    for row in centres:
        for column in centres:
            if not finders[row, column]:
                anchors[row - 2 : row + 3, column - 2 : column + 3] = True

    timing = np.zeros_like(finders)
    timing[6, :] = timing[:, 6] = True
    timing &= ~anchors

    reserved = anchors | timing
    reserved[8, :9] = reserved[:9, 8] = reserved[8, -8:] = reserved[-8:, 8] = True
    if version >= 7:
        reserved[:6, -11:-8] = reserved[-11:-8, :6] = True

    arrays = finders, anchors, timing, ~reserved
    for array in arrays:
        array.flags.writeable = False
    return Layout(*arrays)
