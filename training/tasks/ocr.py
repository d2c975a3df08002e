"""Training ASTER on rendered and photographed words."""

import numpy as np
from keras import ops

from aster_ocr.aster import Aster
from aster_ocr.likelihood import cross_entropy
from config import OcrConfig
from dataset_utils.batches.tokens import greedy_readings
from dataset_utils.batches.words import ReaderBatches, read_crops
from lettering.atlas import render_atlas
from losses.ocr import all_correct
from models.layers import Tensor, to_signed
from models.model_files import Card
from plumbing.sheets import contact_sheet
from training.task import Learner, Phase, Report, Scalars, Setup, Step, Task, warm_cosine

MAX_GRADIENT = 5.0


class OcrTask(Task):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        config, settings = setup.config.model, self.settings
        assert isinstance(config, OcrConfig)
        self.config = config
        crops = read_crops(setup.data)
        self._batches = ReaderBatches(
            render_atlas(settings.fonts, config.alphabet), crops, config, settings.real_share
        )
        self.make_models(lambda: Aster(config))
        self.start_from(setup)
        self.learner = Learner([self.model], settings.learning_rate, self.replicas, (0.9, 0.99))

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        return self._batches(rng, size)

    def phases(self, number: int) -> tuple[Phase, ...]:
        return self.read, self.follow

    def read(self, step: Step) -> Scalars:
        pictures, tokens = to_signed(step.batch["pictures"]), step.batch["tokens"]

        def loss() -> tuple[Tensor, Scalars]:
            logits = self.model(pictures, tokens, precision=self.precision, learning=True)
            value = ops.mean(cross_entropy(logits, tokens))
            return value, {"ocr": value, "accuracy": ops.mean(all_correct(logits, tokens))}

        gradients, scalars = self.learner.gradients(loss)
        length = ops.sqrt(sum(ops.sum(ops.square(gradient)) for gradient in gradients))
        self.learner.apply(
            [gradient * ops.minimum(1.0, MAX_GRADIENT / length) for gradient in gradients], warm_cosine(step)
        )
        return scalars | {"gradient": length}

    def card(self) -> Card:
        return Card(self.config)

    def report(self) -> Report:
        pictures = self.batch(np.random.default_rng(0), 48)["pictures"]
        logits = ops.convert_to_numpy(self.g_clone(to_signed(pictures), precision=self.precision))
        readings = [greedy_readings(one, self.config.alphabet)[0][0] for one in logits]
        return Report(contact_sheet(list(pictures), 1070), text=" | ".join(readings))
