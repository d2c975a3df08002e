"""ASTER's encoder: a ResNet that ends one row high, and two bidirectional LSTM layers."""

import math

import numpy as np
from keras import ops

from config import OcrConfig
from models.layers import Conv, Layer, Network, Tensor, like, normal

STRIDES = ((2, 2), (2, 2), (2, 1), (2, 1), (2, 1))
NORM_DECAY = 0.95


class NormalizedConv(Layer):
    """A convolution, then batch normalisation."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: tuple[int, int] = (1, 1)) -> None:
        super().__init__()
        self.conv = Conv(inputs, outputs, size, stride=stride, activate=False)
        self.scale, self.shift = self.learned(np.zeros(outputs)), self.learned(np.zeros(outputs))
        self.mean, self.variance = self.state(np.zeros(outputs)), self.state(np.ones(outputs))

    def call(self, x: Tensor, *, learning: bool) -> Tensor:
        x = self.conv(x)
        mean, variance = self.mean.value, self.variance.value
        if learning:
            wide = ops.cast(x, "float32")
            mean = ops.mean(wide, (0, 1, 2))
            variance = ops.maximum(ops.mean(ops.square(wide), (0, 1, 2)) - ops.square(mean), 0.0)
            for running, current in ((self.mean, mean), (self.variance, variance)):
                running.assign(NORM_DECAY * running + (1 - NORM_DECAY) * ops.stop_gradient(current))
        gain = (1 + 0.1 * self.scale) * ops.rsqrt(variance + 1e-4)  # 0.1 suits the equalised learning rate
        return x * like(gain, x) + like(0.1 * self.shift - mean * gain, x)


class Unit(Layer):
    def __init__(self, inputs: int, outputs: int, stride: tuple[int, int], first: bool) -> None:
        super().__init__()
        # A strided 1x1 convolution would skip pixels, so the 3x3 one strides.
        self.first = NormalizedConv(inputs, outputs, 1)
        self.second = NormalizedConv(outputs, outputs, 3, stride)
        self.shortcut = NormalizedConv(inputs, outputs, 1) if first else None
        self.stride = tuple(stride)

    def call(self, x: Tensor, *, learning: bool) -> Tensor:
        main = self.second(ops.relu(self.first(x, learning=learning)), learning=learning)
        if self.shortcut is not None:
            x = self.shortcut(ops.average_pool(x, self.stride, self.stride), learning=learning)
        return ops.relu(main + x)


class PairedDense(Layer):
    """Two dense layers, one for each direction, on [..., 2, batch, inputs]."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.kernel = self.learned(normal(2, inputs, outputs))
        self.bias = self.learned(np.zeros((2, 1, outputs)))

    def scaled(self) -> tuple[Tensor, Tensor]:
        """Kernel and bias, for use inside a loop."""
        return self.kernel * (1 / math.sqrt(self.kernel.shape[1])), 0.1 * self.bias

    def call(self, x: Tensor) -> Tensor:
        kernel, bias = self.scaled()
        return ops.matmul(x, kernel) + bias


def lstm_step(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    """The new output and cell."""
    write, keep, show, content = ops.split(gates, 4, axis=-1)
    cell = ops.sigmoid(keep + 1.0) * cell + ops.sigmoid(write) * ops.tanh(content)
    return ops.sigmoid(show) * ops.tanh(cell), cell


class BiLstm(Layer):
    """Both directions run in one loop. Sequences are [time, batch, channels]."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.from_input, self.from_output = PairedDense(inputs, 4 * size), PairedDense(size, 4 * size)
        self.size = size

    def call(self, x: Tensor) -> Tensor:
        kernel, bias = self.from_output.scaled()
        steps, batch, channels = x.shape
        both = ops.reshape(ops.stack([x, ops.flip(x, 0)]), (2, steps * batch, channels))
        gates = ops.transpose(ops.reshape(self.from_input(both) + bias, (2, steps, batch, -1)), (1, 0, 2, 3))

        def step(state: tuple[Tensor, Tensor], given: Tensor) -> tuple[Tensor, Tensor]:
            state = lstm_step(given + ops.matmul(state[0], kernel), state[1])
            return state, state

        start = ops.zeros((2, batch, self.size))
        outputs = ops.scan(step, (start, start), gates)[1][0]
        return ops.concatenate([outputs[:, 0], ops.flip(outputs[:, 1], 0)], -1)


class Encoder(Network):
    def __init__(self, config: OcrConfig) -> None:
        super().__init__()
        inputs = config.channels[0]
        self.stem = NormalizedConv(3, inputs)
        self.units = []
        for channels, count, stride in zip(config.channels, config.units, STRIDES, strict=True):
            for index in range(count):
                self.units.append(Unit(inputs, channels, (1, 1) if index else stride, first=not index))
                inputs = channels
        self.lstms = [BiLstm(inputs, config.lstm), BiLstm(2 * config.lstm, config.lstm)]

    def call(self, pictures: Tensor, *, precision: str, learning: bool = False) -> Tensor:
        """[batch, time, channels]"""
        x = ops.relu(self.stem(ops.cast(pictures, precision), learning=learning))
        for unit in self.units:
            x = unit(x, learning=learning)
        x = self.lstms[0](ops.transpose(ops.cast(x[:, 0], "float32"), (1, 0, 2)))
        return ops.transpose(2 * (x + self.lstms[1](2 * x)), (1, 0, 2))
