"""ASTER's two attention decoders, left to right and right to left, run as one."""

import math

from keras import ops

from aster_ocr.encoder import PairedDense, lstm_step
from config import OcrConfig
from models.layers import Network, Tensor, normal

EMBEDDING = 64


class Decoder(Network):
    def __init__(self, config: OcrConfig) -> None:
        super().__init__()
        features, self.size, self.classes = 2 * config.lstm, config.decoder, len(config.alphabet) + 1
        attention = self.size // 2
        self.embedding = self.learned(normal(2, self.classes, EMBEDDING))
        self.to_key, self.to_query = PairedDense(features, attention), PairedDense(self.size, attention)
        self.score = self.learned(normal(2, 1, 1, attention))
        self.to_gates = PairedDense(EMBEDDING + features + self.size, 4 * self.size)
        self.to_logits = PairedDense(self.size + features, self.classes)

    def call(self, features: Tensor, tokens: Tensor = None, *, steps: int = 0) -> Tensor:
        """Logits [batch, 2, steps, classes], teacher-forced by `tokens` [batch, 2, steps], or else greedy."""
        batch, length, channels = features.shape
        keys = ops.reshape(self.to_key(ops.reshape(features, (1, -1, channels))), (2, batch, length, -1))
        query, gate, logit = self.to_query.scaled(), self.to_gates.scaled(), self.to_logits.scaled()
        score, embedding = self.score * (1 / math.sqrt(self.score.shape[-1])), self.embedding * 1.0

        def step(state: tuple[Tensor, ...], previous: Tensor) -> tuple[Tensor, Tensor]:
            output, cell, logits = state
            if tokens is None:  # the first logits are zero, which gives the end token, as in teaching
                previous = ops.top_k(logits, 1)[1][..., 0]  # LiteRT cannot convert Keras's argmax
            asked = (ops.matmul(output, query[0]) + query[1])[:, :, None]
            attention = ops.softmax(ops.sum(ops.tanh(keys + asked) * score, -1))
            glimpse = ops.einsum("dbt,btc->dbc", attention, features)
            embedded = ops.matmul(ops.one_hot(previous, self.classes), embedding)
            gates = ops.matmul(ops.concatenate([embedded, glimpse, output], -1), gate[0]) + gate[1]
            output, cell = lstm_step(gates, cell)
            state = (
                output,
                cell,
                ops.matmul(ops.concatenate([2 * output, glimpse], -1), logit[0]) + logit[1],
            )
            return state, state

        if tokens is None:
            given = ops.zeros((steps, 2, batch), "int32")
        else:
            given = ops.pad(ops.transpose(tokens, (2, 1, 0))[:-1], ((1, 0), (0, 0), (0, 0)))
        start = ops.zeros((2, batch, self.size))
        logits = ops.scan(step, (start, start, ops.zeros((2, batch, self.classes))), given)[1][2]
        return ops.transpose(logits, (2, 1, 0, 3))
