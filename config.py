"""Every setting, and the presets `paper`, `compact` and `tiny`."""

import difflib
from collections.abc import Iterable


class InputError(Exception):
    """A fault that the user can mend. Commands print it as one line and exit non-zero."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest known one."""
    names = sorted(known)
    nearest = difflib.get_close_matches(name, names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return InputError(f"unknown {kind} {name!r}: {hint}")
