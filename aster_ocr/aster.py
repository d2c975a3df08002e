"""ASTER (Shi and others, 2018): rectifier, encoder and decoders, batched and differentiable."""

from keras import ops

from aster_ocr.decoder import Decoder
from aster_ocr.encoder import Encoder
from aster_ocr.rectifier import Rectifier, resize
from config import OcrConfig
from models.layers import Network, Tensor


class Aster(Network):
    def __init__(self, config: OcrConfig) -> None:
        super().__init__()
        self.rectifier, self.encoder, self.decoder = Rectifier(config), Encoder(config), Decoder(config)
        self.input_size, self.steps = tuple(config.input_size), config.max_characters + 1

    def call(
        self, pictures: Tensor, tokens: Tensor = None, *, precision: str, learning: bool = False
    ) -> Tensor:
        """Logits [batch, direction, step, class] for RGB pictures in [-1, 1] of any one size."""
        if tuple(pictures.shape[1:3]) != self.input_size:
            pictures = resize(pictures, *self.input_size)
        # Standardised, so that dim and pale words look like any other.
        pictures = pictures - ops.mean(pictures, (1, 2), keepdims=True)
        pictures = pictures * ops.rsqrt(ops.mean(ops.square(pictures), (1, 2, 3), keepdims=True) + 2e-3)
        straight = self.rectifier(pictures, precision=precision, learning=learning)
        features = self.encoder(straight, precision=precision, learning=learning)
        return self.decoder(features, tokens, steps=self.steps)
