"""A reader's best guesses at unlabelled crops, helped by the user's pattern and by the texts' language."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from dataset_utils.sources.languages import WORD, frequencies, language_of
from dataset_utils.sources.patterns import Patterns
from models.readers import Constraint, Reader, Reading

KNOWN_WORD_ODDS = 5.0  # the logarithm of how much likelier a word is for being in the dictionary
STRANGE_WORD = 0.89  # the most certainty for a letter of any other word
UNSEEN_ODDS = 0.003  # the probability left for texts that the search did not find
NOTHING = Reading("", np.zeros(0), np.zeros(0), 0.0)


def transcribe(
    reader: Reader, pictures: Sequence[np.ndarray], patterns: Patterns | None = None
) -> list[Reading]:
    """Read each picture. A confidence is the reading's share of all the texts that are allowed."""
    constraint = Constraint(frozenset(patterns.characters), cache(patterns.match)) if patterns else None
    candidates = reader.candidates(pictures, constraint)
    language = language_of([found[0].text for found in candidates if found])
    known = frequencies(language) if language else {}

    def weight(reading: Reading) -> float:
        strange = sum(word.lower() not in known for word in WORD.findall(reading.text)) if known else 0
        return reading.confidence * math.exp(-KNOWN_WORD_ODDS * strange)

    def best(found: list[Reading]) -> Reading:
        if not (found := [one for one in found if one.text]):
            return NOTHING
        chosen, alike = max(found, key=weight), Counter[str]()
        for one in found:  # a doubt about a space is no doubt about the letters
            alike["".join(one.text.split())] += weight(one)  # type: ignore[assignment]
        total = alike.total() + UNSEEN_ODDS * weight(chosen) / chosen.confidence if chosen.confidence else 1
        certainties = chosen.certainties.copy()
        for word in (word for word in WORD.finditer(chosen.text) if known and word[0].lower() not in known):
            certainties[slice(*word.span())] *= STRANGE_WORD
        confidence = alike["".join(chosen.text.split())] / total
        return replace(chosen, certainties=certainties, confidence=confidence)

    return list(map(best, candidates))
