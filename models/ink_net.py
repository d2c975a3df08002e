"""A small U-Net that tells a photographed word's letters from their ground."""

from keras import ops

from config import InkConfig, LineConfig
from models.layers import Conv, Network, Tensor


class InkNet(Network):
    def __init__(self, config: InkConfig | LineConfig) -> None:
        super().__init__()
        sizes = [3, *config.channels]
        self.down = [
            [Conv(sizes[index], size, stride=2), Conv(size, size)]
            for index, size in enumerate(config.channels)
        ]
        self.context = Conv(sizes[-1], sizes[-1], 1)
        self.up = [
            [Conv(sizes[index + 1], 4 * sizes[index], 1), Conv(sizes[index], sizes[index])]
            for index in range(len(config.channels) - 1, 0, -1)
        ]
        self.to_logits = Conv(sizes[1], 4 * config.planes, activate=False)

    def call(self, pictures: Tensor, *, precision: str) -> Tensor:
        """Compute logits [batch, height, width], and then planes if there are several, for RGB in [-1, 1]."""
        x = pictures - ops.mean(pictures, (1, 2), keepdims=True)
        x = ops.cast(x * ops.rsqrt(ops.mean(ops.square(x), (1, 2, 3), keepdims=True) + 5e-4), precision)
        skips = []
        for shrink, conv in self.down:
            x = conv(shrink(x))
            skips.append(x)
        # A word has one polarity, so its clear letters can speak for the rest.
        x = skips.pop() + self.context(ops.mean(x, (1, 2), keepdims=True))
        for grow, conv in self.up:
            x = conv(ops.depth_to_space(grow(x), 2) + skips.pop())
        logits = ops.depth_to_space(ops.cast(self.to_logits(x), "float32"), 2)
        return logits[..., 0] if logits.shape[-1] == 1 else logits
