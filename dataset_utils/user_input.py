"""What any job makes of its user's input: an error, a notice, a seed."""

import difflib
import logging
import secrets
from collections.abc import Iterable

NOTICES = logging.getLogger("scangan")  # at level INFO, so that only the commands print them


def seed_or_fresh(seed: int | None) -> int:
    if seed is not None and seed < 0:
        raise InputError(f"--seed must be 0 or more, not {seed}")
    return secrets.randbelow(10**9) if seed is None else seed


class InputError(Exception):
    """A fault that the user can mend. Commands print it as one line and exit non-zero."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest known one."""
    names = sorted(known)
    nearest = difflib.get_close_matches(name, names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return InputError(f"unknown {kind} {name!r}: {hint}")
