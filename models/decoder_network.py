"""A network that imitates QR decoders."""

from keras import ops

from models.layers import Conv, Dense, Network, Tensor
from qr_codes.published import CODE_MODULES

VIEW_SIDE = 128
VIEW_MODULES = 32  # at 4 px each, the least that real decoders read
CODE_START = 5  # the view's module at which the code starts
CHANNELS = 32


class DecoderNetwork(Network):
    """From grey views [batch, VIEW_SIDE, VIEW_SIDE], two logits: each module is dark, and the code reads."""

    def __init__(self) -> None:
        super().__init__()
        self.to_cells = [Conv(1, CHANNELS // 2, 4, stride=2), Conv(CHANNELS // 2, CHANNELS, 4, stride=2)]
        self.context = [Conv(CHANNELS, CHANNELS) for _ in range(2)]
        self.to_dark = Conv(CHANNELS, 1, 1, activate=False)
        self.summary = [Conv(CHANNELS, CHANNELS, stride=2) for _ in range(3)]
        self.to_verdict = Dense(CHANNELS * (VIEW_MODULES // 8) ** 2, 1, scale=0.1)

    def call(self, views: Tensor, *, precision: str) -> tuple[Tensor, Tensor]:
        x = ops.cast(views[..., None], precision)
        for conv in (*self.to_cells, *self.context):
            x = conv(x)
        code = slice(CODE_START, CODE_START + CODE_MODULES)
        dark = ops.cast(self.to_dark(x), "float32")[:, code, code, 0]
        for conv in self.summary:
            x = conv(x)
        return dark, self.to_verdict(ops.cast(ops.reshape(x, (x.shape[0], -1)), "float32"))[:, 0]
