"""What a dataset is asked to be, and drawing it a batch at a time."""

import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

import cv2
import numpy as np

from config import ALPHABET
from dataset_utils.files.labels import read_words
from dataset_utils.sources.patterns import Patterns
from dataset_utils.user_input import NOTICES, InputError, seed_or_fresh
from dataset_utils.workers import spread, worker_count
from inference.datasets.artists import scene_artist
from inference.datasets.plan import TRAINING, VALIDATION, DatasetPlan, Part, shard_indices, split_words
from inference.words.options import SceneOptions

Result = TypeVar("Result")

BATCH_SIZE = 256
BATCHES_A_PROCESS = 3  # fewer would not repay its start
JPEG_QUALITY = 92
DEFAULT_FOLDER = Path("output/dataset")
VALIDATION_SHARES = (0.001, 0.5)
PATTERN_SAMPLES, ALPHABET_SAMPLES = 200, 20_000


@dataclass(frozen=True, kw_only=True)
class DatasetRequest(SceneOptions):
    output_dir: Path = DEFAULT_FOLDER
    count: int | None = None
    words_file: Path | None = None
    column: str | None = None
    encoding: str | None = None
    pattern: Sequence[str] = ()
    validation: float | None = None
    format: str | None = None
    shard: str | None = None
    merge: Sequence[Path] = ()
    boxes: bool = False
    masks: bool = False
    stream: bool = False
    workers: int | None = None  # None: every core


class DrawnWord(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def picture(self) -> np.ndarray: ...  # RGB bytes [height, width, 3]
    @property
    def mask(self) -> np.ndarray: ...  # bytes [height, width]
    @property
    def boxes(self) -> np.ndarray: ...  # pixels [characters, 4, 2]


class Artist(Protocol):
    """One may also have `settings()`, which gives its resolved knobs as plain data for dataset.json."""

    def require_drawable(self, text: str) -> None: ...
    def can_draw(self, text: str) -> bool: ...
    def random_text(self, rng: np.random.Generator) -> str: ...
    def draw_scenes(self, texts: Sequence[str], seeds: Sequence[int]) -> Sequence[DrawnWord]: ...


Finish = Callable[[range, Sequence[DrawnWord]], Result]  # what a worker makes of a batch that it has drawn


class Dataset:
    """A request with its texts read. The artist can be slow to make, so it waits until it is needed."""

    def __init__(self, request: DatasetRequest, artist: Artist | None = None, endless: bool = False) -> None:
        """`endless` allows a dataset without a count, and then it never ends."""
        if request.words_file and request.pattern:
            raise InputError("give either --words_file or --pattern")
        if not request.words_file and (request.column or request.encoding):
            raise InputError("--column and --encoding describe a --words_file, and there is none")
        path, self.request, self._given_artist = request.words_file, request, artist
        self._artist: Artist | None = None
        self.words = read_words(path, request.column, request.encoding) if path else None
        self._patterns = Patterns(request.pattern) if request.pattern else None
        if request.count is None and not self.words and not endless:
            raise InputError("a dataset needs --count or --words_file")
        count = len(self.words or ()) if request.count is None and not endless else request.count
        self.indices = shard_indices(count, request.shard)
        if request.seed is None and self.indices.step > 1:
            raise InputError("--shard needs --seed, the same one for every shard")
        self.parts = [Part("", self.indices, self.words)]
        if request.validation is not None:
            self.parts = self._sides(request.validation, endless)
        self.seed, self.workers = seed_or_fresh(request.seed), worker_count(request.workers)

    def _sides(self, share: float, only_training: bool) -> list[Part]:
        least, most = VALIDATION_SHARES
        if not least <= share <= most:
            raise InputError(f"--validation must be a share from {least} to {most}, not {share}")
        words = split_words(self.words, share) if self.words else {}
        if only_training:
            return [Part(TRAINING, self.indices, words.get(TRAINING), share)]
        total = self.indices.stop
        held_out = len(words[VALIDATION]) if self.request.count is None else max(1, round(share * total))
        counts = {TRAINING: total - held_out, VALIDATION: held_out}
        if min(counts.values()) < self.indices.step:
            raise InputError("--count is too small for every --shard and both sides of --validation")
        return [
            Part(name, shard_indices(count, self.request.shard), words.get(name), share)
            for name, count in counts.items()
        ]

    @property
    def artist(self) -> Artist:
        return self._artist or self.require_drawable()

    def require_drawable(self) -> Artist:
        """Make the artist, which checks the rest of the input."""
        artist = self._given_artist or scene_artist(replace(self.request, seed=self.seed))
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
                DatasetPlan(self.seed, part, self._patterns or artist, artist).text_and_seed(0)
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

    def batches(self, part: Part, finish: Finish[Result], done: int = 0) -> Generator[Result, None, None]:
        """In order, from the part's picture number `done`. Close it when finished."""
        starts = range(done, len(part.indices), BATCH_SIZE)
        jobs = (part.indices[start : start + BATCH_SIZE] for start in starts)
        artist = _Travelling(self.artist, replace(self.request, seed=self.seed))
        make_worker = partial(_Worker, artist, self.seed, part, self._patterns, finish)
        return spread(make_worker, jobs, self.workers, len(starts) // BATCHES_A_PROCESS)

    def __iter__(self) -> Iterator[DrawnWord]:
        with closing(self.batches(self.parts[0], _as_drawn)) as batches:
            for batch in batches:
                yield from batch


def _as_drawn(indices: range, words: Sequence[DrawnWord]) -> Sequence[DrawnWord]:
    return words


@dataclass
class _Travelling:
    """An artist on its way to another process: as it is, or else as the options that make it."""

    artist: Artist
    options: SceneOptions

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            return _arrived, (partial(pickle.loads, pickle.dumps(self.artist)), self.options)
        except (TypeError, AttributeError, pickle.PicklingError):  # it holds an open font or a lock
            return _arrived, (partial(scene_artist, self.options), self.options)


def _arrived(make: Callable[[], Artist], options: SceneOptions) -> _Travelling:
    return _Travelling(make(), options)


class _Worker:
    def __init__(
        self, sent: _Travelling, seed: int, part: Part, patterns: Patterns | None, finish: Finish[Any]
    ) -> None:
        self._artist, self._finish = sent.artist, finish
        self._plan = DatasetPlan(seed, part, patterns or sent.artist, sent.artist)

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
