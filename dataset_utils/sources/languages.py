"""Which language some texts are in, and its words."""

import gzip
import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import regex

LANGUAGES = {
    "Latin": ("en", "de", "fr", "es", "it", "pt", "nl", "lv", "eu"),
    "Cyrillic": ("ru",),
    "Arabic": ("ar", "fa"),
}
WORD = regex.compile(r"(?<![\p{L}\d])\p{L}{4,}(?![\p{L}\d])")
LEAST_WORDS, LEAST_SHARE, SURE_SHARE = 8, 0.25, 0.55


@cache
def frequencies(language: str) -> dict[str, int]:
    """Return how often each lower-case word of the language occurs."""
    return json.loads(
        gzip.decompress(files("spellchecker").joinpath(f"resources/{language}.json.gz").read_bytes())
    )


def language_of(texts: Sequence[str]) -> str | None:
    """Name the language whose dictionary holds the most of the texts' words. Codes and numbers have none."""
    words = {word.lower() for text in texts for word in WORD.findall(text)}
    shares: dict[str, float] = {}
    for script, languages in LANGUAGES.items():
        if sum(bool(regex.match(rf"\p{{{script}}}", word)) for word in words) >= max(
            LEAST_WORDS, 0.1 * len(texts)
        ):
            for language in languages:
                if max(shares.values(), default=0) < SURE_SHARE:  # each dictionary is slow to load
                    shares[language] = len(words & frequencies(language).keys()) / len(words)
    return max(shares, key=shares.__getitem__) if max(shares.values(), default=0) >= LEAST_SHARE else None
