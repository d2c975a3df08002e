"""Training the ink finder and the line finder on rendered signs."""

import cv2
import numpy as np
from keras import ops

from config import ASCII, InkConfig, LineConfig
from dataset_utils.batches import lines
from dataset_utils.batches.ink import ink_batch
from lettering.atlas import render_atlas
from models.ink_net import InkNet
from models.layers import Tensor, to_bytes, to_signed
from models.model_files import Card
from plumbing.pictures import find_pictures, read_picture
from plumbing.sheets import contact_sheet
from training.task import Learner, Phase, Report, Scalars, Setup, Step, Task, warm_cosine

MOST_GROUNDS = 2000


class InkTask(Task):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        config = setup.config.model
        assert isinstance(config, InkConfig | LineConfig)
        self.config = config
        self._atlas = render_atlas(self.settings.fonts, ASCII if config.kind == "ink" else lines.ALPHABET)
        paths = [path for folder in setup.data for path in find_pictures(folder)][:MOST_GROUNDS]
        self._grounds = [cv2.resize(read_picture(path, 512), (256, 256)) for path in paths]
        self.make_models(lambda: InkNet(config))
        self.start_from(setup)
        self.learner = Learner([self.model], self.settings.learning_rate, self.replicas, (0.9, 0.99))

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        if self.config.kind == "line":
            return lines.line_batch(self._atlas, self._grounds, rng, size, self.config.input_size)
        return ink_batch(self._atlas, rng, size, self.config.input_size)

    def phases(self, number: int) -> tuple[Phase, ...]:
        return self.find, self.follow

    def find(self, step: Step) -> Scalars:
        masks = ops.cast(step.batch["masks"], "float32") / 255

        def loss() -> tuple[Tensor, Scalars]:
            logits = self.model(to_signed(step.batch["pictures"]), precision=self.precision)
            value = ops.mean(ops.softplus(logits) - masks * logits)
            return value, {"ink": value}

        return self.learner.minimize(loss, warm_cosine(step))

    def card(self) -> Card:
        return Card(self.config)

    def report(self) -> Report:
        """Signs, each above the ink that was found in it."""
        pictures = self.batch(np.random.default_rng(0), 64)["pictures"]
        logits = self.g_clone(to_signed(pictures), precision=self.precision)
        found = ops.convert_to_numpy(to_bytes(ops.tanh(logits / 2)))
        found = found if found.ndim == 4 else found[..., None].repeat(3, -1)
        return Report(contact_sheet(list(np.concatenate([pictures, found], 1)), 1070))
