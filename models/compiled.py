"""Functions of Keras networks, run by the framework itself: for training, gradients and `paper` models."""

from collections.abc import Callable
from typing import Any

import numpy as np
from keras import StatelessScope, tree

from models.backend import ON_JAX
from models.framework import load_framework
from models.layers import named_variables


def compiled(
    function: Callable[..., Any], *free_axes: tuple[int, ...], learning: Any = ()
) -> Callable[..., Any]:
    """`function` from arrays to arrays. It is traced once for all sizes of each argument's `free_axes`.

    Name as `learning` a network whose weights change between calls, or JAX would keep the first ones.
    """
    if ON_JAX:
        import jax

        variables = [variable for _, variable in named_variables(learning)]

        @jax.jit
        def pure(values: list[Any], *arrays: Any) -> Any:
            with StatelessScope(list(zip(variables, values, strict=True))):
                return function(*arrays)

        return lambda *arrays: tree.map_structure(np.asarray, pure([one.value for one in variables], *arrays))
    import tensorflow as tf

    graph = tf.function(function, autograph=False)
    traces: dict[tuple[tf.TensorSpec, ...], Any] = {}

    def describe(array: np.ndarray, free: tuple[int, ...] = ()) -> tf.TensorSpec:
        return tf.TensorSpec(
            [None if axis in free else size for axis, size in enumerate(array.shape)], array.dtype
        )

    def run(*arrays: Any) -> Any:
        load_framework()  # refuses in a fork
        signature = (
            tuple(map(describe, arrays, free_axes, strict=False))
            if free_axes
            else tree.map_structure(describe, arrays)
        )
        if (key := tuple(tree.flatten(signature))) not in traces:
            traces[key] = graph.get_concrete_function(*signature)
        return tree.map_structure(np.asarray, traces[key](*tree.map_structure(tf.constant, arrays)))

    return run
