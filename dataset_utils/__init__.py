"""Reading, rendering and preparing data, without TensorFlow."""
