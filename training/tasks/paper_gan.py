"""StyleGAN2's training, as both published systems use it."""

from collections.abc import Callable, Sequence
from typing import Any

from keras import ops

from losses.adversarial import path_lengths, r1_penalty, softplus_critic_loss, softplus_generator_loss
from models.discriminators import MAX_LEVELS, Discriminator
from models.layers import Tensor
from plumbing.errors import OPTION, InputError
from training.task import Learner, Phase, Scalars, Setup, Step, Task

PATH_LENGTH_WEIGHT = 2.0
PATH_LENGTH_DECAY = 0.01


def lazy_learner(networks: Sequence[Any], rate: float, every: int, replicas: int) -> Learner:
    """Adam, corrected for the extra step that a penalty takes once in `every` steps."""
    share = every / (every + 1)
    return Learner(networks, rate * share, replicas, (0.0, 0.99**share))


class StyleGanTask(Task):
    """A subclass calls `start`, and says how pictures are drawn and what the discriminator sees of them."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        channels = self.settings.discriminator
        if not channels:
            raise InputError(f"a 'paper' model trains with {OPTION.preset} paper")
        if len(channels) > MAX_LEVELS or min(channels) < 1:
            raise InputError(f"{OPTION.set} discriminator takes 1 to {MAX_LEVELS} channel counts above 0")

    def start(self, setup: Setup, adversarial: Sequence[Any], height: int, width: int) -> None:
        """After `make_models`. The GAN loss and the path length move the networks in `adversarial`."""
        self.start_from(setup)
        settings, rate = self.settings, self.settings.learning_rate
        self.discriminator = Discriminator(settings.discriminator, height, width)
        self.discriminator_learner = lazy_learner(
            [self.discriminator], rate, settings.r1_every, self.replicas
        )
        self.learner = lazy_learner(adversarial, rate, settings.path_length_every, self.replicas)
        self.mean_path_length = self.state(0.0)

    def generator(self) -> Any:
        """The pen or the painter."""
        raise NotImplementedError

    def draw(self, step: Step, styles: Tensor) -> Tensor:
        """Pictures for as many of the batch's first rows as there are styles."""
        raise NotImplementedError

    def seen(self, step: Step, fake: Tensor) -> Tensor:
        """Drawn pictures as the discriminator sees them."""
        raise NotImplementedError

    def real(self, step: Step) -> Tensor:
        """Real pictures as the discriminator sees them."""
        raise NotImplementedError

    def main_phases(self, number: int) -> tuple[Phase, ...]:
        raise NotImplementedError

    def phases(self, number: int) -> tuple[Phase, ...]:
        waits = number < self.settings.head_start
        phases = [self.catch_up] if waits else list(self.main_phases(number))
        if number % self.settings.path_length_every == 0 and not waits:
            phases.append(self.even_out_paths)
        if number % self.settings.r1_every == 0 and self.settings.r1_gamma:
            phases.append(self.flatten_discriminator)
        return (*phases, self.follow)

    def styles(self, step: Step, share: float = 1.0) -> Tensor:
        """Mixed styles [count, layers, w_dim] for a share of the batch."""
        count = max(int(share * step.batch["pictures"].shape[0]), 1)
        generator = self.generator()
        return generator.latent_encoder.mixed(
            count, generator.synthesis.style_count, self.settings.mixing, step.random
        )

    def score(self, pictures: Tensor) -> Tensor:
        return self.discriminator(pictures, precision=self.precision)

    def compete(self, step: Step, adjust: Callable[[list[Tensor]], list[Tensor]] = list) -> Scalars:
        """A step of the generator, whose gradient passes through `adjust`, then one of the discriminator."""

        def generator_loss() -> tuple[Tensor, tuple[Tensor, Tensor]]:
            fake = self.seen(step, self.draw(step, self.styles(step)))
            value = softplus_generator_loss(self.score(fake))
            return value, (value, ops.stop_gradient(fake))

        gradients, (adversarial, fake) = self.learner.gradients(generator_loss)
        self.learner.apply(adjust(gradients))
        return {"adversarial": adversarial} | self._discriminate(step, fake)

    def catch_up(self, step: Step) -> Scalars:
        """A step of the discriminator alone: a fresh one's gradients would wreck a trained generator."""
        return self._discriminate(step, self.seen(step, self.draw(step, self.styles(step))))

    def _discriminate(self, step: Step, fake: Tensor) -> Scalars:
        def loss() -> tuple[Tensor, Tensor]:
            value = softplus_critic_loss(self.score(self.real(step)), self.score(fake))
            return value, value

        return {"discriminator": self.discriminator_learner.minimize(loss)}

    def even_out_paths(self, step: Step) -> Scalars:
        def loss() -> tuple[Tensor, tuple[Tensor, Tensor]]:
            lengths = path_lengths(lambda w: self.draw(step, w), self.styles(step, 0.5), step.random)
            before = self.mean_path_length.value
            mean = ops.stop_gradient(before + PATH_LENGTH_DECAY * (ops.mean(lengths) - before))
            penalty = ops.mean(ops.square(lengths - mean))
            return PATH_LENGTH_WEIGHT * self.settings.path_length_every * penalty, (penalty, mean)

        penalty, mean = self.learner.minimize(loss, of_gradients=True)
        self.mean_path_length.assign(mean)
        return {"path_length_penalty": penalty, "mean_path_length": mean}

    def flatten_discriminator(self, step: Step) -> Scalars:
        def loss() -> tuple[Tensor, Tensor]:
            penalty = r1_penalty(self.score, self.real(step))
            return self.settings.r1_gamma / 2 * self.settings.r1_every * penalty, penalty

        return {"r1_penalty": self.discriminator_learner.minimize(loss, of_gradients=True)}
