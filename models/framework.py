"""Loading Keras quietly, and only when something is to be drawn."""

import os
import sys
import tempfile
from contextlib import suppress
from functools import cache


def load_framework() -> None:
    """Import Keras, or refuse in a fork of a process that has: there TensorFlow would hang."""
    if _loading_process() != os.getpid():
        raise RuntimeError(
            "ScanGAN cannot draw in a forked process, because TensorFlow does not survive a fork: read "
            "`scangan infer --infer_type dataset --stream` through a pipe, or start workers with 'spawn'"
        )


@cache
def _loading_process() -> int:
    """TensorFlow's first notices ignore its log level, so they show only if it fails."""
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    sys.stderr.flush()
    real_stderr = os.dup(2)
    with tempfile.TemporaryFile() as notices:
        os.dup2(notices.fileno(), 2)
        try:
            import keras

            if keras.backend.backend() == "tensorflow":
                import tensorflow as tf

                tf.get_logger().setLevel("ERROR")
                for gpu in tf.config.list_physical_devices("GPU"):
                    with suppress(RuntimeError):  # the caller has begun to use it
                        tf.config.experimental.set_memory_growth(gpu, True)  # leave room for a trainer
        except BaseException:
            notices.seek(0)
            os.write(real_stderr, notices.read())
            raise
        finally:
            os.dup2(real_stderr, 2)
            os.close(real_stderr)
    return os.getpid()
