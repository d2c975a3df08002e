"""Running the same steps on one device with KERAS_BACKEND=jax, for GPU machines that lack TensorFlow."""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, nullcontext
from functools import cache
from itertools import count
from typing import Any

import cv2
import jax
import keras
import numpy as np

from models.layers import named_variables
from models.randomness import Randomness
from plumbing.workers import in_order
from training.feed import Feed
from training.task import Phase, Scalars, Step, Task

_feeds: list[Feed] = []  # forked workers inherit it, which saves pickling all the training data


def _batch(number: int) -> dict[str, np.ndarray]:
    return _feeds[-1].batch(number, 0)


class JaxRunner:
    replicas = 1
    is_chief = True
    scope = nullcontext

    def __init__(self) -> None:
        self.hardware = f"{jax.devices()[0].device_kind}, JAX"
        self.variables: list[keras.Variable] = []
        self.values: list[Any] = []

    def steps(self, task: Task, feed: Feed, first: int, progress: Callable[[], float]) -> Iterator[Scalars]:
        self.variables = [variable for _, variable in named_variables(task)]
        self.values = [jax.numpy.copy(variable.value) for variable in self.variables]

        @cache
        def compiled(phase: Phase) -> Any:
            def pure(
                values: list[Any], batch: dict[str, Any], number: Any, share: Any, place: Any
            ) -> tuple[list[Any], Scalars]:
                with keras.StatelessScope(list(zip(self.variables, values, strict=True))):
                    random = Randomness(batch["seed"].astype("uint32"), place)
                    scalars = phase(Step(batch, random, number, share))
                    return [variable.value for variable in self.variables], scalars

            return jax.jit(pure, donate_argnums=0)

        _feeds.append(feed)
        cv2.setNumThreads(0)  # its threads do not survive a fork
        workers = task.settings.workers
        pool: Executor = (
            ProcessPoolExecutor(workers, multiprocessing.get_context("fork"))
            if workers
            else ThreadPoolExecutor(2)
        )
        with closing(in_order(pool, _batch, count(first), 2 * workers + 4)) as batches:
            for number, batch in enumerate(batches, first):
                inputs = jax.device_put((batch, np.float32(number), np.float32(progress())))
                scalars: Scalars = {}
                for place, phase in enumerate(task.phases(number)):
                    self.values, more = compiled(phase)(self.values, *inputs, np.int32(place))
                    scalars |= more
                yield scalars

    def agree(self, *values: float) -> list[float]:
        return list(values)

    def settle(self) -> None:
        for variable, value in zip(self.variables, self.values, strict=True):
            variable.assign(jax.numpy.copy(value))
