"""What every command shares: one-line errors, checked numbers and a quiet framework."""

import argparse
import math
import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NoReturn

from config import InputError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


def run_command(command: Callable[[Sequence[str]], None], arguments: Sequence[str]) -> None:
    try:
        command(arguments)
    except InputError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def positive(kind: type) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        value = kind(text)
        if not 0 < value < math.inf:
            raise argparse.ArgumentTypeError(f"must be above 0, not {text}")
        return value

    return number


def within(least: float, most: float, kind: type = float) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not least <= kind(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least} to {most}, not {text}")
        return kind(text)

    return number


seed_number = within(0, 2**53, int)


def one_thread_a_call() -> None:
    """For jobs that keep each core busy with a picture of its own. Call it before the libraries load."""
    for name in ("TF_NUM_INTRAOP_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def load_framework() -> None:
    """Import Keras. TensorFlow's first notices ignore its log level, so they show only if it fails."""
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
                tf.config.list_physical_devices()
        except BaseException:
            notices.seek(0)
            os.write(real_stderr, notices.read())
            raise
        finally:
            os.dup2(real_stderr, 2)
            os.close(real_stderr)
