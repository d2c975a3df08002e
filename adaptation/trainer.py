"""Steps of fine-tuning on labelled pictures. Importing this loads TensorFlow."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from adaptation.graph import Graph, with_weights
from adaptation.network import OnnxNetwork
from models.layers import Tensor
from models.onnx_files import Recogniser
from models.precision import best_precision

FROZEN = 0.15  # of the convolutions: the first ones see the most pixels, and have the least to learn
WEIGHT_DECAY, MOST_GRADIENT = 0.01, 1.0


class Trainer:
    """It trains the classes of `characters`, and leaves the head's other classes as they are."""

    def __init__(self, recogniser: Recogniser, characters: set[str]) -> None:
        classes = [place for place, one in enumerate(recogniser.characters) if not place or one in characters]
        self._tokens = {recogniser.characters[one]: token for token, one in enumerate(classes)}
        self._recogniser, self._precision = recogniser, best_precision()
        self.network = OnnxNetwork(Graph(recogniser), classes, FROZEN)
        self._optimizer = keras.optimizers.AdamW(1.0, WEIGHT_DECAY, global_clipnorm=MOST_GRADIENT)
        self._optimizer.build(self.network.trainable_variables)
        # One graph for each size of batch, and one for the optimiser, which would be slow to trace again.
        self._gradients: Callable[..., Any] = tf.function(self._gradients_of, autograph=False)
        self._apply = tf.function(self._applied, autograph=False, jit_compile=True)

    def can_learn(self, text: str) -> bool:
        return all(character in self._tokens for character in text)

    def _gradients_of(self, pictures: Tensor, tokens: Tensor) -> tuple[Tensor, list[Tensor]]:
        weights = [variable.value for variable in self.network.trainable_variables]
        with tf.GradientTape() as tape:
            logits = self.network(pictures, precision=self._precision)
            # This kernel is far quicker than tf.nn.ctc_loss, and takes the blank to be the last class.
            frames = tf.fill(pictures.shape[:1], logits.shape[1])
            labels = tf.RaggedTensor.from_tensor(tokens - 1, padding=-1).to_sparse()
            losses = tf.compat.v1.nn.ctc_loss(
                labels,
                tf.roll(logits, -1, -1),
                frames,
                ignore_longer_outputs_than_inputs=True,
                time_major=False,
            )
            loss = tf.reduce_mean(losses)
        return loss, tape.gradient(loss, weights, unconnected_gradients="zero")

    def _applied(self, gradients: list[Tensor], rate: Tensor) -> None:
        self._optimizer.learning_rate = rate
        finite = [tf.where(tf.math.is_finite(one), one, 0.0) for one in gradients]
        self._optimizer.apply(finite, self.network.trainable_variables)

    def step(self, pictures: np.ndarray, texts: Sequence[str], rate: float) -> float:
        """Learn from prepared pictures, and return their mean loss."""
        tokens = np.zeros((len(texts), pictures.shape[2] // 4), np.int32)
        for row, text in zip(tokens, texts, strict=True):
            row[: len(text)] = [self._tokens[character] for character in text[: len(row)]]
        loss, gradients = self._gradients(tf.constant(pictures), tf.constant(tokens))
        self._apply(gradients, tf.constant(rate, "float32"))
        return float(loss)

    def recogniser(self) -> Recogniser:
        return with_weights(self._recogniser, self.network.named_weights())
