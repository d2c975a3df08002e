"""Loading Keras quietly, and only when it is needed."""

import gc
import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

COLLECT_AFTER = 50_000  # new objects


def load_framework() -> None:
    """Import Keras, or refuse in a fork of a process that has: there TensorFlow would hang."""
    if _loading_process() != os.getpid():
        raise RuntimeError(
            "This needs TensorFlow, which was loaded before a fork and does not survive one: read "
            "`scangan infer --infer_type dataset --stream` through a pipe, or start workers with 'spawn'"
        )


@contextmanager
def quietly() -> Iterator[None]:
    """Native libraries' first notices ignore any log level, so they show only if something fails."""
    sys.stderr.flush()
    real_stderr = os.dup(2)
    with tempfile.TemporaryFile() as notices:
        os.dup2(notices.fileno(), 2)
        try:
            yield
        except BaseException:
            notices.seek(0)
            os.write(real_stderr, notices.read())
            raise
        finally:
            os.dup2(real_stderr, 2)
            os.close(real_stderr)


@cache
def _loading_process() -> int:
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    if platform.machine() in ("x86_64", "AMD64"):  # TensorFlow uses these quicker kernels only beside AVX-512
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    # Importing and tracing make millions of lasting objects, and Python would search them again and again.
    gc.set_threshold(max(gc.get_threshold()[0], COLLECT_AFTER), *gc.get_threshold()[1:])
    with quietly():
        import keras

        if keras.backend.backend() == "tensorflow":
            import tensorflow as tf

            tf.get_logger().setLevel("ERROR")
            for gpu in tf.config.list_physical_devices("GPU"):
                with suppress(RuntimeError):  # the caller has begun to use it
                    tf.config.experimental.set_memory_growth(gpu, True)  # leave room for a trainer
    return os.getpid()
