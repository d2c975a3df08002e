"""Training the compact pen on typefaces, and the word painter on photographs."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from keras import ops

from aster_ocr.likelihood import cross_entropy
from aster_ocr.reader import AsterReader
from config import WordsConfig
from dataset_utils.batches.words import (
    RENDERED_CROPS,
    PainterBatches,
    glyph_batch,
    read_crops,
    rendered_crops,
)
from lettering.atlas import Atlas, render_atlas
from losses.appearance import glyph_loss, ink_loss, stray_loss
from models.compiled import compiled
from models.generators import WordModel
from models.ink_finder import InkFinder
from models.layers import Tensor, to_bytes, to_signed, unit_rms
from models.loader import load
from models.model_files import Card
from plumbing.errors import InputError
from plumbing.sheets import contact_sheet
from training.task import Learner, Phase, Report, Scalars, Setup, Step, Task, warm_cosine
from training.tasks.critic import Critic, painter_pace
from training.tasks.word_styles import drawn_atlas, encoded_appearances, learned_glyphs, legibilities

TYPEFACE_NOISE = 0.08
APPEARANCE_NOISE = 0.1
STRAY_WEIGHT = 2.0
FACE_TABLES = ("typefaces", "coverage", "face_legibility")


class WordsTask(Task):
    """With --init and no fonts, the pen stays as it is and draws the painter's ink."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        config, settings = setup.config.model, self.settings
        assert isinstance(config, WordsConfig) and config.painter
        self.config = config
        crops = read_crops(setup.data)
        self.trains_pen = bool(settings.fonts) or setup.start is None
        self._atlas = self._start(setup, config)
        self._reader = (
            AsterReader(Path(settings.ocr_model) if settings.ocr_model else None)
            if settings.ocr_weight
            else None
        )
        # Not one of this task's layers.
        self._aster = load(self._reader.stored).__call__ if self._reader else None
        self._batches = PainterBatches(
            self._atlas,
            crops or rendered_crops(self._atlas, RENDERED_CROPS),
            InkFinder().covers,
            self._reader.config if self._reader else None,
        )
        backbone = settings.backbone == "resnet18" or (settings.backbone == "auto" and bool(crops))
        self.critic = Critic(
            settings, 3 * backbone, config.painter.latent.z_dim, self.precision, self.replicas
        )
        model, rate, replicas = self.model, settings.learning_rate, self.replicas
        painter = model.painter.unguided_parts()
        self.learner = Learner([*painter, model.sharpness, model.style_encoder], rate, replicas)
        self.face_learner = Learner([model.face_encoder], rate, replicas, (0.9, 0.99))
        self.pen_learner = Learner(
            [model.pen, model.typefaces], settings.pen_learning_rate, replicas, (0.9, 0.99)
        )

    def _start(self, setup: Setup, config: WordsConfig) -> Atlas:
        """Make the models, and return the glyphs that ink is set from."""
        atlas = render_atlas(self.settings.fonts, config.alphabet) if self.trains_pen else None
        names = atlas.names if atlas else setup.start.typefaces if setup.start else ()
        self.make_models(lambda: WordModel(config, len(names)))
        if setup.start:
            self.start_from(setup, FACE_TABLES if names != setup.start.typefaces else ())
        atlas = atlas or drawn_atlas(self.g_clone, config.alphabet, names, self.precision)
        if not len(atlas.faces_for("Aa1")):
            raise InputError("none of the typefaces has small letters, capitals and digits")
        return atlas

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        glyphs = (
            glyph_batch(self._atlas, rng, self.settings.glyph_batch // self.replicas)
            if self.trains_pen
            else {}
        )
        return self._batches(rng, size) | glyphs

    def phases(self, number: int) -> tuple[Phase, ...]:
        reads = self._reader is not None and number % self.settings.ocr_every == 0
        phases = (self.paint_and_read if reads else self.paint, self.follow)
        return (self.draw, *phases) if self.trains_pen else phases

    def draw(self, step: Step) -> Scalars:
        batch = step.batch

        def loss() -> tuple[Tensor, Scalars]:
            typefaces = unit_rms(ops.take(self.model.typefaces, batch["glyph_faces"], axis=0))
            typefaces = typefaces + TYPEFACE_NOISE * step.random.normal(*typefaces.shape)
            logits, metrics = self.model.pen.glyphs(batch["characters"], typefaces, self.precision)
            shape = glyph_loss(logits, ops.cast(batch["squares"], "float32") / 255)
            box = ops.mean(ops.abs(metrics - batch["metrics"]))
            return shape + 2 * box, {"glyph": shape, "box": box}

        return self.pen_learner.minimize(loss, warm_cosine(step))

    def paint_and_read(self, step: Step) -> Scalars:
        tokens = step.batch["tokens"]

        def unreadability(pictures: Tensor) -> Tensor:
            assert self._aster is not None
            return ops.mean(cross_entropy(self._aster(pictures, tokens, precision=self.precision), tokens))

        return self.paint(step, [("ocr", self.settings.ocr_weight * self.settings.ocr_every, unreadability)])

    def paint(self, step: Step, extra: Any = ()) -> Scalars:
        batch, random, model = step.batch, step.random, self.model
        real, masks = to_signed(batch["photographs"]), ops.cast(batch["masks"], "float32") / 255
        size, height, width = masks.shape[:3]
        view = self.critic.viewer(real)

        def content(pictures: Tensor) -> Tensor:
            stray = stray_loss(pictures, masks, batch["colours"])
            return ink_loss(pictures, masks, batch["colours"]) + STRAY_WEIGHT * stray

        def loss() -> tuple[Tensor, Any]:
            appearance = model.appearance(to_signed(batch["references"]), batch["colours"], self.precision)
            jitter = ops.pad(
                APPEARANCE_NOISE * random.normal(size, appearance.shape[1] - 6), ((0, 0), (6, 0))
            )
            noise = random.normal(size, *model.painter.noise_shape(height, width))
            fake = model(masks, appearance + jitter, noise, precision=self.precision)
            condition = ops.stop_gradient(appearance)
            value, scalars = self.critic.push(fake, real, view, condition, content, extra)
            return value, (ops.stop_gradient(fake), condition, scalars)

        fake, condition, scalars = self.learner.minimize(loss, painter_pace(step))

        def face_loss() -> tuple[Tensor, Tensor]:
            logits = model.face_logits(fake, batch["colours"], self.precision)
            value = -ops.mean(
                ops.sum(ops.log_softmax(logits) * ops.one_hot(batch["faces"], logits.shape[1]), -1)
            )
            return value, value

        scalars["typeface"] = self.face_learner.minimize(face_loss, warm_cosine(step))
        return scalars | self.critic.learn(step, view(fake), view(real), condition, scalars["content"])

    def fitted(self) -> dict[str, np.ndarray]:
        model, atlas, tables = self.g_clone, self._atlas, {}
        if self.trains_pen:
            drawn = drawn_atlas(model, atlas.alphabet, atlas.names, self.precision)
            tables["coverage"] = learned_glyphs(drawn, atlas).astype(np.float32)
            atlas = replace(drawn, coverage=atlas.coverage)
        appearances = encoded_appearances(model, self._batches, self.precision)
        of_faces, of_appearances = (
            np.ones(len(atlas.names), np.float32),
            np.ones(len(appearances), np.float32),
        )
        if self._reader:
            of_faces, of_appearances = legibilities(model, atlas, appearances, self._reader, self.precision)
        if self.trains_pen:
            tables["face_legibility"] = of_faces
        repeated = np.arange(self.config.styles) % len(appearances)
        return tables | {
            "appearances": appearances[repeated],
            "appearance_legibility": of_appearances[repeated],
        }

    def card(self) -> Card:
        return Card(self.config, typefaces=self._atlas.names)

    def report(self) -> Report:
        """Photographs, each beside a word that the pen drew and the painter coloured after it."""
        rng, model = np.random.default_rng(0), self.g_clone
        faces = np.unique(np.linspace(0, len(self._atlas.names) - 1, 24).astype(int))
        atlas = drawn_atlas(
            model, self.config.alphabet, self._atlas.names, self.precision, faces, self._atlas.coverage
        )
        batch = self._batches.with_atlas(atlas)(rng, 48)
        appearance = model.appearance(to_signed(batch["references"]), batch["colours"], self.precision)
        noise = rng.standard_normal((48, *model.painter.noise_shape(*batch["masks"].shape[1:3])), np.float32)
        paint = compiled(lambda *inputs: to_bytes(model(*inputs, precision=self.precision)))
        painted = paint(batch["masks"] / np.float32(255), ops.convert_to_numpy(appearance), noise)
        return Report(contact_sheet(list(np.concatenate([batch["photographs"], painted], 2)), 1310))
