"""Codes whose padding draws a picture.

Decoders stop at the message's terminator, so the bits after it are free. Reed-Solomon is linear over GF(2),
so each free bit can set one module of its block, data or check, and all the error correction remains.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from qr_codes.encoding import Code, encode, message_bits
from qr_codes.layout import block_places, blocks
from qr_codes.reed_solomon import check_flips

MASKS = 8


def following(
    message: str,
    level: str,
    version: int,
    dark: np.ndarray,
    costs: np.ndarray,
    turns: Iterable[int] = range(4),
) -> list[tuple[float, Code]]:
    """For each mask and turn: the sum of the `costs` of the modules that differ from `dark`, and the code."""
    upright = _upright(message, level, version)
    found = []
    for turn in turns:
        modules = np.stack([np.rot90(code.modules, turn).ravel() for code in upright])
        fixed = message_bits(message, version)
        for places, (total, data) in zip(
            block_places(version, level, turn), blocks(version, level), strict=True
        ):
            order = np.argsort(-costs.take(places), None, kind="stable")
            places = places.ravel()[order]
            dependencies = _dependencies(total, data)
            free = [dependencies[bit] >> fixed for bit in order.tolist()]
            modules[:, places] = dark.take(places) ^ _misses(free, modules[:, places] ^ dark.take(places))
            fixed = max(fixed - 8 * data, 0)
        for code, own in zip(upright, modules.reshape(-1, *dark.shape), strict=True):
            found.append(
                (float(costs[own != dark].sum()), replace(code, modules=own, turns=turn, free_padding=True))
            )
    return found


@lru_cache(8)
def _upright(message: str, level: str, version: int) -> list[Code]:
    return [encode(message, level, mask, version, hold_level=True) for mask in range(MASKS)]


def _misses(dependencies: list[int], wrong: np.ndarray) -> np.ndarray:
    """[masks, modules]: which modules stay wrong, when free bits go to the modules in this order.

    A dependency has a bit for each free bit that flips its module. Every mask is solved in one elimination,
    since masks differ only in the right-hand side, which rides along in the lowest byte.
    """
    pivots: dict[int, int] = {}
    misses = []
    for dependency, sides in zip(dependencies, np.packbits(wrong, 0)[0].tolist(), strict=True):
        row = dependency << MASKS | sides
        while pivot := pivots.get(row.bit_length()):
            row ^= pivot
        if row >> MASKS:
            pivots[row.bit_length()], row = row, 0
        misses.append(row)
    return np.unpackbits(np.array([misses], np.uint8), 0).astype(bool)


@cache
def _dependencies(total: int, data: int) -> list[int]:
    """For each bit of a block, the data bits that flip it: bit i of the number stands for data bit i."""
    packed = np.packbits(check_flips(total, data), 1, bitorder="little")
    return [1 << bit for bit in range(8 * data)] + [int.from_bytes(row.tobytes(), "little") for row in packed]
