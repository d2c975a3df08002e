"""How a long job tells its caller how far it has come, and how the caller stops it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Progress = Callable[[int, int, str], object]  # how much is done, of how much, in what unit
Summary = Callable[[str], object]

_watchers = ContextVar[tuple[Progress | None, Summary | None]]("watchers", default=(None, None))


@contextmanager
def watching(progress: Progress | None = None, summary: Summary | None = None) -> Iterator[None]:
    """Follow the jobs that run in this block. To stop one, raise from `progress`: finished files stay.

    `summary` gets the lines that a command would print, such as the seed and what was written.
    """
    before = _watchers.set((progress, summary))
    try:
        yield
    finally:
        _watchers.reset(before)


def advance(done: int, total: int, unit: str) -> None:
    if progress := _watchers.get()[0]:
        progress(done, total, unit)


def tracked[Item](items: Iterable[Item], total: int, unit: str) -> Iterator[Item]:
    """Give the items, and report each one that the caller has finished with."""
    advance(0, total, unit)
    for done, item in enumerate(items, 1):
        yield item
        advance(done, total, unit)


def say(line: str) -> None:
    if summary := _watchers.get()[1]:
        summary(line)
