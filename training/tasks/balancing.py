"""Weighing losses by the sizes of their gradients, whatever their values."""

from collections.abc import Callable, Sequence

from keras import ops

from models.gradients import gradient_at
from models.layers import Tensor
from training.task import Scalars

Term = tuple[str, Tensor, Callable[[Tensor], Tensor]]  # a name, a weight and a loss of pictures


def balanced_at_pictures(pictures: Tensor, terms: Sequence[Term]) -> tuple[Tensor, Scalars]:
    """A loss whose gradient at `pictures` sums the terms', each as long as its weight; and their values.

    One backward pass through the generator then serves them all.
    """
    scalars, direction = {}, 0.0
    for name, weight, loss in terms:
        scalars[name], gradient = gradient_at(loss, ops.stop_gradient(pictures))
        direction = direction + weight * (gradient * ops.rsqrt(ops.sum(ops.square(gradient)) + 1e-20))
    return ops.sum(pictures * ops.stop_gradient(direction)), scalars


def balanced_at_weights(
    adversarial: Sequence[Tensor], code: Sequence[Tensor], weight: Tensor
) -> list[Tensor]:
    """QR-GAN's way: each tensor's code gradient gets `weight` times the adversarial mean size."""
    return [
        (own + weight * ops.mean(ops.abs(own)) * (other / (ops.mean(ops.abs(other)) + 1e-20))) / (1 + weight)
        for own, other in zip(adversarial, code, strict=True)
    ]
