"""A network that enlarges a painting four times, and invents the detail that it lacks."""

from keras import ops

from config import ENLARGEMENT, ENLARGER_NOISE, EnlargerConfig
from models.layers import Conv, Network, Tensor, average_pool, upsample

BUSY = 0.05  # the activity from which most of the detail is let through


class EnlargerNet(Network):
    def __init__(self, config: EnlargerConfig) -> None:
        super().__init__()
        size = config.channels
        self.stem = Conv(3 + ENLARGER_NOISE, size)
        self.convs = [Conv(size, size) for _ in range(config.convs)]
        self.to_detail = Conv(size, 3 * ENLARGEMENT**2, activate=False, scale=0.0)

    def call(self, pictures: Tensor, noise: Tensor, *, precision: str) -> Tensor:
        """RGB in [-1, 1]. Any drift from the input's tones is taken back, so modules keep theirs."""
        x = self.stem(ops.cast(ops.concatenate([2 * pictures, 0.1 * noise], -1), precision))
        for first, second in zip(self.convs[::2], self.convs[1::2], strict=True):
            x = x + 0.5 * second(first(x))
        detail = 0.25 * ops.depth_to_space(ops.cast(self.to_detail(x), "float32"), ENLARGEMENT)
        # Only where something varies: in a flat area, the network's phases would show as a fine grid.
        large = _smoothly_larger(pictures) + detail * _smoothly_larger(ops.tanh(activity(pictures) / BUSY))
        return large + _smoothly_larger(pictures - average_pool(large, ENLARGEMENT))


def activity(pictures: Tensor) -> Tensor:
    """[batch, height, width, 1]: how much pixels differ from their neighbours around each place."""
    detail = ops.mean(ops.abs(pictures - ops.average_pool(pictures, 3, 1, "same")), -1, keepdims=True)
    return ops.average_pool(detail, 3, 1, "same")


def _smoothly_larger(pictures: Tensor) -> Tensor:
    return upsample(upsample(pictures))
