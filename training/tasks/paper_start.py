"""A start for TextBoxGAN's generator: it copies rendered words, before it meets a discriminator."""

import numpy as np
from keras import ops

from config import WordsConfig
from dataset_utils.batches.fixed_pitch import CHARACTER_WIDTH, fitting, to_characters
from dataset_utils.batches.styled_boxes import MAX_FACES, STYLE_NUMBERS, styled_box
from dataset_utils.corpus import corpus_split
from lettering.atlas import render_atlas
from losses.text_boxes import masked_by_length
from models.generators import PaperWordModel
from models.layers import Tensor
from models.model_files import Card
from models.rgb_pen import RgbPen
from plumbing.errors import OPTION, InputError
from plumbing.sheets import contact_sheet
from training.task import Learner, Phase, Report, Scalars, Setup, Step, Task, warm_cosine

STYLES = 20_000
SHOWN_WORDS = 40


class RenderedStartTask(Task):
    """The mapping network stays as it is, and the principal components of its w decide each rendering."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        config = setup.config.model
        assert isinstance(config, WordsConfig)
        self.config = config
        self._atlas = render_atlas(self.settings.fonts, config.alphabet)
        self._words = fitting(corpus_split("train"), config)
        self.make_models(lambda: PaperWordModel(config))
        self.start_from(setup)
        pen = self.model.pen
        z = np.random.default_rng(0).standard_normal((STYLES, config.pen.latent.z_dim), np.float32)
        self._w = np.asarray(pen.latent_encoder(z))
        pen.latent_encoder.w_avg.assign(self._w.mean(0))
        count = STYLE_NUMBERS + min(len(self._atlas.names), MAX_FACES)
        if count > config.pen.latent.w_dim:
            raise InputError(
                f"{OPTION.set} rendered_start needs a w of {count} numbers or more: narrow it less"
            )
        components = np.linalg.svd(self._w - self._w.mean(0), full_matrices=False)[0]
        self._styles = np.sqrt(STYLES) * components[:, :count]
        rate = self.settings.learning_rate
        self.learner = Learner([pen.synthesis, pen.word_encoder], rate, self.replicas, (0.9, 0.99))
        self._average_pen = RgbPen(self.g_clone.pen, config, self.precision)

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        """Every other text is random characters, so that digits and marks are learned too."""
        limit, alphabet = self.config.pen.max_characters, list(self.config.alphabet)
        texts = [
            "".join(rng.choice(alphabet, limit)) if row % 2 else self._words[rng.integers(len(self._words))]
            for row in range(size)
        ]
        chosen = rng.integers(STYLES, size=size)
        boxes = [
            styled_box(self._atlas, text, style, limit * CHARACTER_WIDTH)
            for text, style in zip(texts, self._styles[chosen], strict=True)
        ]
        return {
            "pictures": np.stack(boxes),
            "w": self._w[chosen],
            "characters": to_characters(texts, self.config),
            "lengths": np.array([len(text) for text in texts], np.int32),
        }

    def phases(self, number: int) -> tuple[Phase, ...]:
        return self.copy, self.follow

    def copy(self, step: Step) -> Scalars:
        pen, batch = self.model.pen, step.batch
        size, length = batch["characters"].shape

        def loss() -> tuple[Tensor, Tensor]:
            features, _ = pen.word_encoder(batch["characters"], precision=self.precision, random=step.random)
            drawn = pen.synthesis(features, batch["w"], ops.zeros((size, *pen.noise_shape(length))))
            error = ops.mean(ops.square(masked_by_length(drawn - batch["pictures"], batch["lengths"])))
            return error, error

        return {"pixels": self.learner.minimize(loss, warm_cosine(step))}

    def card(self) -> Card:
        return Card(self.config)

    def report(self) -> Report:
        words = fitting(corpus_split("validation"), self.config)[:SHOWN_WORDS]
        return Report(contact_sheet(self._average_pen.draw_unchecked(words, range(len(words))), 1310))
