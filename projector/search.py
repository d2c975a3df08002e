"""Optimising a drawing until it matches a photograph. Importing this loads TensorFlow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from keras import ops, tree

from aster_ocr.likelihood import cross_entropy
from aster_ocr.reader import shipped_aster
from dataset_utils.batches.tokens import to_tokens
from lettering.crops import to_word_height
from losses.perceptual import EncoderDistance, Lpips
from models.compiled import compiled
from models.gradients import gradient_at
from models.layers import Tensor, to_bytes, to_signed
from models.loader import load
from models.model_files import StoredModel, read_model
from models.precision import best_precision
from projector.drawings import DRAWINGS, Arrays


@dataclass(frozen=True, eq=False)
class Progress:
    step: int
    steps: int
    picture: np.ndarray
    target: np.ndarray
    style: np.ndarray


def _pace(progress: float) -> float:
    """5% of warm-up, and a cosine tail over the last quarter."""
    return min(progress / 0.05, 1) * (0.5 - 0.5 * np.cos(np.pi * min((1 - progress) / 0.25, 1)))


def _single(arrays: Arrays) -> Arrays:
    return {
        name: array.astype(np.float32) if array.dtype.kind == "f" else array for name, array in arrays.items()
    }


class Projector:
    def __init__(self, stored: StoredModel | None = None, lpips: bool = False) -> None:
        stored, precision = stored or read_model(None, "words"), best_precision()
        self.drawing, self.reader = DRAWINGS[stored.config.kind](stored), shipped_aster()
        aster = load(self.reader.stored)
        distance: Callable[[Tensor, Tensor], Tensor] = (
            Lpips() if lpips else EncoderDistance(self.drawing.style_encoder, precision)
        )

        def gradients(values: Arrays, fixed: Arrays) -> Any:
            drawn = []

            def loss(values: Arrays) -> Tensor:
                picture, straying = self.drawing.draw(values, fixed)
                drawn.append(to_bytes(picture[0]))
                logits = aster(picture, fixed["tokens"], precision=precision)
                misreading = ops.mean(cross_entropy(logits, fixed["tokens"]))
                mismatch = distance(picture, to_signed(fixed["target"][None]))
                return mismatch + self.drawing.ocr_weight * misreading + straying

            return *gradient_at(loss, values), drawn[0]

        self._gradients = compiled(gradients)

    def upright(self, picture: np.ndarray, text: str) -> np.ndarray:
        """A word that runs up or down a tall crop is turned level."""
        if len(picture) < 1.2 * picture.shape[1] or len(text) < 3:
            return picture
        turned = [np.ascontiguousarray(np.rot90(picture, turns)) for turns in (1, -1)]
        if not self.reader.can_read(text):
            return turned[0]
        return turned[int(self.reader.losses(turned, [text] * 2).argmin())]

    def project(self, picture: np.ndarray, text: str, steps: int | None = None) -> Iterator[Progress]:
        """Adam, with each step's result. A text outside the reader's alphabet gets no OCR loss."""
        steps = steps or self.drawing.steps
        values, fixed = map(_single, self.drawing.start(to_word_height(self.upright(picture, text)), text))
        readable = text if self.reader.can_read(text) else ""
        fixed["tokens"] = to_tokens([readable], self.reader.config, 13 if len(readable) < 13 else 0)
        means, squares = (tree.map_structure(np.zeros_like, values) for _ in range(2))
        rng = np.random.default_rng(0)
        for step in range(1, steps + 1):
            _, gradients, drawn = self._gradients(self.drawing.jitter(values, step / steps, rng), fixed)
            yield Progress(step, steps, drawn, fixed["target"], self.drawing.style(values))
            for name, gradient in gradients.items():
                means[name] += 0.1 * (gradient - means[name])
                squares[name] += 0.001 * (gradient**2 - squares[name])
                move = means[name] / (1 - 0.9**step) / (np.sqrt(squares[name] / (1 - 0.999**step)) + 1e-8)
                values[name] = (
                    values[name] - np.float32(self.drawing.rates[name] * _pace(step / steps)) * move
                )


open_projector = lru_cache(1)(Projector)  # tracing takes longer than a search
