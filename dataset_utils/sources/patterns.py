"""Random texts that match regular expressions."""

import random
import re
import string
import time
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from re import _parser  # type: ignore[attr-defined]
from typing import Any

import numpy as np
import regex

from config import ASCII
from plumbing.errors import OPTION, InputError
from plumbing.invisible import as_label

MAX_CHARACTERS = 1000
OPEN_REPEATS = 8  # that *, + and {n,} may add
MAX_TRIES, MAX_SECONDS = 2000, 2
CATEGORIES = {"DIGIT": string.digits, "WORD": string.ascii_letters + string.digits + "_", "SPACE": " "}

Steps = list[tuple[str, Any]]


@dataclass(frozen=True)
class _Pattern:
    source: str
    steps: Steps
    needs_check: bool  # it looks around or refers back, which drawing does not follow

    def text(self, pick: random.Random) -> str:
        deadline = time.thread_time() + MAX_SECONDS
        for _ in range(MAX_TRIES):
            text = "".join(_drawn(self.steps, pick, {}))
            # A picture cannot show the spaces around its text.
            if (
                (label := as_label(text))
                and text == text.strip()
                and (not self.needs_check or self.matches(text))
            ):
                return label
            if time.thread_time() > deadline:
                break
        raise InputError(
            f"{OPTION.pattern} {self.source!r} matches no text, or none without a space at an end"
        )

    def matches(self, text: str, partial: bool = False) -> bool:
        """Match with `regex`, which unlike `re` can be timed out and lets other threads run."""
        try:
            return bool(
                regex.fullmatch(self.source, text, partial=partial, timeout=MAX_SECONDS, concurrent=True)
            )
        except TimeoutError:
            raise InputError(
                f"{OPTION.pattern} {self.source!r} is too slow to match: nest fewer repeats"
            ) from None


class Patterns:
    """Each pattern is equally likely, and so is each character of a class and each count of a repeat."""

    def __init__(self, sources: Sequence[str]) -> None:
        self.characters: set[str] = set()
        self._patterns = list(map(self._parsed, sources))
        for pattern in self._patterns:
            pattern.text(random.Random(0))

    def random_text(self, rng: np.random.Generator) -> str:
        pick = random.Random(int(rng.integers(2**63)))
        return pick.choice(self._patterns).text(pick)

    def match(self, text: str, partial: bool = False) -> bool:
        """Tell whether a pattern matches the text, or with `partial`, a text that starts so."""
        return any(pattern.matches(text, partial) for pattern in self._patterns)

    def _parsed(self, source: str) -> _Pattern:
        try:
            if re.search(r"\[:[a-z]+:\]", source):
                raise re.error("classes such as [:digit:] are not known; write [0-9]")
            with warnings.catch_warnings(action="ignore"):
                re.compile(source)
                steps = self._steps(_parser.parse(source))
            if _longest(steps, {}) > MAX_CHARACTERS:
                raise re.error(f"its texts can be over the limit of {MAX_CHARACTERS} characters")
        except (re.error, OverflowError, RecursionError) as error:
            raise InputError(f"{OPTION.pattern} {source!r} cannot be used: {error}") from None
        return _Pattern(source, steps, bool(re.search(r"\(\?<?[=!]|\\[bB1-9AZ]|\(\?P=|.\^|\$.", source)))

    def _steps(self, parsed: Any) -> Steps:
        steps: Steps = []
        for operation, value in parsed:
            match name := operation.name:
                case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
                    if not (choices := _choices(name, value)):
                        raise re.error("it asks for a character that cannot be shown, such as a tab")
                    self.characters.update(*map(as_label, choices))
                    steps.append(("one of", choices))
                case "BRANCH":
                    steps.append(("either", [self._steps(branch) for branch in value[1]]))
                case "SUBPATTERN":
                    steps.append(("group", (value[0], self._steps(value[-1]))))
                case "MAX_REPEAT" | "MIN_REPEAT":
                    least, most, body = value
                    most = least + OPEN_REPEATS if most == _parser.MAXREPEAT else most
                    steps.append(("repeat", (least, most, self._steps(body))))
                case "GROUPREF":
                    steps.append(("again", value))
                case "AT" | "ASSERT" | "ASSERT_NOT":
                    pass
                case _:
                    raise re.error("conditions, atomic groups and possessive repeats are not supported")
        return steps


def _choices(name: str, value: Any) -> str:
    """Open classes, such as `.` and `[^a]`, keep to ASCII."""
    match name:
        case "LITERAL":
            found = {chr(value)}
        case "NOT_LITERAL":
            found = set(ASCII) - {chr(value)}
        case "RANGE":
            found = set(map(chr, range(value[0], value[1] + 1)))
        case "CATEGORY":
            found = set(CATEGORIES[value.name.rpartition("_")[2]])
            found = set(ASCII) - found if "_NOT_" in value.name else found
        case "IN":
            found = {
                one for kind, part in value if kind.name != "NEGATE" for one in _choices(kind.name, part)
            }
            found = set(ASCII) - found if value[0][0].name == "NEGATE" else found
        case _:
            found = set(ASCII)
    unseen = ("Cc", "Cn", "Cs", "Zl", "Zp")
    return "".join(sorted(one for one in found if unicodedata.category(one) not in unseen))


def _longest(steps: Steps, groups: dict[int, int]) -> int:
    """A repeat of nothing counts as one, since it still takes time."""
    total = 0
    for kind, value in steps:
        if kind == "either":
            total += max(_longest(branch, groups) for branch in value)
        elif kind == "group":
            groups[value[0]] = _longest(value[1], groups)
            total += groups[value[0]]
        elif kind == "repeat":
            total += value[1] * max(1, _longest(value[2], groups))
        else:
            total += groups.get(value, 0) if kind == "again" else 1
    return total


def _drawn(steps: Steps, pick: random.Random, groups: dict[int, str]) -> Iterator[str]:
    for kind, value in steps:
        if kind == "either":
            yield from _drawn(pick.choice(value), pick, groups)
        elif kind == "group":
            groups[value[0]] = "".join(_drawn(value[1], pick, groups))
            yield groups[value[0]]
        elif kind == "repeat":
            for _ in range(pick.randint(value[0], value[1])):
                yield from _drawn(value[2], pick, groups)
        else:
            yield groups.get(value, "") if kind == "again" else pick.choice(value)
