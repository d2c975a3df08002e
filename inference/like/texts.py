"""New texts in the language and shapes of the crops' own."""

import heapq
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import regex

from dataset_utils.sources.languages import WORD, frequencies, language_of
from dataset_utils.sources.patterns import Patterns
from dataset_utils.sources.texts import OFFENSIVE
from lettering.scripts import kind_of

# A number, or a run of letters: of those with case, or of those without.
TOKEN = regex.compile(
    r"[0-9]+(?:[.,:/-][0-9]+)*|(?:[\p{Lu}\p{Ll}]\p{M}*)+|(?:[\p{Lo}\p{Lm}\p{Nd}--0-9]\p{M}*)+", regex.V1
)
PART, CLUSTER = regex.compile(r"[0-9]+"), regex.compile(r"\X")
# Issuers of codes avoid these, and anyone would read them as the other kind. They come only as the crops do.
AMBIGUOUS = regex.compile(r"[OI][0-9]|[0-9][OI]|[A-Z][01][A-Z]|\b[OI]\b")
TRIES = 12
COMMON_WORDS, SHORT_WORDS = 40_000, 1500
OWN_WORDS, FREE_TEXTS = 0.7, 0.1  # the shares from the crops' vocabulary, and from the pattern alone
FLATTENING = 0.3  # the power of a character's count that weighs it, which favours rare ones
DOUBLED = 0.15  # of the codes: recognisers are slow to learn that a character may come twice
ANY_DIGIT = 0.3  # the share of digits that ignore which ones the crops have in that place
ENOUGH = 6  # numbers of one shape, to learn their digits without repeating one of them
KEPT_PARTS = 0.7
SHORT_PART, RECURRING = 2, 3  # what is longer is used again only if so many texts have it


def _shape(number: str) -> str:
    return PART.sub(lambda part: "9" * len(part[0]), number)


def _role(part: regex.Match[str]) -> str:
    """Describe a part of a number by its length and the marks beside it."""
    return _shape(part.string[max(part.start() - 1, 0) : part.end() + 1])


def _common_parts(numbers: Sequence[str]) -> dict[str, list[str]]:
    """List parts by role, as often as they occur.

    Digit by digit there would be few round sums and no true dates.
    """
    parts = [part for number in numbers if not number.isdigit() for part in PART.finditer(number)]
    holders = Counter(digits for digits, _ in {(part[0], part.string) for part in parts})
    by_role = defaultdict(list)
    for part in parts:
        if len(part[0]) <= SHORT_PART or holders[part[0]] >= RECURRING:
            by_role[_role(part)].append(part[0])
    return {role: digits for role, digits in by_role.items() if len(digits) >= RECURRING}


def _cased(word: str, like: str) -> str:
    if 2 * sum(map(str.isupper, like)) > len(like):
        return word.upper()
    return word.capitalize() if like[0].isupper() else word


def _doubled(text: str, place: int) -> str:
    """Repeat a character of a code or number in the place of the next."""
    first, second = text[place], text[place + 1]
    is_alike = kind_of(first) == kind_of(second) and (first.isdigit() or first.isupper())
    return text[:place] + 2 * first + text[place + 2 :] if is_alike else text


@cache
def _common_words(language: str) -> list[str]:
    words = heapq.nlargest(COMMON_WORDS, known := frequencies(language), known.__getitem__)
    return [one for rank, one in enumerate(words) if one.isalpha() and (len(one) > 3 or rank < SHORT_WORDS)]


class _Urn:
    def __init__(self, weights: dict[str, float]) -> None:
        self._choices, self._totals = list(weights), np.cumsum(list(weights.values()))

    def __call__(self, rng: np.random.Generator) -> str:
        return self._choices[self._totals.searchsorted(rng.random() * self._totals[-1])]


def _urns(weights: dict[str, float], key: Callable[[str], Any]) -> dict[Any, _Urn]:
    groups: dict[Any, dict[str, float]] = defaultdict(dict)
    for choice, weight in weights.items():
        groups[key(choice)][choice] = weight
    return {name: _Urn(own) for name, own in groups.items()}


class TextShapes:
    """Every word, number and code is drawn afresh.

    Only abbreviations and common words that recur are used again.
    """

    def __init__(self, texts: Sequence[str], patterns: Patterns | None = None) -> None:
        self._texts = [text for text in texts if not patterns or patterns.match(text)]
        self._patterns, tokens = patterns, [token for text in self._texts for token in TOKEN.findall(text)]
        self._numbers: dict[str, list[str]] = defaultdict(list)
        for token in dict.fromkeys(one for one in tokens if one[0] in string.digits):
            self._numbers[_shape(token)].append(token)
        self._parts = _common_parts([token for token in tokens if token[0] in string.digits])
        seen = Counter(one for token in tokens for one in CLUSTER.findall(token))
        offered = sorted(patterns.characters) if patterns else string.ascii_letters
        self._letters = _urns({one: (seen[one] + 0.5) ** FLATTENING for one in [*offered, *seen]}, kind_of)
        known = frequencies(language) if (language := language_of(self._texts)) else {}
        words = _common_words(language) if language else []
        self._known, long = set(words), [word.lower() for text in self._texts for word in WORD.findall(text)]
        self._wordiness = min(1.5 * sum(word in known for word in long) / max(len(long), 1), 1)
        # One name or code may be in many crops, so for those only different texts count.
        holders = Counter(
            token
            for text, copies in Counter(self._texts).items()
            for token in set(TOKEN.findall(text.lower()))
            for _ in range(copies if token in self._known and len(token) > 3 else 1)
        )
        vocabulary = {
            word: float(count)
            for word, count in holders.items()
            # Short runs of random letters recur by chance.
            if word.isalpha()
            and count >= RECURRING + round(4 * len(tokens) / 26 ** min(len(word), 4))
            and (word in self._known or (word.isascii() and len(word) <= 3))
        }
        self._private = {
            one for one in holders.keys() - vocabulary.keys() if len(one) > 1 + 2 * one.isascii()
        }
        self._vocabulary, self._own = vocabulary, _urns(vocabulary, len)
        rarity = {one: (seen[one] + seen[one.upper()] + 3) ** -FLATTENING for one in set("".join(words))}
        fresh = (one for one in words if one not in self._private)
        self._words = _urns(
            {one: known[one] ** FLATTENING * max(map(rarity.__getitem__, one)) for one in fresh}, len
        )

    def __bool__(self) -> bool:
        return bool(self._texts or self._patterns)

    def random_text(self, rng: np.random.Generator) -> str:
        patterns = self._patterns
        if patterns and (len(self._texts) < ENOUGH or rng.random() < FREE_TEXTS):
            return patterns.random_text(rng)
        old = _any(self._texts, rng)
        for _ in range(TRIES):
            text = TOKEN.sub(lambda found: self._token(found[0], rng), old)
            if len(text) > 1 and rng.random() < DOUBLED * (1 - self._wordiness * bool(WORD.search(text))):
                text = _doubled(text, int(rng.integers(len(text) - 1)))
            if (AMBIGUOUS.search(old) or not AMBIGUOUS.search(text)) and (
                not patterns or patterns.match(text)
            ):
                return text
        return patterns.random_text(rng) if patterns else text

    def _token(self, token: str, rng: np.random.Generator) -> str:
        for _ in range(TRIES):
            new = self._number(token, rng) if token[0] in string.digits else self._word(token, rng)
            if new.lower() not in self._private and not OFFENSIVE.search(new.lower()):
                break
        return new

    def _word(self, token: str, rng: np.random.Generator) -> str:
        word, length = token.lower(), len(token)
        if word in self._vocabulary and rng.random() < OWN_WORDS + (1 - OWN_WORDS) * 0.7 * (
            word not in self._known
        ):
            return _cased(self._own[length](rng), token)
        is_word = word in self._known or (length > 3 and rng.random() < self._wordiness)
        if is_word and length > 1 and length in self._words:
            return _cased(self._words[length](rng), token)
        return "".join(self._letters[kind_of(one)](rng) for one in CLUSTER.findall(token))

    def _number(self, token: str, rng: np.random.Generator) -> str:
        alike = self._numbers[_shape(token)]

        def digit(place: int) -> str:
            if len(alike) < ENOUGH or rng.random() < ANY_DIGIT:
                return _any(string.digits, rng)
            return _any(alike, rng)[place]

        def part(old: regex.Match[str]) -> str:
            if (common := self._parts.get(_role(old))) and rng.random() < KEPT_PARTS:
                return _any(common, rng)
            return "".join(map(digit, range(*old.span())))

        return PART.sub(part, token)


def _any(choices: Sequence[str], rng: np.random.Generator) -> str:
    return choices[int(rng.random() * len(choices))]
