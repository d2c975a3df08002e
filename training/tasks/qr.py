"""Training the compact code painter, on module crops that wrap around."""

from typing import Any

import numpy as np
from keras import ops

from config import QrConfig
from dataset_utils.batches.codes import CodeBatches, random_raster
from losses.scan import scan_loss, visibility
from models.chunks import in_chunks
from models.compiled import compiled
from models.generators import QrModel
from models.layers import Dense, Tensor, to_bytes, to_signed, unit_rms
from models.model_files import Card
from models.style_encoder import moments
from plumbing.errors import OPTION, InputError
from plumbing.sheets import contact_sheet
from training.task import Learner, Phase, Report, Scalars, Setup, Step, Task
from training.tasks.critic import Critic, painter_pace

STYLE_NOISE = 0.1  # keeps the space between known styles paintable
# The balanced gradient has a length near 1 over a whole batch. A mean square needs this much to be heard.
SUMMARY_WEIGHT = 300


class QrTask(Task):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        config, settings = setup.config.model, self.settings
        assert isinstance(config, QrConfig) and config.encoder
        self.config = config
        self.looks = tuple(folder.resolve().name for folder in setup.data)
        if len(set(self.looks)) < len(self.looks):
            raise InputError(
                f"each {OPTION.data} folder names a look, and two have the same name: {', '.join(self.looks)}"
            )
        self._batches = CodeBatches(setup.data, settings)
        self.make_models(lambda: QrModel(config, len(self.looks)))
        self.start_from(setup, ["styles"])  # the painter moves on, so the old looks' styles would not fit it
        stages = 0 if settings.backbone == "none" else 4
        condition = config.painter.latent.z_dim + len(self.looks)
        self.critic = Critic(settings, stages, condition, self.precision, self.replicas)
        self.summary = Dense(
            config.encoder.code, 2 * (3 + sum(64 * 2**stage for stage in range(stages))), scale=0.1
        )
        learning = [*self.model.painter.unguided_parts(), self.model.style_encoder, self.summary]
        self.learner = Learner(learning, settings.learning_rate, self.replicas)

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        return self._batches(rng, size)

    def phases(self, number: int) -> tuple[Phase, ...]:
        return self.paint, self.follow

    def paint(self, step: Step) -> Scalars:
        batch, random, model = step.batch, step.random, self.model
        real = to_signed(batch["crops"])
        size, side = real.shape[:2]
        real = ops.where(random.uniform(size, 1, 1, 1) < 0.5, ops.flip(real, 2), real)
        rasters = batch["rasters"]
        # The picture is a torus, so rolling hides the module grid from the backbone's strides.
        down, across = random.integer(side), random.integer(side)
        view = self.critic.viewer(real)
        references = view(real)

        def loss() -> tuple[Tensor, Any]:
            style = model.style(real, batch["palettes"], self.precision)
            condition = ops.concatenate(
                [ops.stop_gradient(style), 4 * ops.one_hot(batch["looks"], len(self.looks))], -1
            )
            w = model.painter.latent_encoder(style + STYLE_NOISE * random.normal(*style.shape))
            noise = random.normal(size, *model.painter.noise_shape(*rasters.shape[1:3]))
            painted = model(rasters, w, noise, precision=self.precision)
            fake = ops.roll(painted, (down, across), (1, 2))
            value, scalars = self.critic.push(
                fake,
                real,
                view,
                condition,
                lambda x: scan_loss(ops.roll(x, (-down, -across), (1, 2)), rasters),
            )
            # Distilling the backbone's statistics gives the encoder a meaning from the first steps.
            target = ops.concatenate([moments(x) for x in references], -1)
            guess = self.summary(unit_rms(style[:, batch["palettes"].shape[1] :]))
            scalars["summary"] = ops.mean(ops.square(guess - target))
            scalars["visibility"] = visibility(painted, rasters)
            return value + SUMMARY_WEIGHT * scalars["summary"], (ops.stop_gradient(fake), condition, scalars)

        fake, condition, scalars = self.learner.minimize(loss, painter_pace(step))
        return scalars | self.critic.learn(step, view(fake), references, condition, scalars["content"])

    def _styles(self, count: int) -> np.ndarray:
        """[looks, count, z_dim], evenly through each look's swatches."""
        chosen = np.linspace(0, self.settings.swatches - 1, count).astype(int)
        encode = compiled(
            lambda swatches, palettes: self.g_clone.style(to_signed(swatches), palettes, self.precision)
        )
        looks = zip(self._batches.swatches, self._batches.palettes, strict=True)
        return np.stack(
            [in_chunks(encode, 8, swatches[chosen], palettes[chosen]) for swatches, palettes in looks]
        )

    def fitted(self) -> dict[str, np.ndarray]:
        return {"styles": self._styles(self.config.styles)}

    def card(self) -> Card:
        return Card(self.config, looks=self.looks)

    def report(self) -> Report:
        model, rng = self.g_clone, np.random.default_rng(0)
        styles = np.concatenate(self._styles(6))
        rasters = np.stack([random_raster(rng, 24) for _ in styles])[..., None]
        noise = rng.standard_normal((len(styles), *model.painter.noise_shape(24, 24)), np.float32)
        paint = compiled(
            lambda raster, style, noise: to_bytes(
                model(raster, model.painter.latent_encoder(style), noise, precision=self.precision)
            )
        )
        return Report(contact_sheet(list(in_chunks(paint, 6, rasters, styles, noise)), 2340))
