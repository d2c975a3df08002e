"""What every command prints: one-line errors, notices, progress and summaries."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from plumbing.errors import NOTICES, InputError, worded
from plumbing.progress import watching

as_flag = "--{}".format


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(worded(vars(record)["notice"], as_flag), file=sys.stderr)


@contextmanager
def on_the_console() -> Iterator[None]:
    """Show jobs' progress on standard error, and their summaries on standard output."""
    bars: dict[tuple[int, str], Any] = {}

    def close() -> None:
        while bars:
            bars.popitem()[1].close()

    def progress(done: int, total: int, unit: str) -> None:
        from tqdm import tqdm

        if (total, unit) not in bars:
            close()
            pause = 0.2 if sys.stderr.isatty() else 10  # a log should not fill with bars
            options = {"mininterval": pause, "delay": pause, "leave": False, "smoothing": 0.05}
            bars[total, unit] = tqdm(total=total, initial=done, unit=f" {unit}", **options)
        bars[total, unit].update(done - bars[total, unit].n)

    def summary(line: str) -> None:
        close()
        print(worded(line, as_flag), flush=True)

    try:
        with watching(progress, summary):
            yield
    finally:
        close()


def run_command(command: Callable[[Sequence[str]], None], arguments: Sequence[str]) -> None:
    NOTICES.addHandler(_Notices())
    NOTICES.setLevel(logging.INFO)
    NOTICES.propagate = False
    try:
        command(arguments)
    except InputError as error:
        sys.exit(f"error: {worded(error.message, as_flag)}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
