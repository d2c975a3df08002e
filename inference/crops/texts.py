"""New texts in the shapes of the crops' own."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from dataset_utils.sources.texts import OFFENSIVE, dictionary

TOKEN = re.compile(r"[0-9]+(?:[.,:/-][0-9]+)*|[A-Za-z]+|[^\x00-\x7f\s]+")
PART = re.compile(r"[0-9]+")  # of a number, such as its cents or its month
WORD = re.compile(r"[A-Za-z]{4,}")
# Issuers of codes avoid these, and anyone would read them as the other kind. They come only as the crops do.
AMBIGUOUS = re.compile(r"[OI][0-9]|[0-9][OI]|[A-Z][01][A-Z]|\b[OI]\b")
TRIES = 8
PLAIN_MARKS = " .,:-/()%$#&'@?!"
RARE = 0.06
COMMON_WORDS = 20_000
KEPT_WORDS = 0.85  # of the words that belong to the domain's vocabulary
ANY_DIGIT = 0.3  # the share of digits that ignore which ones the crops have in that place
ENOUGH = 6  # numbers of one shape, to learn their digits without repeating one of them
KEPT_PARTS = 0.7
SHORT_PART, RECURRING = 2, 3  # a part of more digits is used again only if so many numbers have it


def _shape(number: str) -> str:
    return re.sub(r"[0-9]", "9", number)


def _role(part: re.Match[str]) -> str:
    """Its length and the marks beside it."""
    return _shape(part.string[max(part.start() - 1, 0) : part.end() + 1])


def _common_parts(numbers: Sequence[str]) -> dict[str, list[str]]:
    """By role, as often as they occur. Digit by digit there would be few round sums and no true dates."""
    parts = [part for number in numbers if not number.isdigit() for part in PART.finditer(number)]
    holders = Counter(digits for digits, _ in {(part[0], part.string) for part in parts})
    by_role = defaultdict(list)
    for part in parts:
        if len(part[0]) <= SHORT_PART or holders[part[0]] >= RECURRING:
            by_role[_role(part)].append(part[0])
    return {role: digits for role, digits in by_role.items() if len(digits) >= RECURRING}


def _cased(word: str, like: str) -> str:
    return (
        word.upper()
        if 2 * sum(map(str.isupper, like)) > len(like)
        else word.capitalize()
        if like[0].isupper()
        else word
    )


def _respelt(texts: Sequence[str]) -> list[str]:
    """What is nearly an English word that another reading shows is taken for that word."""
    english = set(dictionary()[:COMMON_WORDS])
    shown = sorted({word.lower() for text in texts for word in WORD.findall(text)} & english)

    def respelt(found: re.Match[str]) -> str:
        word = found[0]
        near = [] if word.lower() in english else get_close_matches(word.lower(), shown, 1, 0.75)
        return _cased(near[0], word) if near else word

    return [WORD.sub(respelt, text) for text in texts]


def tidied(readings: Sequence[str]) -> list[str]:
    """Readings without the slips that the rest of them show up."""
    texts = [re.sub(r"(?<=[A-Z])0(?=[A-Z])", "O", text) for text in readings]
    texts = [re.sub(r"(?<=\d)[Oo]|[Oo](?=\d)", "0", text) for text in texts]
    texts = [re.sub(r"(?<=[a-z]{2})1(?!\d)", "l", text) for text in texts]
    texts = _respelt(texts)
    counts = Counter(one for text in texts for one in set(text))
    odd = {
        one
        for one in counts
        if not one.isalnum() and one not in PLAIN_MARKS and counts[one] < RARE * len(texts)
    }
    texts = [" ".join("".join(" " if one in odd else one for one in text).split()) for text in texts]
    letters = "".join(texts)
    if sum(map(str.islower, letters)) < RARE * sum(map(str.isalpha, letters)):
        return [text for text in texts if text and text == text.upper()]
    return [text for text in texts if text]


class TextShapes:
    """Words that recur or are English may stay. Numbers, codes and rare names are always drawn afresh."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = list(texts)
        tokens = [token for text in texts for token in TOKEN.findall(text)]
        self._numbers: dict[str, list[str]] = defaultdict(list)
        for token in dict.fromkeys(tokens):
            if token[0] in string.digits:
                self._numbers[_shape(token)].append(token)
        self._parts = _common_parts([token for token in tokens if token[0] in string.digits])
        self._other_scripts = [token for token in tokens if not token.isascii()]
        seen = Counter("".join(tokens).lower())
        usual = sum(seen[one] for one in string.ascii_lowercase) / 26 + 1
        self._letters = "".join(
            one * round(1 + 8 * min(seen[one] / usual, 1.5)) for one in string.ascii_lowercase
        )
        english = dictionary()[:COMMON_WORDS]
        self._english: dict[int, list[str]] = defaultdict(list)
        for word in english:
            self._english[len(word)].append(word)
        counts, known = Counter(token.lower() for token in tokens if token.isalpha()), set(english)
        # Short runs of random letters recur by chance.
        self._vocabulary = {
            word
            for word, count in counts.items()
            if count > 1 + 4 * len(tokens) / 26 ** min(len(word), 4) or (len(word) > 3 and word in known)
        }

    def random_text(self, rng: np.random.Generator) -> str:
        pattern = _any(self._texts, rng)
        for _ in range(TRIES):
            text = TOKEN.sub(lambda found: self._token(found[0], rng), pattern)
            if AMBIGUOUS.search(pattern) or not AMBIGUOUS.search(text):
                break
        return text

    def _token(self, token: str, rng: np.random.Generator) -> str:
        if not token.isascii():
            return _any(self._other_scripts, rng) if len(token) > 1 and rng.random() < 0.5 else token
        if token[0] in string.digits:
            return self._number(token, rng)
        is_word = token.lower() in self._vocabulary
        if is_word and rng.random() < KEPT_WORDS:
            return token
        if len(token) > 3 and len(token) in self._english and rng.random() < (0.9 if is_word else 0.4):
            return _cased(_any(self._english[len(token)], rng), token)
        while OFFENSIVE.search(word := "".join(_any(self._letters, rng) for _ in token)):
            pass
        return _cased(word, token)

    def _number(self, token: str, rng: np.random.Generator) -> str:
        alike = self._numbers[_shape(token)]

        def digit(place: int) -> str:
            if len(alike) < ENOUGH or rng.random() < ANY_DIGIT:
                return _any(string.digits, rng)
            return _any(alike, rng)[place]

        def part(old: re.Match[str]) -> str:
            if (common := self._parts.get(_role(old))) and rng.random() < KEPT_PARTS:
                return _any(common, rng)
            return "".join(map(digit, range(*old.span())))

        return PART.sub(part, token)


def _any(choices: Sequence[str], rng: np.random.Generator) -> str:
    return choices[int(rng.integers(len(choices)))]
