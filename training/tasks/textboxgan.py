"""Training TextBoxGAN as published."""

from pathlib import Path

import numpy as np
from keras import ops

from aster_ocr.likelihood import cross_entropy
from aster_ocr.reader import AsterReader
from config import WORD_HEIGHT, WordsConfig
from dataset_utils.batches.fixed_pitch import CHARACTER_WIDTH, TextBoxBatches, fits, fitting
from dataset_utils.batches.words import RENDERED_CROPS, read_crops, rendered_crops
from dataset_utils.corpus import corpus_split
from lettering.atlas import render_atlas
from losses.ocr import logit_error
from losses.text_boxes import masked_by_length, stretched_words
from models.generators import PaperWordModel
from models.layers import Tensor, to_signed
from models.loader import load
from models.model_files import Card
from models.pen import Pen
from models.rgb_pen import RgbPen
from plumbing.sheets import contact_sheet
from training.task import Phase, Report, Scalars, Setup, Step
from training.tasks.paper_gan import StyleGanTask, lazy_learner

VALIDATION_WORDS = 128
SHOWN_WORDS = 40


class PaperWordsTask(StyleGanTask):
    """The GAN loss moves synthesis and mapping. The OCR loss moves synthesis and the word encoder."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        config, settings = setup.config.model, self.settings
        assert isinstance(config, WordsConfig)
        self.config = config
        self._reader = (
            AsterReader(Path(settings.ocr_model) if settings.ocr_model else None)
            if settings.ocr_weight
            else None
        )
        # Not one of this task's layers.
        self._aster = load(self._reader.stored).__call__ if self._reader else None
        crops = read_crops(setup.data) or rendered_crops(
            render_atlas(settings.fonts, config.alphabet + " "),
            RENDERED_CROPS,
            lambda text: fits(text, config),
        )
        self._batches = TextBoxBatches(
            crops,
            corpus_split("train"),
            settings.corpus_share,
            config,
            self._reader.config if self._reader else None,
        )
        self._validation = fitting(corpus_split("validation"), config)[:VALIDATION_WORDS]
        self.make_models(lambda: PaperWordModel(config))
        pen, width = self.model.pen, config.pen.max_characters * CHARACTER_WIDTH
        self.start(setup, [pen.synthesis, pen.latent_encoder], WORD_HEIGHT, width)
        # Adam ignores a loss's scale, so the OCR's weight scales the learning rate.
        self.ocr_learner = lazy_learner(
            [pen.synthesis, pen.word_encoder],
            settings.learning_rate * settings.ocr_weight,
            settings.path_length_every,
            self.replicas,
        )
        self._average_pen = RgbPen(self.g_clone.pen, config, self.precision)

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        return self._batches(rng, size)

    def generator(self) -> Pen:
        return self.model.pen

    def draw(self, step: Step, styles: Tensor) -> Tensor:
        pen, characters = self.model.pen, step.batch["characters"][: styles.shape[0]]
        features, _ = pen.word_encoder(characters, precision=self.precision, random=step.random)
        noise = step.random.normal(styles.shape[0], *pen.noise_shape(characters.shape[1]))
        # Given noise too early, the pen makes its strokes from that, and is slow to use the characters.
        heard = ops.cast(step.number >= self.settings.quiet_steps, "float32")
        return pen.synthesis(features, styles, heard * noise)

    def seen(self, step: Step, fake: Tensor) -> Tensor:
        return masked_by_length(fake, step.batch["lengths"])

    def real(self, step: Step) -> Tensor:
        return masked_by_length(to_signed(step.batch["pictures"]), step.batch["picture_lengths"])

    def main_phases(self, number: int) -> tuple[Phase, ...]:
        """The OCR waits for `ramp_steps`, until there is something like text to read."""
        if self._reader is None or number < self.settings.ramp_steps:
            return (self.compete,)
        kind = self.settings.ocr_loss
        imitates = kind == "mse" or (kind == "alternate" and number % 2 == 1)
        return self.compete, self.imitate if imitates else self.spell

    def spell(self, step: Step) -> Scalars:
        return self._learn_from_reader(step, None)

    def imitate(self, step: Step) -> Scalars:
        return self._learn_from_reader(
            step, self._logits(step, self.real(step), step.batch["picture_lengths"])
        )

    def _logits(self, step: Step, boxes: Tensor, lengths: Tensor) -> Tensor:
        assert self._reader and self._aster
        words = stretched_words(boxes, lengths, *self._reader.config.input_size)
        return self._aster(words, step.batch["tokens"], precision=self.precision)

    def _learn_from_reader(self, step: Step, real_logits: Tensor | None) -> Scalars:
        batch, styles = step.batch, self.styles(step)

        def loss() -> tuple[Tensor, Scalars]:
            logits = self._logits(step, self.draw(step, styles), batch["lengths"])
            spelling = cross_entropy(logits, batch["tokens"])
            if real_logits is None:
                return ops.mean(spelling), {"ocr": ops.mean(spelling)}
            # A corpus word has no photograph to imitate.
            errors = ops.where(
                batch["from_corpus"], spelling, logit_error(logits, real_logits, batch["tokens"])
            )
            return ops.mean(errors), {"ocr": ops.mean(spelling), "ocr_mse": ops.mean(errors)}

        return self.ocr_learner.minimize(loss)

    def card(self) -> Card:
        return Card(self.config)

    def report(self) -> Report:
        words = self._validation[: None if self._reader else SHOWN_WORDS]
        pictures = self._average_pen.draw_unchecked(words, range(len(words)))
        sheet = contact_sheet(pictures[:SHOWN_WORDS], 1310)
        if self._reader is None:
            return Report(sheet)
        pairs = list(zip(words, self._reader.texts(pictures), strict=True))
        scalars = {
            "validation_ocr": float(self._reader.losses(pictures, words).mean()),
            "validation_accuracy": float(np.mean([word == read for word, read in pairs])),
        }
        return Report(
            sheet, scalars, "\n".join(f"{word:8}  read as  {read}" for word, read in pairs[:SHOWN_WORDS])
        )
