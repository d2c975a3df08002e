"""Reed-Solomon as a linear map over GF(2)."""

from functools import cache

import numpy as np

FIELD_POLYNOMIAL = 0x11D


@cache
def check_flips(total: int, data: int) -> np.ndarray:
    """Return [check bits, data bits]: which check bits of a block flip with each of its data bits."""
    checks, products = total - data, _products()
    generator, root = np.array([1], np.uint8), 1
    for _ in range(checks):
        generator = np.append(generator, 0) ^ np.insert(products[root, generator], 0, 0)
        root = products[root, 2]
    remainders = [generator[1:]]  # of x to the power of `checks`, and of each higher power
    for _ in range(data - 1):
        remainders.append(np.append(remainders[-1][1:], 0) ^ products[remainders[-1][0], generator[1:]])
    by_bit = products[128 >> np.arange(8)[:, None], np.array(remainders[::-1])[:, None]]
    return np.unpackbits(by_bit.reshape(8 * data, checks), 1).T


@cache
def _products() -> np.ndarray:
    """Build the multiplication table of GF(256)."""
    table, multiples = np.zeros((256, 256), np.uint8), np.arange(256)
    for bit in range(8):
        table ^= (multiples[:, None] * (np.arange(256) >> bit & 1)).astype(np.uint8)
        multiples = multiples << 1 ^ FIELD_POLYNOMIAL * (multiples >> 7)
    return table
