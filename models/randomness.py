"""Stateless random numbers, so that a step depends only on its seed."""

import numpy as np
from keras import ops

from models.backend import ON_JAX, framework
from models.layers import Tensor

random = framework.random


class Randomness:
    """Draws from a seed of two integers, which the loop derives from the run, the step and the replica.

    Each `phase` of a step has draws of its own.
    """

    def __init__(self, seed: Tensor, phase: Tensor = 0) -> None:
        self.seed = seed + ops.cast(phase, seed.dtype) * ops.cast(np.array([1, 0]), seed.dtype)
        self.draws = 0

    def _next(self) -> Tensor:
        self.draws += 1
        return self.seed + ops.cast(np.array([0, self.draws]), self.seed.dtype)

    def normal(self, *shape: int) -> Tensor:
        return random.normal(self._next(), shape) if ON_JAX else random.stateless_normal(shape, self._next())

    def uniform(self, *shape: int) -> Tensor:
        return (
            random.uniform(self._next(), shape) if ON_JAX else random.stateless_uniform(shape, self._next())
        )

    def integer(self, limit: int) -> Tensor:
        return ops.cast(self.uniform() * limit, "int32")
