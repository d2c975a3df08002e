"""From a function of Keras networks to a LiteRT graph. Importing this loads TensorFlow."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

# Smaller kernels cost little, and rounding would show: in styles, glyph metrics, and as grain in the colours.
LEAST_ROUNDED = {schema.BuiltinOperator.CONV_2D: 2000, schema.BuiltinOperator.FULLY_CONNECTED: 400_000}


def converted(
    function: Callable[..., Any], inputs: Sequence[tuple[tuple[int | None, ...], str]], eight_bit: bool
) -> bytes:
    """`inputs` are shapes and types. The graph's inputs and outputs keep the function's order."""
    traced = tf.function(function, autograph=False)
    concrete = traced.get_concrete_function(*(tf.TensorSpec(*one) for one in inputs))
    graph = tf.lite.TFLiteConverter.from_concrete_functions([concrete], traced).convert()
    return _in_eight_bits(graph) if eight_bit else graph


def _in_eight_bits(graph: bytes) -> bytes:
    """With such kernels, LiteRT also rounds each picture's activations by their own range, as they come."""
    model: Any = flatbuffer_utils.convert_bytearray_to_object(graph)
    main = model.subgraphs[0]
    for operator in main.operators:
        if least := LEAST_ROUNDED.get(model.operatorCodes[operator.opcodeIndex].builtinCode):
            kernel = main.tensors[operator.inputs[1]]
            stored = model.buffers[kernel.buffer]
            if (
                stored.data is not None
                and stored.data.nbytes >= 4 * least
                and kernel.type == schema.TensorType.FLOAT32
            ):
                rows = stored.data.view(np.float32).reshape(kernel.shape[0], -1)
                steps = np.abs(rows).max(1) / 127 + 1e-12
                stored.data = np.rint(rows / steps[:, None]).astype(np.int8).ravel().view(np.uint8)
                kernel.type, kernel.quantization = schema.TensorType.INT8, schema.QuantizationParametersT()
                kernel.quantization.scale, kernel.quantization.zeroPoint = (
                    steps,
                    np.zeros(len(steps), np.int64),
                )
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))
