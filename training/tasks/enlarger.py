"""Training the enlarger, on pictures and their reduced copies."""

from typing import Any

import numpy as np
from keras import ops

from config import ENLARGEMENT, ENLARGER_NOISE
from dataset_utils.batches.details import SIDE, DetailBatches
from losses.adversarial import hinge_generator_loss
from losses.appearance import feature_loss, statistics_loss
from models.enlarger import EnlargerNet, activity
from models.layers import Tensor, to_bytes, to_signed
from models.model_files import Card
from plumbing.sheets import contact_sheet
from training.task import Learner, Phase, Report, Scalars, Setup, Step, Task
from training.tasks.critic import Critic, painter_pace

EDGE = 16  # pixels left out on each side, where padding shows
ADVERSARIAL_WEIGHT = 0.015
FLAT, FLATNESS_WEIGHT = 0.01, 8.0  # errors count for more where the real picture's activity is this low


class EnlargerTask(Task):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.config: Any = setup.config.model
        self._batches = DetailBatches(setup.data, ENLARGEMENT)
        self.make_models(lambda: EnlargerNet(self.config))
        self.start_from(setup)
        stages = 0 if self.settings.backbone == "none" else 2
        self.critic = Critic(self.settings, stages, 1, self.precision, self.replicas)
        self.learner = Learner([self.model], self.settings.learning_rate, self.replicas, (0.9, 0.99))

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        return self._batches(rng, size)

    def phases(self, number: int) -> tuple[Phase, ...]:
        return self.sharpen if number < self.settings.ramp_steps else self.invent, self.follow

    def _pair(self, step: Step) -> tuple[Tensor, Tensor]:
        """Enlarged and real pictures, cut at a random offset: a fixed one would teach the backbone's grid."""
        real, small = to_signed(step.batch["large"]), to_signed(step.batch["small"])
        fake = self.model(
            small, step.random.normal(*small.shape[:3], ENLARGER_NOISE), precision=self.precision
        )
        top, left = (EDGE - ENLARGEMENT + step.random.integer(2 * ENLARGEMENT) for _ in range(2))
        size = (real.shape[0], SIDE - 2 * EDGE, SIDE - 2 * EDGE, 3)
        fake, real = (
            ops.reshape(ops.slice(one, ops.stack([0, top, left, 0]), size), size) for one in (fake, real)
        )
        return fake, real

    def sharpen(self, step: Step) -> Scalars:
        """Pixels alone, which is many times quicker."""

        def loss() -> tuple[Tensor, Scalars]:
            value = ops.mean(ops.abs(ops.subtract(*self._pair(step))))
            return value, {"pixels": value}

        return self.learner.minimize(loss, painter_pace(step))

    def invent(self, step: Step) -> Scalars:
        def loss() -> tuple[Tensor, Any]:
            fake, real = self._pair(step)
            view, condition = self.critic.viewer(real), ops.zeros((real.shape[0], 1))
            seen, references = view(fake), view(real)
            scalars = {
                "content": feature_loss(seen, references),
                "flatness": ops.mean(ops.abs(fake - real) * FLAT / (activity(real) + FLAT)),
                "statistics": statistics_loss(seen, references),
                "adversarial": hinge_generator_loss(self.critic.discriminator(seen, condition)),
            }
            value = (
                scalars["content"]
                + FLATNESS_WEIGHT * scalars["flatness"]
                + self.settings.statistics_weight * scalars["statistics"]
                + ADVERSARIAL_WEIGHT * scalars["adversarial"]
            )
            return value, (list(map(ops.stop_gradient, seen)), references, condition, scalars)

        seen, references, condition, scalars = self.learner.minimize(loss, painter_pace(step))
        return scalars | self.critic.learn(step, seen, references, condition, scalars["content"])

    def card(self) -> Card:
        return Card(self.config)

    def report(self) -> Report:
        """Each small copy, its enlargement and the real picture."""
        rng = np.random.default_rng(0)
        batch = self.batch(rng, 24)
        noise = rng.standard_normal((*batch["small"].shape[:3], ENLARGER_NOISE), np.float32)
        large = to_bytes(self.g_clone(to_signed(batch["small"]), noise, precision=self.precision))
        columns = [
            batch["small"].repeat(ENLARGEMENT, 1).repeat(ENLARGEMENT, 2),
            ops.convert_to_numpy(large),
            batch["large"],
        ]
        return Report(contact_sheet(list(np.concatenate(columns, 2)), 1560))
