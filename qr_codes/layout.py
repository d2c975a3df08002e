"""Where things lie in a QR code of a given version (ISO/IEC 18004)."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from segno import consts

# Correction codewords that the smallest codes keep back for detecting wrong corrections.
MISDECODE_RESERVE = {(1, "L"): 3, (1, "M"): 2, (1, "Q"): 1, (1, "H"): 1, (2, "L"): 2, (3, "L"): 1}


@dataclass(frozen=True, eq=False)
class Layout:
    """Read-only arrays [n, n], without the quiet zone."""

    finders: np.ndarray  # with their separators
    anchors: np.ndarray  # finders, separators and alignment patterns
    timing: np.ndarray
    data: np.ndarray  # all but the anchors, the timing patterns and the format and version bits


@cache
def layout(version: int, turns: int = 0) -> Layout:
    """Of the symbol after that many quarter turns, anticlockwise."""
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
    return Layout(*(np.rot90(array, turns) for array in arrays))


def alignment_spacing(version: int) -> int:
    *_, before, last = consts.ALIGNMENT_POS[version - 2]
    return last - before


def middle_alignment(version: int) -> np.ndarray:
    """The alignment pattern in the very middle, if there is one."""
    offsets = np.abs(np.arange(17 + 4 * version) - (8 + 2 * version))
    return layout(version).anchors & (np.maximum.outer(offsets, offsets) <= 2)


def blocks(version: int, error_correction: str) -> list[tuple[int, int]]:
    """For each Reed-Solomon block, its codewords: in all, and of data."""
    table: Any = consts.ECC
    groups = table[version][consts.ERROR_MAPPING[error_correction]]
    return [(group.num_total, group.num_data) for group in groups for _ in range(group.num_blocks)]


def correctable(version: int, error_correction: str) -> int:
    """How many wrong codewords each block can mend."""
    total, data = blocks(version, error_correction)[0]
    return (total - data - MISDECODE_RESERVE.get((version, error_correction), 0)) // 2


def worst_block_damage(covered: np.ndarray, version: int, error_correction: str, turns: int = 0) -> float:
    """The share of its correcting power that the worst block spends if the `covered` modules are lost."""
    lost = max(
        covered.ravel()[places].any(1).sum() for places in block_places(version, error_correction, turns)
    )
    return float(lost / correctable(version, error_correction))


@cache
def block_places(version: int, error_correction: str, turns: int = 0) -> list[np.ndarray]:
    """For each block, [codewords, 8]: where its bits lie in the flattened symbol, highest bit first."""
    sizes = blocks(version, error_correction)
    # Blocks are interleaved: first their data codewords, then their correction codewords.
    owners = np.array(
        [
            block
            for lengths in ([data for _, data in sizes], [total - data for total, data in sizes])
            for position in range(max(lengths))
            for block, length in enumerate(lengths)
            if position < length
        ]
    )
    data = layout(version).data
    side = len(data)
    turned = np.rot90(np.arange(side * side).reshape(side, side), -turns)
    # Two columns at a time from the right, up and down by turns, stepping over the timing column.
    path = [
        turned[row, column]
        for pair, right in enumerate([*range(side - 1, 6, -2), 5, 3, 1])
        for row in (range(side) if pair % 2 else reversed(range(side)))
        for column in (right, right - 1)
        if data[row, column]
    ]
    codewords = np.reshape(path[: 8 * len(owners)], (-1, 8))  # the last few modules hold no codeword
    return [codewords[owners == block] for block in range(len(sizes))]
