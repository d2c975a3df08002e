"""Batches that depend only on the seed, the step and the replica, so a resumed run sees the same data."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Feed:
    make: Callable[[np.random.Generator, int], dict[str, np.ndarray]]
    seed: int
    size: int  # for one replica

    def batch(self, step: int, replica: int) -> dict[str, np.ndarray]:
        rng = np.random.default_rng([self.seed, step, replica])
        return {"seed": rng.integers(2**30, size=2, dtype=np.int32)} | self.make(rng, self.size)
