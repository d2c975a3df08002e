"""The adversarial half of both compact painters."""

from collections.abc import Callable, Sequence

from keras import ops

from config import TrainingConfig
from losses.adversarial import hinge_critic_loss, hinge_generator_loss
from losses.appearance import colour_loss, statistics_loss
from models.backbone import ResNet18
from models.discriminators import FeatureDiscriminator
from models.layers import Layer, Tensor, like
from training.task import Learner, Scalars, Step
from training.tasks.balancing import Term, balanced_at_pictures

STEERING_RATE = 0.01
CONTENT_WEIGHTS = (0.01, 5.0)


def painter_pace(step: Step) -> Tensor:
    """A share of the learning rate: full for most of the run, then low, to settle fine detail."""
    return ops.minimum((step.number + 1) / 50, 1.0) * ops.clip(2.2 * (1 - step.progress), 0.1, 1.0)


class Critic(Layer):
    """Tells a painter which way to move its pixels.

    The losses are balanced at the picture. The content loss's weight is steered to hold it at its target.
    """

    def __init__(
        self, settings: TrainingConfig, stages: int, condition: int, precision: str, replicas: int
    ) -> None:
        super().__init__()
        self._backbone = ResNet18(stages) if stages else None  # frozen, so not saved
        channels = self._backbone.channels if self._backbone else []
        self.discriminator = FeatureDiscriminator(channels, settings.head_channels, condition)
        self.learner = Learner([self.discriminator], settings.learning_rate, replicas)
        self.content_weight = self.state(0.05)  # near where it settles, so that adapting starts gently
        self.settings, self.precision = settings, precision

    def viewer(self, real: Tensor) -> Callable[[Tensor], list[Tensor]]:
        """Pictures to features, standardised by the real batch's."""

        def stages(pictures: Tensor) -> list[Tensor]:
            return self._backbone(pictures, precision=self.precision) if self._backbone else []

        scales = []
        for features in stages(real):
            wide = ops.cast(features, "float32")
            mean, variance = ops.mean(wide, (0, 1, 2)), ops.var(wide, (0, 1, 2))
            scales.append(
                (like(mean, features), like(ops.rsqrt(variance + 0.3 * ops.mean(variance)), features))
            )

        def view(pictures: Tensor) -> list[Tensor]:
            standard = [(x - mean) * scale for x, (mean, scale) in zip(stages(pictures), scales, strict=True)]
            return [ops.cast(2 * pictures, self.precision), *standard]

        return view

    def push(
        self,
        fake: Tensor,
        real: Tensor,
        view: Callable[[Tensor], list[Tensor]],
        condition: Tensor,
        content: Callable[[Tensor], Tensor],
        extra: Sequence[Term] = (),
    ) -> tuple[Tensor, Scalars]:
        """A loss whose gradient at `fake` is the balanced one, and the losses behind it."""
        references = view(real)
        terms: list[Term] = [
            ("adversarial", 1.0, lambda x: hinge_generator_loss(self.discriminator(view(x), condition))),
            ("statistics", self.settings.statistics_weight, lambda x: statistics_loss(view(x), references)),
            ("colour", self.settings.colour_weight, lambda x: colour_loss(x, real)),
            ("content", self.content_weight.value, content),
            *extra,
        ]
        return balanced_at_pictures(fake, terms)

    def learn(
        self, step: Step, fake: Sequence[Tensor], real: Sequence[Tensor], condition: Tensor, content: Tensor
    ) -> Scalars:
        def loss() -> tuple[Tensor, Tensor]:
            value = hinge_critic_loss(
                self.discriminator(real, condition), self.discriminator(fake, condition)
            )
            return value, value

        value = self.learner.minimize(loss, painter_pace(step))
        excess = ops.clip(content / self.settings.content_target - 1, -1, 1)
        weight = ops.clip(self.content_weight * ops.exp(STEERING_RATE * excess), *CONTENT_WEIGHTS)
        self.content_weight.assign(weight)
        return {"discriminator": value, "content_weight": weight}
