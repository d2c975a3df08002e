"""Which framework Keras runs on. Training also works on JAX; everything else is TensorFlow's."""

import keras

ON_JAX = keras.backend.backend() == "jax"

if ON_JAX:
    from jax import ensure_compile_time_eval as outside_tracing
else:
    from tensorflow import init_scope as outside_tracing

__all__ = ["ON_JAX", "outside_tracing"]
