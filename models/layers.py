"""StyleGAN2's layers. Weights stay in float32; each layer computes in its input's precision."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import keras
import numpy as np
from keras import ops

from models.backend import ON_JAX, outside_tracing

Tensor = Any
ACTIVATION_GAIN = math.sqrt(2)
SMOOTH = (1, 3, 3, 1)
BOX = (0, 1, 1, 0)
TRANSPOSED_CHANNELS = 128  # from here up, folding an up-sampling convolution costs more than it saves


class _Explicit:
    """Makes its weights in the constructor, so that no slow building pass is needed."""

    add_weight: Any

    def __init__(self) -> None:
        super().__init__(dtype="float32", autocast=False)  # type: ignore[call-arg]
        self.built = True

    def learned(self, value: Any) -> keras.Variable:
        return self._weight(value, trainable=True)

    def state(self, value: Any) -> keras.Variable:
        """A value that steps assign to. Replicas average their updates, so they never drift apart."""
        return self._weight(value, trainable=False, aggregation="mean")

    def _weight(self, value: Any, **options: Any) -> keras.Variable:
        array = np.asarray(value, np.float32)
        return self.add_weight(shape=array.shape, initializer=lambda *_, **__: array, **options)


class Layer(_Explicit, keras.layers.Layer):
    pass


class Network(_Explicit, keras.Model):
    pass


def named_parts(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """`value` and everything public below it, named by attribute path."""
    yield name, value
    children: Any = ()
    if isinstance(value, keras.optimizers.Optimizer):
        children = enumerate(value.variables)
    elif isinstance(value, list | tuple):
        children = enumerate(value)
    elif isinstance(value, _Explicit):
        children = sorted((key, child) for key, child in vars(value).items() if not key.startswith("_"))
    for key, child in children:
        yield from named_parts(child, f"{name}.{key}" if name else str(key))


def named_variables(network: Any) -> list[tuple[str, keras.Variable]]:
    """These names are the file format."""
    return [(name, part) for name, part in named_parts(network) if isinstance(part, keras.Variable)]


def normal(*shape: int) -> np.ndarray:
    """Initial weights. Training seeds NumPy's global generator."""
    return np.random.default_rng(np.random.randint(2**31)).standard_normal(shape, np.float32)


def like(value: Tensor, x: Tensor) -> Tensor:
    return ops.cast(value, x.dtype)


def to_signed(pictures: Tensor) -> Tensor:
    return ops.cast(pictures, "float32") * (1 / 127.5) - 1


def to_bytes(pictures: Tensor) -> Tensor:
    return ops.cast(ops.clip(pictures * 127.5 + 128, 0, 255), "uint8")


def unit_rms(x: Tensor, axis: int | tuple[int, ...] = -1) -> Tensor:
    return x * ops.rsqrt(ops.mean(ops.square(x), axis, keepdims=True) + 1e-8)


def average_pool(x: Tensor, size: int) -> Tensor:
    return ops.average_pool(x, size, size)


def mix_channels(pictures: Tensor, matrices: Tensor) -> Tensor:
    """Each picture's pixels times its own matrix. On a CPU this beats broadcasting over three channels."""
    batch, height, width, channels = ops.shape(pictures)
    mixed = ops.matmul(ops.reshape(pictures, (batch, height * width, channels)), matrices)
    return ops.reshape(mixed, (batch, height, width, matrices.shape[-1]))


def wrap_pad(x: Tensor) -> Tensor:
    x = ops.concatenate([x[:, -1:], x, x[:, :1]], 1)
    return ops.concatenate([x[:, :, -1:], x, x[:, :, :1]], 2)


def _phase_filters(taps: tuple[int, ...]) -> np.ndarray:
    """[phase, input offset, kernel tap] for a stride-2 transposed 3-tap convolution, then `taps`."""
    smoothing = 2 * np.array(taps, np.float32) / sum(taps)
    filters = np.zeros((2, 3, 3), np.float32)
    for phase, offset, tap in np.ndindex(filters.shape):
        index = phase + 4 - 2 * offset - tap
        if 0 <= index < 4:
            filters[phase, offset, tap] = smoothing[index]
    return filters


def upsampling_kernel(kernel: Tensor, taps: tuple[int, ...]) -> Tensor:
    """Fold StyleGAN2's transposed convolution and filter into one 3x3 convolution before depth-to-space.

    A CPU runs that at full speed, and it has second derivatives, which resizing ops lack.
    """
    return _folded(kernel, _phase_filters(taps))


def _folded(kernel: Tensor, filters: np.ndarray) -> Tensor:
    size, (inputs, outputs) = filters.shape[1], kernel.shape[2:]
    mixing = np.einsum("pya,qxb->yxpqab", filters, filters).reshape(-1, 9)
    phases = ops.reshape(ops.matmul(mixing, ops.reshape(kernel, (9, -1))), (size**2, 4, inputs, outputs))
    return ops.reshape(ops.transpose(phases, (0, 2, 1, 3)), (size, size, inputs, 4 * outputs))


def corner_kernel(kernel: Tensor) -> Tensor:
    """BOX up-sampling as a 2x2 convolution, which gives the four pixels around each corner of the input's."""
    filters = _phase_filters(BOX)
    return _folded(kernel, np.stack([filters[1, 1:], filters[0, :2]]))


def _upsampled_by_corners(x: Tensor, kernel: Tensor, taps: tuple[int, ...], wrap: bool) -> Tensor:
    """SMOOTH is BOX and then [1, 2, 1]. That is under half the work, but its gradients are slow."""
    padded = wrap_pad(x) if wrap else ops.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)))
    x = ops.depth_to_space(ops.conv(padded, kernel), 2)
    if taps == BOX:
        return x[:, 1:-1, 1:-1]
    rest = np.outer((1, 2, 1), (1, 2, 1)).astype(np.float32) / 16
    return ops.depthwise_conv(x, like(np.tile(rest[..., None, None], (1, 1, x.shape[-1], 1)), x))


def upsample(x: Tensor) -> Tensor:
    """Twice the size, filtered with [1, 3, 3, 1]."""
    channels = x.shape[-1]
    identity = np.zeros((3, 3, channels, channels), np.float32)
    identity[1, 1] = np.eye(channels)
    kernel = like(upsampling_kernel(identity, SMOOTH), x)
    return ops.depth_to_space(ops.conv(x, kernel, padding="same"), 2)


def smooth(x: Tensor, padding: int) -> Tensor:
    """Filter with [1, 3, 3, 1]. Its gradient is the same filter: a CPU's own depthwise gradients are slow."""
    if ON_JAX:  # XLA fuses sums of slices, and has no fast depthwise convolution of this size
        x = ops.pad(x, ((0, 0), (padding, padding), (padding, padding), (0, 0)))
        x = (x[:, :-3] + x[:, 3:]) * 0.125 + (x[:, 1:-2] + x[:, 2:-1]) * 0.375
        return (x[:, :, :-3] + x[:, :, 3:]) * 0.125 + (x[:, :, 1:-2] + x[:, :, 2:-1]) * 0.375
    taps = np.outer(SMOOTH, SMOOTH).astype(np.float32) / sum(SMOOTH) ** 2
    kernel = np.tile(taps[..., None, None], (1, 1, x.shape[-1], 1))

    @ops.custom_gradient
    def filtered(x: Tensor) -> tuple[Tensor, Callable[..., Tensor]]:
        def backward(*arguments: Tensor, upstream: Tensor = None) -> Tensor:
            return smooth(arguments[0] if upstream is None else upstream, len(SMOOTH) - 1 - padding)

        padded = ops.pad(x, ((0, 0), (padding, padding), (padding, padding), (0, 0)))
        return ops.depthwise_conv(padded, like(kernel, x)), backward

    return filtered(x)


def minibatch_deviation(x: Tensor, group: int = 4) -> Tensor:
    """Append each group's mean standard deviation as a channel."""
    batch, height, width, channels = x.shape
    group = math.gcd(group, batch)
    grouped = ops.reshape(ops.cast(x, "float32"), (group, batch // group, height * width * channels))
    deviation = ops.mean(ops.sqrt(ops.var(grouped, 0) + 1e-8), -1)
    feature = ops.tile(ops.reshape(deviation, (-1, 1, 1, 1)), (group, height, width, 1))
    return ops.concatenate([x, like(feature, x)], -1)


class Equalised(Layer):
    """A layer with an equalised learning rate: its weights are scaled at run time."""

    frozen: Callable[[str], tuple[Tensor, ...]] | None = None

    def prepared(self, precision: str) -> tuple[Tensor, ...]:
        raise NotImplementedError

    def weights_for(self, x: Tensor) -> tuple[Tensor, ...]:
        precision = keras.backend.standardize_dtype(x.dtype)
        if self.frozen is None:
            return self.prepared(precision)
        with outside_tracing():
            return self.frozen(precision)


class Dense(Equalised):
    def __init__(
        self, inputs: int, outputs: int, activate: bool = False, lr_mul: float = 1.0, scale: float = 1.0
    ) -> None:
        super().__init__()
        self.kernel = self.learned(normal(inputs, outputs) * (scale / lr_mul))
        self.bias = self.learned(np.zeros(outputs))
        self.activate = activate
        self.bias_gain = lr_mul * (ACTIVATION_GAIN if activate else 1.0)
        self.gain = self.bias_gain / math.sqrt(inputs)

    def prepared(self, precision: str) -> tuple[Tensor, ...]:
        return ops.cast(self.kernel * self.gain, precision), ops.cast(self.bias * self.bias_gain, precision)

    def call(self, x: Tensor) -> Tensor:
        kernel, bias = self.weights_for(x)
        x = ops.matmul(x, kernel) + bias
        return ops.leaky_relu(x, 0.2) if self.activate else x


class Conv(Equalised):
    """A convolution, modulated by a style if `w_dim` is given.

    Styles scale the activations, not the kernel: per-sample kernels are slow on a CPU.
    `normalize` is StyleGAN2's demodulation, or plain weight normalisation without a style.
    `up` names the filter of a 2x up-sampling.
    """

    def __init__(
        self,
        inputs: int,
        outputs: int,
        size: int = 3,
        *,
        w_dim: int = 0,
        stride: int | tuple[int, int] = 1,
        up: tuple[int, ...] = (),
        padding: str = "same",
        activate: bool = True,
        normalize: bool = False,
        noisy: bool = False,
        scale: float = 1.0,
    ) -> None:
        super().__init__()
        self.kernel = self.learned(normal(size, size, inputs, outputs) * scale)
        self.bias = self.learned(np.zeros(outputs))
        self.affine = Dense(w_dim, inputs) if w_dim else None
        self.noise_strength = self.learned(0.0) if noisy else None
        self.stride, self.up, self.padding = stride, tuple(up), padding
        self.transposed = self.up == SMOOTH and padding == "same" and outputs >= TRANSPOSED_CHANNELS
        self.by_corners = False  # see `freeze`
        self.activate, self.normalize = activate, normalize
        self.fan_in = size * size * inputs
        # LeakyReLU commutes with its gain, which is cheaper to apply to the weights.
        self.gain = ACTIVATION_GAIN if activate else 1.0

    def prepared(self, precision: str) -> tuple[Tensor, ...]:
        """The kernel and bias as they are applied, and the kernel's energy [inputs, outputs]."""
        kernel = self.kernel * (1 / math.sqrt(self.fan_in))
        energy = ops.sum(ops.square(kernel), (0, 1)) if self.normalize else None
        if self.normalize and self.affine is None:
            kernel = kernel * ops.rsqrt(ops.sum(energy, 0) + 1e-8)
        if self.by_corners:
            kernel = corner_kernel(kernel)
        elif self.transposed:
            kernel = 4 * ops.transpose(kernel, (0, 1, 3, 2))  # the stride leaves three pixels in four empty
        elif self.up:
            kernel = upsampling_kernel(kernel, self.up)
        return ops.cast(kernel * self.gain, precision), ops.cast(self.bias * self.gain, precision), energy

    def _convolved(self, x: Tensor, kernel: Tensor) -> Tensor:
        if self.by_corners:
            return _upsampled_by_corners(x, kernel, self.up, self.padding == "wrap")
        if self.transposed:
            return smooth(ops.conv_transpose(x, kernel, 2), 1)
        if self.padding == "wrap":
            x = ops.conv(wrap_pad(x), kernel, self.stride, "valid")
        else:
            x = ops.conv(x, kernel, self.stride, self.padding)
        return ops.depth_to_space(x, 2) if self.up else x

    def call(self, x: Tensor, w: Tensor = None, noise: Tensor = None) -> Tensor:
        kernel, bias, energy = self.weights_for(x)
        if self.affine is not None:
            style = self.affine(w) + 1.0
            x = x * like(style, x)[:, None, None]
        x = self._convolved(x, kernel)
        if self.affine is not None and self.normalize:
            x = x * like(ops.rsqrt(ops.matmul(ops.square(style), energy) + 1e-8), x)[:, None, None]
        if self.noise_strength is not None:
            x = x + like(noise * (self.noise_strength * self.gain), x)
        x = x + bias
        return ops.leaky_relu(x, 0.2) if self.activate else x


def freeze(network: Any, differentiable: bool = True) -> None:
    """For inference: scale and cast the weights once, not at every call."""
    for _, part in named_parts(network):
        if isinstance(part, Equalised):
            part.frozen = cache(part.prepared)
        if isinstance(part, Conv):
            part.by_corners = bool(part.up) and not differentiable
