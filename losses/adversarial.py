"""Adversarial losses, and StyleGAN2's two penalties."""

import math
from collections.abc import Callable, Sequence

from keras import ops

from models.gradients import gradient_at
from models.layers import Tensor
from models.randomness import Randomness


def hinge_critic_loss(real: Sequence[Tensor], fake: Sequence[Tensor]) -> Tensor:
    return sum(
        ops.mean(ops.relu(1 - on_real)) + ops.mean(ops.relu(1 + on_fake))
        for on_real, on_fake in zip(real, fake, strict=True)
    ) / len(real)


def hinge_generator_loss(fake: Sequence[Tensor]) -> Tensor:
    return -sum(ops.mean(logits) for logits in fake) / len(fake)


def softplus_critic_loss(real: Tensor, fake: Tensor) -> Tensor:
    return ops.mean(ops.softplus(-real) + ops.softplus(fake))


def softplus_generator_loss(fake: Tensor) -> Tensor:
    return ops.mean(ops.softplus(-fake))


def r1_penalty(critic: Callable[[Tensor], Tensor], real: Tensor) -> Tensor:
    """The mean squared length of the discriminator's gradient at real pictures."""
    _, gradient = gradient_at(lambda pictures: ops.sum(critic(pictures)), real)
    return ops.mean(ops.sum(ops.square(gradient), (1, 2, 3)))


def path_lengths(draw: Callable[[Tensor], Tensor], styles: Tensor, random: Randomness) -> Tensor:
    """How far each picture moves for a small step of its styles [batch, layers, w_dim]."""

    def projection(w: Tensor) -> Tensor:
        pictures = draw(w)
        return ops.sum(pictures * random.normal(*pictures.shape)) / math.sqrt(math.prod(pictures.shape[1:3]))

    _, gradient = gradient_at(projection, styles)
    return ops.sqrt(ops.mean(ops.sum(ops.square(gradient), 2), 1) + 1e-12)
