"""Batches of one size."""

from collections.abc import Callable
from typing import Any

import numpy as np


def in_chunks(function: Callable[..., Any], size: int, *arrays: np.ndarray) -> Any:
    """Apply `function`, which gives an array or a tuple of them, to full chunks only.

    A row is repeated to fill the last. Kernels are chosen by shape, so one fixed size gives a row the same
    bits whatever surrounds it.
    """
    count = len(arrays[0])
    results = [
        function(*(array.take(range(start, start + size), 0, mode="clip") for array in arrays))
        for start in range(0, count, size)
    ]
    if isinstance(results[0], tuple):
        return tuple(np.concatenate(parts)[:count] for parts in zip(*results, strict=True))
    return np.concatenate(results)[:count]
