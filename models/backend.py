"""Which framework Keras runs on. Training also works on JAX; everything else is TensorFlow's."""

import keras

ON_JAX = keras.backend.backend() == "jax"
