"""Which text and seed each picture of a dataset gets. Neither depends on batches, shards or restarts."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from plumbing.errors import OPTION, InputError

ENDLESS = 2**62
MAX_TEXT_TRIES = 2000
TRAINING, VALIDATION = "train", "val"  # the folders that PARSeq and Hugging Face look for


class RandomTexts(Protocol):
    def random_text(self, rng: np.random.Generator) -> str: ...


class Judge(Protocol):
    def can_draw(self, text: str) -> bool: ...


def shard_indices(count: int | None, shard: str | None) -> range:
    """The pictures of the whole dataset that belong to this shard. Without a count they never end."""
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", "1/1" if shard is None else shard)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(f"{OPTION.shard} must be I/N with I from 1 to N, such as 1/4, not {shard!r}")
    if count and int(match[2]) > count:
        raise InputError(f"{OPTION.shard} {shard} has more parts than the {count} pictures of {OPTION.count}")
    return range(int(match[1]) - 1, count or ENDLESS, int(match[2]))


def _lot(text: str) -> float:
    """From 0 to 1, by letters and digits alone: a reader that has seen `Word,` has seen `word`."""
    key = "".join(filter(str.isalnum, text.casefold())) or text
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=6).digest()) / 2**48


def split_words(words: Sequence[str], share: float) -> dict[str, list[str]]:
    """The lowest lots are held out, so that even a short list gives its share."""
    lots = list(map(_lot, words))
    if len(distinct := sorted(set(lots))) < 2:
        raise InputError(f"{OPTION.validation} needs at least two different texts in {OPTION.words_file}")
    limit = distinct[min(max(round(share * len(distinct)), 1), len(distinct) - 1)]
    sides: dict[str, list[str]] = {TRAINING: [], VALIDATION: []}
    for word, lot in zip(words, lots, strict=True):
        sides[VALIDATION if lot < limit else TRAINING].append(word)
    return sides


@dataclass(frozen=True)
class Part:
    """A folder's worth of pictures: the whole dataset, or one side of its split."""

    name: str
    indices: range
    words: list[str] | None
    share: float = 0.0  # of random texts, that the validation side holds


class DatasetPlan:
    def __init__(self, seed: int, part: Part, texts: RandomTexts, judge: Judge) -> None:
        words, count = part.words, part.indices.stop
        if words and count < len(words):  # the head of a sorted list would all start with A
            chosen = np.random.default_rng(seed).choice(len(words), count, replace=False)
            words = [words[index] for index in np.sort(chosen)]
        elif words and count == ENDLESS:  # a trainer takes them as they come
            words = [words[index] for index in np.random.default_rng(seed).permutation(len(words))]
        self._seed, self._words, self._texts, self._judge = seed, words, texts, judge
        self._share, self._held_out = part.share, part.name == VALIDATION

    def text_and_seed(self, index: int) -> tuple[str, int]:
        key = (index, 1) if self._held_out else (index,)
        rng = np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=key))
        picture_seed = int(rng.integers(2**31))
        if self._words:
            return self._words[index % len(self._words)], picture_seed
        is_on_this_side = False
        for _ in range(round(MAX_TEXT_TRIES / (self._share if self._held_out else 1))):
            text = self._texts.random_text(rng)
            if not self._share or (_lot(text) < self._share) == self._held_out:
                is_on_this_side = True
                if self._judge.can_draw(text):
                    return text, picture_seed
        if not is_on_this_side:
            raise InputError(
                f"there are too few different texts for this {OPTION.validation}: raise its share"
            )
        raise InputError(
            f"this model or these fonts cannot draw the built-in Latin texts: give {OPTION.words_file}"
        )
