"""What a dataset is asked to be, and drawing it a batch at a time."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, Protocol

import cv2
import numpy as np

from config import ALPHABET
from dataset_utils.sources.patterns import Patterns
from inference.datasets.plan import TRAINING, VALIDATION, DatasetPlan, Part, shard_indices, split_words
from inference.datasets.request import DatasetRequest
from inference.like.artist import LikeArtist
from inference.words.scenes import SceneArtist
from inference.words.word import DrawnWord
from plumbing.errors import NOTICES, OPTION, InputError, seed_or_fresh
from plumbing.labels import read_words
from plumbing.workers import parallel_map, worker_count

BATCH_SIZE = 256
BATCHES_A_PROCESS = 3  # fewer would not repay its start
JPEG_QUALITY = 92
PATTERN_SAMPLES, ALPHABET_SAMPLES = 200, 20_000


class Artist(Protocol):
    """One may also have `settings()`, which gives its resolved knobs as plain data for dataset.json."""

    def require_drawable(self, text: str) -> None: ...
    def can_draw(self, text: str) -> bool: ...
    def random_text(self, rng: np.random.Generator) -> str: ...
    def draw_scenes(self, texts: Sequence[str], seeds: Sequence[int]) -> Sequence[DrawnWord]: ...


type Finish[Result] = Callable[[range, Sequence[DrawnWord]], Result]  # what a worker makes of its batch


class Dataset:
    """A request with its texts read. The artist can be slow to make, so it waits until it is needed."""

    def __init__(self, request: DatasetRequest, artist: Artist | None = None, endless: bool = False) -> None:
        """`endless` allows a dataset without a count, and then it never ends."""
        if request.words_file and request.pattern:
            raise InputError(f"give either {OPTION.words_file} or {OPTION.pattern}")
        path, self.request, self._given_artist = request.words_file, request, artist
        self._artist: Artist | None = None
        self.words = read_words(path, request.column, request.encoding) if path else None
        self._patterns = Patterns(request.pattern) if request.pattern else None
        self._source = None if request.like else self._patterns  # crops give a pattern's texts their shapes
        if request.count is None and not self.words and not endless:
            raise InputError(f"a dataset needs {OPTION.count} or {OPTION.words_file}")
        count = len(self.words or ()) if request.count is None and not endless else request.count
        self.indices = shard_indices(count, request.shard)
        if request.seed is None and self.indices.step > 1:
            raise InputError(f"{OPTION.shard} needs {OPTION.seed}, the same one for every shard")
        self.parts = [Part("", self.indices, self.words)]
        if request.validation is not None:
            self.parts = self._sides(request.validation, endless)
        self.seed, self.workers = seed_or_fresh(request.seed), worker_count(request.workers)

    def _sides(self, share: float, only_training: bool) -> list[Part]:
        words = split_words(self.words, share) if self.words else {}
        if only_training:
            return [Part(TRAINING, self.indices, words.get(TRAINING), share)]
        total = self.indices.stop
        held_out = len(words[VALIDATION]) if self.request.count is None else max(1, round(share * total))
        counts = {TRAINING: total - held_out, VALIDATION: held_out}
        if min(counts.values()) < self.indices.step:
            raise InputError(
                f"{OPTION.count} is too small for every {OPTION.shard} and both sides of {OPTION.validation}"
            )
        return [
            Part(name, shard_indices(count, self.request.shard), words.get(name), share)
            for name, count in counts.items()
        ]

    @property
    def artist(self) -> Artist:
        return self._artist or self.require_drawable()

    def require_drawable(self) -> Artist:
        """Make the artist, which checks the rest of the input."""
        artist = self._given_artist or (LikeArtist if self.request.like else SceneArtist)(self.request)
        for word in dict.fromkeys(self.words or ()):
            artist.require_drawable(word)
        if self._patterns:
            rng = np.random.default_rng(0)
            samples = [self._patterns.random_text(rng) for _ in range(PATTERN_SAMPLES)]
            undrawable = [text for text in samples if not artist.can_draw(text)]
            if len(undrawable) > len(samples) / 2:
                artist.require_drawable(undrawable[0])
            if undrawable:
                share = 100 * len(undrawable) / len(samples)
                NOTICES.info(
                    "About %.0f%% of the pattern's texts cannot be drawn, such as %r", share, undrawable[0]
                )
        if self.request.validation:
            for part in self.parts:
                DatasetPlan(self.seed, part, self._source or artist, artist).text_and_seed(0)
        self._artist = artist
        return artist

    def characters(self) -> str:
        """All that any picture may show, found without planning every one."""
        if self.words or self._patterns:
            found = self._patterns.characters if self._patterns else set("".join(self.words or ()))
        else:
            rng = np.random.default_rng(0)
            found = set(ALPHABET).union(*(self.artist.random_text(rng) for _ in range(ALPHABET_SAMPLES)))
        return "".join(sorted(found))

    def batches[Result](self, part: Part, finish: Finish[Result], done: int = 0) -> Generator[Result]:
        """In order, from the part's picture number `done`. Close it when finished."""
        starts = range(done, len(part.indices), BATCH_SIZE)
        jobs = (part.indices[start : start + BATCH_SIZE] for start in starts)
        make_worker = partial(_Worker, self.artist, self.seed, part, self._source, finish)
        return parallel_map(make_worker, jobs, self.workers, len(starts) // BATCHES_A_PROCESS)

    def first(self, count: int) -> Sequence[DrawnWord]:
        part = self.parts[0]
        return _Worker(self.artist, self.seed, part, self._source, _as_drawn)(part.indices[:count])

    def __iter__(self) -> Iterator[DrawnWord]:
        with closing(self.batches(self.parts[0], _as_drawn)) as batches:
            for batch in batches:
                yield from batch


def _as_drawn(indices: range, words: Sequence[DrawnWord]) -> Sequence[DrawnWord]:
    return words


class _Worker:
    def __init__(
        self, artist: Artist, seed: int, part: Part, patterns: Patterns | None, finish: Finish[Any]
    ) -> None:
        self._artist, self._finish = artist, finish
        self._plan = DatasetPlan(seed, part, patterns or artist, artist)

    def __call__(self, indices: range) -> Any:
        texts, seeds = zip(*map(self._plan.text_and_seed, indices), strict=True)
        return self._finish(indices, self._artist.draw_scenes(texts, seeds))


def jpeg(picture: np.ndarray) -> bytes:
    return _encoded(picture, ".jpg", cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY)


def png(picture: np.ndarray) -> bytes:
    return _encoded(picture, ".png")


def _encoded(picture: np.ndarray, suffix: str, *options: int) -> bytes:
    if picture.ndim == 3:
        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    return cv2.imencode(suffix, picture, options)[1].tobytes()


def corners(word: DrawnWord) -> list[Any]:
    return word.boxes.astype(float).round(1).tolist()
