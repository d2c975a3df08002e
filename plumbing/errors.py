"""Errors and notices about the user's input. They carry the options that they speak of."""

import difflib
import logging
import re
import secrets
from collections.abc import Callable, Iterable

# Unicode keeps these two for a program's own use, and `repr` escapes them in users' text.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_MARK = re.compile(f"{_OPEN}([\\w.]+){_CLOSE}")


class _Options:
    """`OPTION.size_mm` stands for that option in a message, so that each interface can give its own name."""

    def __getattr__(self, name: str) -> str:
        return f"{_OPEN}{name}{_CLOSE}"

    __getitem__ = __getattr__


OPTION = _Options()


def parts_of(message: str) -> list[str]:
    """Split a message into text and the names of options, by turns."""
    return _MARK.split(message)


def worded(message: str, name: Callable[[str], str] = str) -> str:
    """Write a message out, with each option as `name` calls it."""
    return _MARK.sub(lambda found: name(found[1]), message)


class InputError(Exception):
    """A fault that the user can mend. As a string, it calls options by their Python keywords."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message

    @property
    def options(self) -> list[str]:
        """The options that it speaks of."""
        return parts_of(self.message)[1::2]

    def __str__(self) -> str:
        return worded(self.message)


def _with_keywords(record: logging.LogRecord) -> bool:
    record.notice = record.getMessage()  # for interfaces that name options otherwise
    record.msg, record.args = worded(record.getMessage()), ()
    return True


NOTICES = logging.getLogger("scangan")  # at level INFO, so that only the commands print them
NOTICES.addFilter(_with_keywords)


def seed_or_fresh(seed: int | None) -> int:
    return secrets.randbelow(10**9) if seed is None else seed


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Make the error for a misspelt name, with the nearest known one."""
    names = sorted(known)
    nearest = difflib.get_close_matches(name, names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return InputError(f"unknown {kind} {name!r}: {hint}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
