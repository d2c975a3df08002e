"""Fine-tuning for a given time, in rounds. Importing this loads TensorFlow."""

import math
import time
from collections.abc import Callable

import numpy as np

from adaptation.batches import WIDTHS, Batches
from adaptation.graph import with_characters
from adaptation.lessons import Lessons
from adaptation.trainer import Trainer
from models.onnx_files import Recogniser
from models.onnx_reader import OnnxReader

ROUNDS = (0, 0.15, 0.35, 0.6)  # the shares of the time at which the crops are read again
LEARNING_RATE, WARM_STEPS = 2e-4, 20


class Tuning:
    """`progress` runs from 0 to 1. A stopped run goes on from its recogniser and its progress."""

    def __init__(self, reader: OnnxReader, lessons: Lessons, progress: float = 0.0) -> None:
        self._reader, self._lessons, self.progress, self.steps = reader, lessons, progress, 0
        added = sorted(one for one in lessons.characters if not reader.can_read(one))
        characters = lessons.characters | lessons.rivals(reader)
        self._trainer = Trainer(with_characters(reader.recogniser, added), characters)

    def recogniser(self) -> Recogniser:
        return self._trainer.recogniser()

    def run(self, seconds: float, seed: int, after_step: Callable[[bool], object]) -> None:
        """Train for what is left of the progress in so many seconds.

        `after_step` hears if a round has ended.
        """
        rng, size = np.random.default_rng([seed, round(1000 * self.progress)]), self._reader.recogniser.size
        start, first = time.monotonic(), self.progress
        for end in (share for share in (*ROUNDS[1:], 1) if share > first):
            if self.progress >= end:
                continue
            reader = OnnxReader(self.recogniser(), WIDTHS[0]) if self.steps else self._reader
            length = seconds * (end - self.progress) / (1 - first)
            sources = self._lessons.round(reader, self.progress == 0, length, rng)
            known = [
                (weight, [one for one in own if self._trainer.can_learn(one.text)]) for weight, own in sources
            ]
            batches = Batches([(weight, own) for weight, own in known if weight and own], size)
            while self.progress < end:
                self.steps += 1
                pace = min(self.steps / WARM_STEPS, 0.5 + 0.5 * math.cos(math.pi * self.progress))
                self._trainer.step(*batches(rng), LEARNING_RATE * pace)
                self.progress = min(first + (1 - first) * (time.monotonic() - start) / seconds, 1)
                after_step(self.progress >= end)
