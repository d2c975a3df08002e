"""ONNX's operations in Keras, for the kinds of node that CTC recognisers have.

Each takes the node's attributes and then its inputs. Pictures are channels-last here, and `network.py`
turns them for the operations that are not in `ON_PICTURES` or `ELEMENTWISE`.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from keras import ops

from models.layers import Tensor

Attributes = dict[str, Any]


def _padded(attributes: Attributes, x: Tensor, size: tuple[int, ...], fill: float = 0) -> tuple[Tensor, str]:
    """Pad a picture as the node asks, or else name the kind of padding that does so."""
    automatic, strides = attributes.get("auto_pad", b"NOTSET"), attributes.get("strides", (1, 1))
    top, left, bottom, right = attributes.get("pads", (0, 0, 0, 0))
    is_even = (top, left) == (bottom, right) == tuple((side - 1) / 2 for side in size)
    if automatic == b"SAME_UPPER" or (is_even and max(strides) == 1):
        return x, "same"
    if automatic == b"SAME_LOWER" or attributes.get("ceil_mode") or max(attributes.get("dilations", [1])) > 1:
        raise NotImplementedError("with SAME_LOWER, ceil_mode or dilations")
    margins = (0, 0), (top, bottom), (left, right), (0, 0)
    return ops.pad(x, margins, constant_values=fill) if top + left + bottom + right else x, "valid"


@tf.function(jit_compile=True, autograph=False)
def _kernel_gradient(padded: Tensor, upstream: Tensor) -> Tensor:
    rows, columns = upstream.shape[1:3]
    taps = padded.shape[1] - rows + 1, padded.shape[2] - columns + 1
    shifted = (padded[:, y : y + rows, x : x + columns] for y, x in np.ndindex(taps))
    sums = [
        tf.reduce_sum(tf.cast(one, "float32") * tf.cast(upstream, "float32"), (0, 1, 2)) for one in shifted
    ]
    return tf.cast(tf.reshape(tf.stack(sums), (*taps, -1, 1)), upstream.dtype)


@tf.custom_gradient
def _depthwise(x: Tensor, kernel: Tensor) -> tuple[Tensor, Callable[[Tensor], tuple[Tensor, Tensor]]]:
    """Convolve each channel with an odd kernel of its own.

    TensorFlow's gradients of this are slow on a CPU.
    """

    def backward(upstream: Tensor) -> tuple[Tensor, Tensor]:
        margins = [(0, 0), *((side // 2,) * 2 for side in kernel.shape[:2]), (0, 0)]
        at_input = ops.depthwise_conv(upstream, kernel[::-1, ::-1], padding="same")
        return at_input, _kernel_gradient(tf.pad(x, margins), upstream)

    return ops.depthwise_conv(x, kernel, padding="same"), backward


def _conv(attributes: Attributes, x: Tensor, kernel: Tensor, bias: Tensor = None) -> Tensor:
    size, (down, across) = tuple(kernel.shape[2:]), attributes.get("strides", (1, 1))
    is_depthwise = attributes.get("group", 1) == x.shape[-1] == kernel.shape[0] > 1
    if (
        is_depthwise
        and _padded(attributes | {"strides": (1, 1)}, x, size)[1] == "same"
        and "pads" in attributes
    ):
        x = _depthwise(x, ops.transpose(kernel, (2, 3, 0, 1)))
        x = x[:, ::down, ::across] if down * across > 1 else x
    elif (
        size == (1, 1)
        and down * across * attributes.get("group", 1) == 1
        and not any(attributes.get("pads", ()))
    ):
        flat = tf.matmul(ops.reshape(x, (-1, x.shape[-1])), kernel[:, :, 0, 0], transpose_b=True)
        return ops.reshape(flat if bias is None else tf.nn.bias_add(flat, bias), (*x.shape[:3], -1))
    else:
        x, padding = _padded(attributes, x, size)
        x = ops.conv(x, ops.transpose(kernel, (2, 3, 1, 0)), (down, across), padding)
    return x if bias is None else tf.nn.bias_add(x, bias)


def _pooling(pool: Callable[..., Tensor], fill: float) -> Callable[..., Tensor]:
    def pooled(attributes: Attributes, x: Tensor) -> Tensor:
        size = tuple(attributes["kernel_shape"])
        x, padding = _padded(attributes, x, size, fill)
        return pool(x, size, tuple(attributes.get("strides", (1, 1))), padding)

    return pooled


def _batch_norm(
    attributes: Attributes, x: Tensor, scale: Tensor, bias: Tensor, mean: Any, variance: Any
) -> Tensor:
    gain = scale * ops.cast(1 / np.sqrt(variance + attributes.get("epsilon", 1e-5)), x.dtype)
    return x * gain + (bias - ops.cast(mean, x.dtype) * gain)


def _layer_norm(attributes: Attributes, x: Tensor, scale: Tensor, bias: Tensor = 0.0) -> Tensor:
    axes = tuple(range(attributes.get("axis", -1) % len(x.shape), len(x.shape)))
    x = x - ops.mean(x, axes, keepdims=True)
    return (
        x * ops.rsqrt(ops.mean(x * x, axes, keepdims=True) + attributes.get("epsilon", 1e-5)) * scale + bias
    )


def _normal_share(x: Tensor) -> Tensor:
    return 0.5 + 0.5 * tf.math.erf(x * math.sqrt(0.5))


@tf.function(jit_compile=True, autograph=False)
def _gelu_value(x: Tensor) -> Tensor:
    exact = tf.cast(x, "float32")
    return tf.cast(exact * _normal_share(exact), x.dtype)


@tf.function(jit_compile=True, autograph=False)
def _gelu_gradient(x: Tensor, upstream: Tensor) -> Tensor:
    x = tf.cast(x, "float32")
    slope = _normal_share(x) + x * tf.exp(-0.5 * x * x) / math.sqrt(2 * math.pi)
    return tf.cast(tf.cast(upstream, "float32") * slope, upstream.dtype)


@tf.custom_gradient
def _gelu(x: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    """Compute GELU in one pass over the memory each way, where plain operations would take a dozen."""
    return _gelu_value(x), lambda upstream: _gelu_gradient(x, upstream)


def _listed(attributes: Attributes, name: str, given: Any) -> Any:
    """Return a list that is an attribute in early versions of ONNX, and an input in later ones."""
    return attributes.get(name) if given is None else np.ravel(given).tolist()


def _library(*values: Any) -> Any:
    """Choose NumPy for constants, so that sums on shapes are done while the graph is traced."""
    return np if all(isinstance(value, np.ndarray | np.generic) for value in values) else ops


def _slice(attributes: Attributes, x: Tensor, *given: Any) -> Tensor:
    lists = zip(("starts", "ends", "axes", "steps"), [*given, None, None, None, None], strict=False)
    starts, ends, axes, steps = (_listed(attributes, name, one) for name, one in lists)
    cuts = [slice(None)] * len(x.shape)
    for place, (start, end) in enumerate(zip(starts, ends, strict=True)):
        axis = axes[place] if axes else place
        cuts[axis] = slice(start, min(end, x.shape[axis]), steps[place] if steps else None)
    return x[tuple(cuts)]


def _reshape(attributes: Attributes, x: Tensor, shape: Any) -> Tensor:
    return _library(x).reshape(x, [side or x.shape[axis] for axis, side in enumerate(shape.tolist())])


def _squeeze(attributes: Attributes, x: Tensor, axes: Any = None) -> Tensor:
    axes = _listed(attributes, "axes", axes)
    return _library(x).squeeze(x, axes and tuple(axes))


def _split(attributes: Attributes, x: Tensor, sizes: Any = None) -> list[Tensor]:
    sizes = _listed(attributes, "split", sizes)
    return ops.split(
        x, np.cumsum(sizes)[:-1].tolist() if sizes else attributes["outputs"], attributes.get("axis", 0)
    )


def _mean(attributes: Attributes, x: Tensor, axes: Any = None) -> Tensor:
    return ops.mean(x, _listed(attributes, "axes", axes), keepdims=bool(attributes.get("keepdims", 1)))


def _clip(attributes: Attributes, x: Tensor, least: Any = None, most: Any = None) -> Tensor:
    least, most = (_listed(attributes, name, one) for name, one in (("min", least), ("max", most)))
    return ops.clip(
        x, float(np.min(-1e30 if least is None else least)), float(np.min(1e30 if most is None else most))
    )


ON_PICTURES: dict[str, Callable[..., Tensor]] = {
    "Conv": _conv,
    "BatchNormalization": _batch_norm,
    "MaxPool": _pooling(ops.max_pool, -1e4),
    "AveragePool": _pooling(ops.average_pool, 0),
    "GlobalAveragePool": lambda _, x: ops.mean(x, (1, 2), keepdims=True),
}
ELEMENTWISE: dict[str, Callable[..., Tensor]] = {
    "Add": lambda _, x, y: x + y,
    "Sub": lambda _, x, y: x - y,
    "Mul": lambda _, x, y: x * y,
    "Div": lambda _, x, y: x // y if _library(x, y) is np and x.dtype.kind == "i" else x / y,
    "Pow": lambda _, x, y: x**y,
    "Sqrt": lambda _, x: ops.sqrt(x),
    "Erf": lambda _, x: ops.erf(x),
    "Gelu": lambda _, x: _gelu(x),
    "Relu": lambda _, x: ops.relu(x),
    "Tanh": lambda _, x: ops.tanh(x),
    "Sigmoid": lambda _, x: ops.sigmoid(x),
    "HardSigmoid": lambda given, x: ops.clip(x * given.get("alpha", 0.2) + given.get("beta", 0.5), 0, 1),
    "HardSwish": lambda _, x: ops.hard_silu(x),
    "Clip": _clip,
    "Identity": lambda _, x: x,
    "Dropout": lambda _, x, *rest: x,
    "Cast": lambda _, x: x,  # only shapes are cast, from one kind of integer to another
}
OTHERS: dict[str, Callable[..., Tensor]] = {
    "MatMul": lambda _, x, y: ops.matmul(x, y),
    "Softmax": lambda given, x: ops.softmax(x, given.get("axis", -1)),
    "LayerNormalization": _layer_norm,
    "ReduceMean": _mean,
    "Transpose": lambda given, x: ops.transpose(x, given.get("perm")),
    "Concat": lambda given, *parts: _library(*parts).concatenate(parts, given["axis"]),
    "Gather": lambda given, x, places: _library(x).take(x, places, given.get("axis", 0)),
    "Shape": lambda _, x: np.array(x.shape, np.int64),
    "Reshape": _reshape,
    "Slice": _slice,
    "Split": _split,
    "Squeeze": _squeeze,
    "Unsqueeze": lambda given, x, axes=None: _library(x).expand_dims(x, tuple(_listed(given, "axes", axes))),
}
