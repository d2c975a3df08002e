"""From a picture to a short code of its texture."""

from keras import ops

from config import EncoderConfig
from models.layers import Conv, Dense, Network, Tensor, unit_rms


def moments(features: Tensor) -> Tensor:
    """Each channel's mean and deviation over a picture: [batch, 2 * channels]."""
    features = ops.cast(features, "float32")
    return ops.concatenate([ops.mean(features, (1, 2)), ops.sqrt(ops.var(features, (1, 2)) + 1e-4)], -1)


class StyleEncoder(Network):
    def __init__(self, config: EncoderConfig, convs: int = 1) -> None:
        super().__init__()
        sizes = [3, *config.channels]
        self.stages = [
            [
                Conv(sizes[index], size, stride=2),
                *(Conv(size, size) for _ in range(convs - 1 if index else 0)),
            ]
            for index, size in enumerate(config.channels)
        ]
        self.hidden = Dense(2 * sum(config.channels), 2 * sizes[-1], activate=True)
        self.to_code = Dense(2 * sizes[-1], config.code)

    def features(self, pictures: Tensor, precision: str) -> list[Tensor]:
        x, outputs = ops.cast(pictures, precision), []
        for stage in self.stages:
            for conv in stage:
                x = conv(x)
            outputs.append(x)
        return outputs

    def call(self, pictures: Tensor, *, precision: str) -> Tensor:
        pooled = ops.concatenate([moments(x) for x in self.features(pictures, precision)], -1)
        return unit_rms(self.to_code(self.hidden(pooled)))
