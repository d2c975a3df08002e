"""What the loop needs from a task. The loop owns files, logs and clocks; a task owns the maths."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from config import Config
from models.gradients import weight_gradients, weights_of
from models.layers import Layer, Tensor, named_variables
from models.model_files import Card
from models.randomness import Randomness
from models.weights import get_weights, set_weights
from plumbing.errors import OPTION

Scalars = dict[str, Tensor]


@dataclass(frozen=True)
class Setup:
    config: Config
    data: tuple[Path, ...]
    precision: str
    replicas: int
    start: Card | None = None  # the model that --init names
    start_weights: dict[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """One replica's inputs for one step."""

    batch: dict[str, Tensor]
    random: Randomness
    number: Tensor  # float32
    progress: Tensor  # from 0 to 1 over the run


@dataclass(frozen=True)
class Report:
    sheet: np.ndarray
    scalars: dict[str, float] = field(default_factory=dict)
    text: str = ""
    keep_snapshot: bool = False


Phase = Callable[[Step], Scalars]


def warm_cosine(step: Step, floor: float = 0.01) -> Tensor:
    """A share of the learning rate."""
    decay = floor + (1 - floor) * 0.5 * (1 + ops.cos(np.pi * step.progress))
    return ops.minimum((step.number + 1) / 200, 1.0) * decay


class Learner(Layer):
    """An Adam optimiser and the networks that it moves."""

    def __init__(
        self, networks: Sequence[Any], rate: float, replicas: int, betas: tuple[float, float] = (0.0, 0.99)
    ) -> None:
        super().__init__()
        self._networks = lambda: networks  # hidden from Keras, which would count them as this layer's
        self._rate, self._replicas = rate, replicas
        self.optimizer = keras.optimizers.Adam(1.0, *betas, epsilon=1e-8)
        self.optimizer.build(weights_of(networks))
        self.optimizer.learning_rate = rate

    def gradients(
        self, loss: Callable[[], tuple[Tensor, Any]], of_gradients: bool = False
    ) -> tuple[list[Tensor], Any]:
        return weight_gradients(loss, self._networks(), of_gradients)

    def apply(self, gradients: Sequence[Tensor], pace: Tensor = 1.0) -> None:
        self.optimizer.learning_rate = self._rate * pace
        # Replicas' gradients are summed.
        self.optimizer.apply(
            [gradient / self._replicas for gradient in gradients], weights_of(self._networks())
        )

    def minimize(
        self, loss: Callable[[], tuple[Tensor, Any]], pace: Tensor = 1.0, of_gradients: bool = False
    ) -> Any:
        gradients, extras = self.gradients(loss, of_gradients)
        self.apply(gradients, pace)
        return extras


class Task(Layer):
    """Every variable below a task is saved in its checkpoints. `g_clone` is what gets exported."""

    model: Any
    g_clone: Any

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.settings, self.precision, self.replicas = setup.config.training, setup.precision, setup.replicas

    def make_models(self, make: Callable[[], Any]) -> None:
        """The model and its running average, from the same random start."""
        start = np.random.get_state()
        self.model = make()
        np.random.set_state(start)
        self.g_clone = make()

    def start_from(self, setup: Setup, afresh: Sequence[str] = ()) -> None:
        """Take the weights of --init, if it was given, but for those named and for a guide that it lacks."""
        if setup.start:
            fresh = get_weights(self.model)
            weights = {
                name: array for name, array in fresh.items() if ".guide." in name
            } | setup.start_weights
            for model in (self.model, self.g_clone):
                set_weights(model, weights | {name: fresh[name] for name in afresh}, OPTION.init)

    def follow(self, step: Step) -> Scalars:
        """The phase that moves `g_clone` towards the model. Running means, such as w_avg, are copied."""
        decay = ops.minimum(self.settings.ema, (step.number + 1) / (step.number + 10))
        for (_, own), (_, average) in zip(
            named_variables(self.model), named_variables(self.g_clone), strict=True
        ):
            if own.trainable:
                average.assign(own + decay * (average - own))
            elif len(own.shape) == 1:
                average.assign(own)
        return {}

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        """NumPy only: it runs in other threads or processes."""
        raise NotImplementedError

    def phases(self, number: int) -> tuple[Phase, ...]:
        """What step `number` does. Lazy phases are chosen here, in Python."""
        raise NotImplementedError

    def card(self) -> Card:
        raise NotImplementedError

    def report(self) -> Report:
        raise NotImplementedError

    def fitted(self) -> dict[str, np.ndarray]:
        """The tables that an exported `g_clone` needs besides its networks, by name."""
        return {}
