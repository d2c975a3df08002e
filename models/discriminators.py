"""StyleGAN2's discriminator, and the frozen-feature one that learns from few pictures."""

import math
from collections.abc import Sequence

from keras import ops

from models.layers import Conv, Dense, Layer, Network, Tensor, like, minibatch_deviation, smooth

FINAL_SIDE = 4
MAX_LEVELS = 7  # from 256 px to FINAL_SIDE


class ResidualBlock(Layer):
    def __init__(self, inputs: int, outputs: int, stride: tuple[int, int]) -> None:
        super().__init__()
        self.first = Conv(inputs, inputs)
        self.second = Conv(inputs, outputs, stride=stride, padding="valid")
        self.shortcut = Conv(inputs, outputs, 1, stride=stride, padding="valid", activate=False)
        self.keeps_height = stride[0] == 1

    def call(self, x: Tensor) -> Tensor:
        if self.keeps_height:  # the filter's even length costs a row, which only a stride of 2 can spare
            x = ops.pad(x, ((0, 0), (0, 1), (0, 0), (0, 0)))
        return (self.second(smooth(self.first(x), 2)) + self.shortcut(smooth(x, 1))) * math.sqrt(0.5)


class Discriminator(Network):
    """Residual blocks down to 4x4. A wide picture's last blocks shrink its width more often."""

    def __init__(self, channels: Sequence[int], height: int, width: int) -> None:
        super().__init__()
        self.from_rgb = Conv(3, channels[0], 1)
        self.blocks = []
        for index, outputs in enumerate(channels[1:]):
            flat = (
                width > height and height <= 2 * FINAL_SIDE and (height == FINAL_SIDE or width > 2 * height)
            )
            self.blocks.append(ResidualBlock(channels[index], outputs, (1 if flat else 2, 2)))
            height, width = height if flat else height // 2, width // 2
        self.last = Conv(channels[-1] + 1, channels[-1])
        self.hidden = Dense(height * width * channels[-1], channels[-1], activate=True)
        self.to_logit = Dense(channels[-1], 1)

    def call(self, pictures: Tensor, *, precision: str) -> Tensor:
        x = self.from_rgb(ops.cast(pictures, precision))
        for block in self.blocks:
            x = block(x)
        x = self.last(minibatch_deviation(x))
        return self.to_logit(ops.cast(self.hidden(ops.reshape(x, (x.shape[0], -1))), "float32"))[:, 0]


class PatchHead(Layer):
    """Scores every patch, given the style that the picture should have."""

    def __init__(self, sizes: Sequence[int], strides: Sequence[int], condition: int) -> None:
        super().__init__()
        self.convs = [
            Conv(sizes[index], sizes[index + 1], stride=stride, normalize=True)
            for index, stride in enumerate(strides)
        ]
        self.projection = Dense(condition, sizes[-1], scale=0.3)
        self.to_logit = Conv(sizes[-1], 1, 1, activate=False)

    def call(self, x: Tensor, condition: Tensor) -> Tensor:
        for conv in self.convs:
            x = conv(x)
        direction = like(self.projection(condition) / math.sqrt(x.shape[-1]), x)
        return ops.cast(self.to_logit(x)[..., 0] + ops.einsum("bhwc,bc->bhw", x, direction), "float32")


class FeatureDiscriminator(Network):
    """One small head on the pixels, and one on each stage of a frozen backbone."""

    def __init__(self, feature_channels: Sequence[int], width: int, condition: int) -> None:
        super().__init__()
        self.heads = [PatchHead((3, width // 4, width // 2, width, width), (2, 2, 2, 2), condition)]
        for channels, strides in zip(feature_channels, ((2, 2), (2, 1), (1, 1), (1, 1)), strict=False):
            self.heads.append(PatchHead((channels, width, width), strides, condition))

    def call(self, features: Sequence[Tensor], condition: Tensor) -> list[Tensor]:
        """`features` is the pixels, then the backbone's stages."""
        return [head(x, condition) for head, x in zip(self.heads, features, strict=True)]
