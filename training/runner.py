"""Running a task's steps on TensorFlow, over every device of a strategy."""

import os
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf

from models.randomness import Randomness
from training.feed import Feed
from training.task import Phase, Scalars, Step, Task


class Runner:
    def __init__(self, strategy: Any = None) -> None:
        if strategy is None and "TF_CONFIG" in os.environ:
            strategy = tf.distribute.MultiWorkerMirroredStrategy()
        self.strategy = strategy or tf.distribute.MirroredStrategy()
        self.replicas: int = self.strategy.num_replicas_in_sync
        self.is_chief: bool = self.strategy.extended.should_checkpoint
        self.scope = self.strategy.scope
        gpus = tf.config.list_physical_devices("GPU")
        names = [tf.config.experimental.get_device_details(gpu).get("device_name", "GPU") for gpu in gpus]
        self.hardware = f"{', '.join(names) or f'{os.cpu_count()} CPU cores'}, TensorFlow"

    def steps(self, task: Task, feed: Feed, first: int, progress: Callable[[], float]) -> Iterator[Scalars]:
        """Take a step each time the caller asks for one. Its scalars are averaged over the replicas."""
        example = feed.batch(first, 0)
        keys = list(example)

        def load(number: tf.Tensor, replica: tf.Tensor) -> dict[str, tf.Tensor]:
            arrays = tf.numpy_function(
                lambda *place: list(feed.batch(*map(int, place)).values()),
                [number, replica],
                [array.dtype for array in example.values()],
                stateful=False,
            )
            return {
                key: tf.ensure_shape(array, example[key].shape)
                for key, array in zip(keys, arrays, strict=True)
            }

        def dataset(context: tf.distribute.InputContext) -> tf.data.Dataset:
            local = self.replicas // context.num_input_pipelines
            offset = local * context.input_pipeline_id
            places = tf.data.Dataset.range(first * local, 2**62)
            batches = places.map(
                tf.autograph.experimental.do_not_convert(lambda n: load(n // local, offset + n % local)),
                num_parallel_calls=task.settings.workers or 2,
            )
            return batches.prefetch(2 * local)

        @cache
        def compiled(phase: Phase) -> Any:
            def on_replica(
                batch: dict[str, tf.Tensor], number: tf.Tensor, share: tf.Tensor, place: tf.Tensor
            ) -> Scalars:
                return phase(Step(batch, Randomness(batch["seed"], place), number, share))

            def on_all(*arguments: Any) -> Scalars:
                scalars = self.strategy.run(tf.autograph.experimental.do_not_convert(on_replica), arguments)
                return {name: self.strategy.reduce("MEAN", value, None) for name, value in scalars.items()}

            return tf.function(on_all, autograph=False)

        for number, batch in enumerate(self.strategy.distribute_datasets_from_function(dataset), first):
            clock = [tf.constant(np.float32(value)) for value in (number, progress())]
            scalars: Scalars = {}
            for place, phase in enumerate(task.phases(number)):
                scalars |= compiled(phase)(batch, *clock, tf.constant(place))
            yield scalars

    def agree(self, *values: float) -> list[float]:
        """The largest of each value over all machines, so that they stop and save at the same step."""
        if len(self.strategy.extended.worker_devices) == self.replicas:
            return list(values)
        own = self.strategy.experimental_distribute_values_from_function(
            lambda _: tf.constant([values], tf.float32)
        )
        return self.strategy.gather(own, 0).numpy().max(0).tolist()

    def settle(self) -> None:
        """Make the variables current. On TensorFlow they always are."""
