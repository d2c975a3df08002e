"""Choosing the number format for this machine."""

from functools import cache

from numpy._core._multiarray_umath import __cpu_features__ as cpu_features  # type: ignore[attr-defined]

from models.backend import ON_JAX


@cache
def best_precision() -> str:
    """bfloat16 where the hardware has it. Emulated, it is many times slower than float32."""
    if ON_JAX:
        import jax

        return "float32" if jax.default_backend() == "cpu" else "bfloat16"
    import tensorflow as tf

    if gpus := tf.config.list_physical_devices("GPU"):
        capability = tf.config.experimental.get_device_details(gpus[0]).get("compute_capability", (0, 0))
        return "bfloat16" if capability >= (8, 0) else "float32"
    return "bfloat16" if cpu_features.get("AVX512BF16") else "float32"
