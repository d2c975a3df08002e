"""Which text and seed each picture of a dataset gets. Neither depends on batches, shards or restarts."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from config import InputError

MAX_COUNT = 10**9 - 1  # file names and LMDB keys have nine digits
MAX_TEXT_TRIES = 2000


def shard_indices(count: int, shard: str | None) -> range:
    """The pictures of the whole dataset that belong to this shard."""
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"--count must be from 1 to {MAX_COUNT:,}, not {count}")
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", "1/1" if shard is None else shard)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(f"--shard must be I/N with I from 1 to N, such as 1/4, not {shard!r}")
    if int(match[2]) > count:
        raise InputError(f"--shard {shard} has more parts than the {count} pictures of --count")
    return range(int(match[1]) - 1, count, int(match[2]))


class DatasetPlan:
    def __init__(
        self,
        seed: int,
        count: int,
        words: Sequence[str] | None,
        random_text: Callable[[np.random.Generator], str],
        can_draw: Callable[[str], bool],
    ) -> None:
        if words and count < len(words):  # the head of a sorted list would all start with A
            chosen = np.random.default_rng(seed).choice(len(words), count, replace=False)
            words = [words[index] for index in np.sort(chosen)]
        self._seed = seed
        self._words = words
        self._random_text, self._can_draw = random_text, can_draw

    def text_and_seed(self, index: int) -> tuple[str, int]:
        rng = np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=(index,)))
        picture_seed = int(rng.integers(2**31))
        if self._words:
            return self._words[index % len(self._words)], picture_seed
        for _ in range(MAX_TEXT_TRIES):
            if self._can_draw(text := self._random_text(rng)):
                return text, picture_seed
        raise InputError("this model or these fonts cannot draw the built-in Latin texts: give --words_file")
