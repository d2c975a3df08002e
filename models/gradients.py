"""Differentiation, which Keras leaves to its backend."""

from collections.abc import Callable, Sequence
from typing import Any

import keras

from models.backend import ON_JAX
from models.layers import Tensor

if ON_JAX:
    import jax
else:
    import tensorflow as tf


def gradient_at(function: Callable[[Tensor], Tensor], x: Tensor) -> tuple[Tensor, Tensor]:
    """A scalar function's value and gradient at `x`. The gradient can be differentiated again."""
    if ON_JAX:
        return jax.value_and_grad(function)(x)
    with tf.GradientTape(watch_accessed_variables=False) as tape:
        tape.watch(x)
        value = function(x)
    return value, tape.gradient(value, x)


def weights_of(networks: Sequence[Any]) -> list[keras.Variable]:
    """The trainable variables of some networks and loose variables."""
    return [
        variable
        for network in networks
        for variable in ([network] if isinstance(network, keras.Variable) else network.trainable_variables)
    ]


def weight_gradients(
    loss: Callable[[], tuple[Tensor, Any]], networks: Sequence[Any], of_gradients: bool = False
) -> tuple[list[Tensor], Any]:
    """The gradient of `loss()[0]` for `weights_of(networks)`, and `loss()[1]`.

    `loss` may assign to the running state of these networks, and of no others. A weight that it does not
    depend on is an error, but for the last biases where the loss is `of_gradients`, as R1 is.
    """
    variables = weights_of(networks)
    if not ON_JAX:
        values = [variable.value for variable in variables]
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(values)
            value, extras = loss()
        gradients = tape.gradient(value, values)
        for place, variable in enumerate(variables):
            if gradients[place] is None:
                if not (of_gradients and len(variable.shape) == 1):
                    raise ValueError(f"the loss does not depend on {variable.path}")
                gradients[place] = tf.zeros(variable.shape)
        return list(map(tf.convert_to_tensor, gradients)), extras  # an embedding's would be sparse

    state = [variable for network in networks for variable in getattr(network, "non_trainable_variables", ())]
    before = [variable.value for variable in variables]

    def pure(values: list[Tensor]) -> tuple[Tensor, Any]:
        for variable, value in zip(variables, values, strict=True):
            variable.assign(value)
        value, extras = loss()
        return value, (extras, [variable.value for variable in state])

    result, (extras, after) = jax.grad(pure, has_aux=True)(before)
    for variable, value in zip(variables + state, before + after, strict=True):
        variable.assign(value)
    return result, extras
