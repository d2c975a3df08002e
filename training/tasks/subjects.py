"""Teaching a code painter to show a subject. Only its guide learns, so other codes stay as they are."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from keras import ops

from dataset_utils.batches.codes import CodeBatches
from dataset_utils.batches.subjects import SubjectBatches
from losses.appearance import feature_loss, hue_loss, outline_loss
from losses.scan import scan_loss
from models.chunks import in_chunks
from models.compiled import compiled
from models.generators import QrModel
from models.layers import Tensor, to_bytes, to_signed
from models.model_files import Card
from plumbing.errors import OPTION, InputError
from plumbing.sheets import contact_sheet
from training.task import Learner, Phase, Report, Scalars, Setup, Step, Task
from training.tasks.balancing import Term
from training.tasks.critic import Critic, painter_pace

HUE_SHARE = 1.8  # the pull towards the subject's colours, beside that towards the style's


class SubjectTask(Task):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        config: Any = setup.config.model
        if setup.start is None or not config.painter.guide:
            raise InputError(
                f"{OPTION.set} photographs needs {OPTION.init}, "
                f"and {OPTION.set} guide if that model has no guide"
            )
        settings, self._card = self.settings, replace(setup.start, model=config)
        self._looks = CodeBatches(setup.data, settings)
        self._subjects = SubjectBatches(Path(settings.photographs), settings.crop_modules)
        self.make_models(lambda: QrModel(config, len(self._card.looks)))
        self.start_from(setup)
        stages = 0 if settings.backbone == "none" else 3
        self.critic = Critic(settings, stages, config.painter.latent.z_dim, self.precision, self.replicas)
        self.learner = Learner(
            [self.model.painter.guide], 2 * settings.learning_rate, self.replicas, (0.5, 0.99)
        )

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        return self._looks(rng, size) | self._subjects(rng, size)

    def phases(self, number: int) -> tuple[Phase, ...]:
        return self.paint, self.follow

    def _painted(
        self, model: QrModel, style: Tensor, rasters: Tensor, noise: Tensor, subjects: Tensor
    ) -> Tensor:
        w = model.painter.latent_encoder(style)
        return model(rasters, w, noise, to_signed(subjects), precision=self.precision)

    def paint(self, step: Step) -> Scalars:
        batch, model = step.batch, self.model
        real, subjects, rasters = to_signed(batch["crops"]), to_signed(batch["subjects"]), batch["rasters"]
        view, style = self.critic.viewer(real), model.style(real, batch["palettes"], self.precision)
        content = view(subjects)[-2:]  # deep features hold shapes, and leave colour and brushwork free
        others: list[Term] = [
            ("subject", self.settings.subject_weight, lambda x: feature_loss(view(x)[-2:], content)),
            ("hue", HUE_SHARE * self.settings.colour_weight, lambda x: hue_loss(x, subjects)),
            ("scan", self.settings.scan_weight, lambda x: scan_loss(x, rasters)),
        ]

        def loss() -> tuple[Tensor, Any]:
            noise = step.random.normal(real.shape[0], *model.painter.noise_shape(*rasters.shape[1:3]))
            fake = self._painted(model, style, rasters, noise, batch["subjects"])
            value, scalars = self.critic.push(
                fake, real, view, style, lambda x: outline_loss(x, subjects), others
            )
            return value, (ops.stop_gradient(fake), scalars)

        fake, scalars = self.learner.minimize(loss, painter_pace(step))
        return scalars | self.critic.learn(step, view(fake), view(real), style, scalars["content"])

    def card(self) -> Card:
        return self._card

    def report(self) -> Report:
        """A look's swatch, a subject, and the subject in that style."""
        rng, model = np.random.default_rng(0), self.g_clone
        batch = self.batch(rng, 18)
        noise = rng.standard_normal(
            (18, *model.painter.noise_shape(*batch["rasters"].shape[1:3])), np.float32
        )

        def paint(crops: Tensor, palettes: Tensor, *inputs: Tensor) -> Tensor:
            return to_bytes(
                self._painted(model, model.style(to_signed(crops), palettes, self.precision), *inputs)
            )

        inputs = batch["crops"], batch["palettes"], batch["rasters"], noise, batch["subjects"]
        painted = in_chunks(compiled(paint), 6, *inputs)
        return Report(
            contact_sheet(list(np.concatenate([batch["crops"], batch["subjects"], painted], 2)), 1800)
        )
