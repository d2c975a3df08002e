"""What every command shares: one-line errors, notices and checked numbers."""

import argparse
import logging
import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from dataset_utils.user_input import NOTICES, InputError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


def run_command(command: Callable[[Sequence[str]], None], arguments: Sequence[str]) -> None:
    NOTICES.addHandler(logging.StreamHandler())
    NOTICES.setLevel(logging.INFO)
    NOTICES.propagate = False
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
