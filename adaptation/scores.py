"""How well readings agree with labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher


def letters_and_digits(text: str) -> str:
    """Reduce a text to what the usual benchmarks compare: no case, spaces or marks."""
    return "".join(filter(str.isalnum, text.casefold())) or text


@dataclass(frozen=True)
class Score:
    count: int
    right: int  # whole texts, on letters and digits and case-blind
    exact: int
    wrong_characters: int

    @classmethod
    def of(cls, labels: Sequence[str], readings: Sequence[str]) -> Score:
        pairs = list(zip(labels, readings, strict=True))
        bare = [(letters_and_digits(label), letters_and_digits(reading)) for label, reading in pairs]
        edits = (
            step for pair in bare for step in SequenceMatcher(None, *pair).get_opcodes() if step[0] != "equal"
        )
        wrong = sum(
            max(end - start, other_end - other_start) for _, start, end, other_start, other_end in edits
        )
        return cls(len(pairs), sum(a == b for a, b in bare), sum(a == b for a, b in pairs), wrong)

    @property
    def accuracy(self) -> float:
        return self.right / self.count

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy."""
        square = 1.96**2
        middle, total = self.right + square / 2, self.count + square
        reach = math.sqrt(square * self.right * (1 - self.accuracy) + square**2 / 4)
        return max((middle - reach) / total, 0), min((middle + reach) / total, 1)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.accuracy:.1%} ({self.right:,} of {self.count:,}; 95% interval {low:.0%} to {high:.0%})"


def is_worse(after: Score, before: Score) -> bool:
    return (after.right, -after.wrong_characters) < (before.right, -before.wrong_characters)


def chance_of_luck(mended: int, broken: int) -> float:
    """Compute the sign test: how often two equal readers would differ so much in the new one's favour."""
    total = mended + broken
    return sum(math.comb(total, count) for count in range(mended, total + 1)) / 2**total
