"""Which framework Keras runs on. Training also works on JAX; everything else is TensorFlow's."""

from importlib import import_module

import keras

ON_JAX = keras.backend.backend() == "jax"
framework = import_module("jax" if ON_JAX else "tensorflow")
outside_tracing = framework.ensure_compile_time_eval if ON_JAX else framework.init_scope
