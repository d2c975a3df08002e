"""The code painter's second branch, which sees the subject that a code is to show."""

from typing import Any

from keras import ops

from config import PainterConfig
from models.layers import BOX, Conv, Dense, Network, Tensor, average_pool, like, mix_channels

Steering = tuple[Tensor, Tensor]  # a gain and an offset for each of a level's features


class Guide(Network):
    """Its outputs start at zero, so it can be added to a trained painter. Unused, it changes nothing."""

    def __init__(self, config: PainterConfig, inputs: int) -> None:
        super().__init__()
        w_dim, outputs = config.latent.w_dim, config.synthesis.outputs
        sizes = [inputs, *reversed(config.guide)]
        self.down = [
            [Conv(sizes[index], size, stride=2), Conv(size, size, w_dim=w_dim, normalize=True)]
            for index, size in enumerate(sizes[1:])
        ]
        self.to_steering = [
            Conv(size, 2 * level.channels, 1, w_dim=w_dim, activate=False, scale=0.0)
            for size, level in zip(config.guide, config.synthesis.levels, strict=True)
        ]
        self.to_output = Conv(sizes[1], 2 * outputs, w_dim=w_dim, up=BOX, activate=False, scale=0.0)
        self.to_shortcut = Dense(w_dim, inputs * outputs, scale=0.0)

    def call(self, picture: Tensor, w: Tensor, presence: Tensor = None, *, precision: str) -> list[Steering]:
        """For each level from the coarsest, and last for the output.

        `picture` and `presence` have the output's size. Where `presence` is 0, the painter is left alone.
        """
        x, features = ops.cast(picture, precision), list[Tensor]()
        for shrink, conv in self.down:
            x = shrink(x)
            x = x + conv(x, w)
            features.insert(0, x)
        levels = [ops.split(conv(x, w), 2, -1) for conv, x in zip(self.to_steering, features, strict=True)]
        gain, offset = ops.split(ops.cast(self.to_output(features[-1], w), "float32"), 2, -1)
        colours = ops.reshape(self.to_shortcut(w), (-1, picture.shape[-1], offset.shape[-1]))
        steering: list[Any] = [*map(tuple, levels), (gain, offset + mix_channels(picture, colours))]
        for place in reversed(range(len(steering) if presence is not None else 0)):
            steering[place] = tuple(part * like(presence, part) for part in steering[place])
            presence = average_pool(presence, 2)
        return steering
