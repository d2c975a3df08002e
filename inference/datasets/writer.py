"""`infer.py --infer_type dataset`: labelled word pictures for training an OCR."""

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2
import numpy as np
from tqdm import tqdm

from config import InputError, seed_or_fresh
from dataset_utils.files.labels import read_words
from dataset_utils.files.output_folder import OutputFolder
from dataset_utils.files.sheets import contact_sheet
from dataset_utils.workers import cores, in_order
from inference.datasets.artists import scene_artist
from inference.datasets.formats import IMAGES, LABELS, format_writers, write_format
from inference.datasets.plan import DatasetPlan, shard_indices
from inference.datasets.record import (
    BOXES,
    MASKS,
    PREVIEW,
    Record,
    Settings,
    earlier_record,
    fingerprint,
    mask_name,
    picture_name,
    rewind,
)
from inference.words.options import SceneOptions

BATCH_SIZE = 1024
THREADS = min(cores() + 1, 4)  # more would only queue for the interpreter's lock
JPEG_QUALITY = 92
PREVIEW_PICTURES = 120


@dataclass(frozen=True, kw_only=True)
class DatasetRequest(SceneOptions):
    output_dir: Path = Path("output/dataset")
    count: int | None = None
    words_file: Path | None = None
    format: str | None = None
    shard: str | None = None
    boxes: bool = False
    masks: bool = False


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
    def require_drawable(self, text: str) -> None: ...
    def can_draw(self, text: str) -> bool: ...
    def random_text(self, rng: np.random.Generator) -> str: ...
    def draw_scenes(self, texts: Sequence[str], seeds: Sequence[int]) -> Sequence[DrawnWord]: ...


class BatchLines(NamedTuple):
    labels: list[str]
    boxes: list[str]


class Dataset:
    """A request whose input has all been read and found good. Iterating draws it, a batch at a time."""

    def __init__(self, request: DatasetRequest, artist: Artist | None = None) -> None:
        self.words = words = read_words(request.words_file) if request.words_file else None
        if request.count is None and not words:
            raise InputError("a dataset needs --count or --words_file")
        self.indices = shard_indices(
            len(words or ()) if request.count is None else request.count, request.shard
        )
        if request.seed is None and self.indices.step > 1:
            raise InputError("--shard needs --seed, the same one for every shard")
        self.seed = seed_or_fresh(request.seed)
        self.artist: Artist = artist or scene_artist(request)
        for word in dict.fromkeys(words or ()):
            self.artist.require_drawable(word)

    def plan(self, seed: int) -> DatasetPlan:
        return DatasetPlan(seed, self.indices.stop, self.words, self.artist.random_text, self.artist.can_draw)

    def __iter__(self) -> Iterator[DrawnWord]:
        plan = self.plan(self.seed)
        for start in range(0, len(self.indices), BATCH_SIZE):
            texts, seeds = zip(
                *map(plan.text_and_seed, self.indices[start : start + BATCH_SIZE]), strict=True
            )
            yield from self.artist.draw_scenes(texts, seeds)


def write_dataset(request: DatasetRequest, artist: Artist | None = None) -> None:
    """Write the dataset, or the rest of it if the output folder holds a stopped run of the same request."""
    writers, dataset = format_writers(request.format), Dataset(request, artist)
    indices, settings = dataset.indices, _settings(request, dataset.indices, dataset.words)

    with OutputFolder(request.output_dir) as folder:
        record = earlier_record(folder.path, settings, request.seed, writers)
        if record is None:
            record = Record(seed=dataset.seed, settings=settings)
            record.save(folder)
        print(f"Seed: {record.seed}", flush=True)
        if record.finished:
            print("This dataset is already complete. For a new one, choose another --output_dir.")
        else:
            _DatasetWriter(
                request, folder, dataset.artist, dataset.plan(record.seed), indices
            ).write_remaining()
            record.finished = True
            record.save(folder)
        write_format(folder, writers)
    print(f"{len(indices):,} pictures in {folder.path}, with {', '.join([LABELS, *writers])}; see {PREVIEW}")


def _settings(request: DatasetRequest, indices: range, words: list[str] | None) -> Settings:
    """All that decides the files' content, but for the seed."""
    return {
        "count": indices.stop,
        "shard": f"{indices.start + 1}/{indices.step}",
        "words_file": hashlib.sha256("\n".join(words).encode()).hexdigest()[:16] if words else None,
        "boxes": request.boxes,
        "masks": request.masks,
        "truncation_psi": request.truncation_psi,
        "model": fingerprint(request.model),
        "style": fingerprint(request.style),
        "style_image": fingerprint(request.style_image),
        "fonts": fingerprint(request.fonts),
    }


@dataclass(frozen=True)
class _DatasetWriter:
    request: DatasetRequest
    folder: OutputFolder
    artist: Artist
    plan: DatasetPlan
    indices: range

    def write_remaining(self) -> None:
        """Labels follow their pictures, so every label names a whole file at any moment."""
        total = len(self.indices)
        with self.folder.writing(""):
            done = rewind(self.folder.path, self.indices, BATCH_SIZE)
            (self.folder.path / IMAGES).mkdir(exist_ok=True)
            if self.request.masks:
                (self.folder.path / MASKS).mkdir(exist_ok=True)
        if done:
            print(f"Resuming after {done:,} of {total:,} pictures", flush=True)
        starts = range(done, total, BATCH_SIZE)
        pause = 0.2 if sys.stderr.isatty() else 10
        with (
            tqdm(total=total, initial=done, unit=" pictures", mininterval=pause, smoothing=0.05) as progress,
            closing(in_order(ThreadPoolExecutor(THREADS), self._write_batch, starts, THREADS)) as batches,
        ):
            for lines in batches:
                if lines.boxes:
                    self.folder.append_line(BOXES, "\n".join(lines.boxes))
                self.folder.append_line(LABELS, "\n".join(lines.labels))
                progress.update(len(lines.labels))

    def _write_batch(self, start: int) -> BatchLines:
        indices = self.indices[start : start + BATCH_SIZE]
        texts, seeds = zip(*map(self.plan.text_and_seed, indices), strict=True)
        words = self.artist.draw_scenes(texts, seeds)
        lines = BatchLines([], [])
        for index, word in zip(indices, words, strict=True):
            name = picture_name(index)
            self.folder.write(name, _encode(word.picture, ".jpg", cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
            lines.labels.append(f"{name}\t{word.text}")
            if self.request.masks:
                self.folder.write(mask_name(index), _encode(word.mask, ".png"))
            if self.request.boxes:
                corners = word.boxes.astype(float).round(1).tolist()
                lines.boxes.append(json.dumps({"file": name, "text": word.text, "boxes": corners}))
        if start == 0:
            sheet = contact_sheet([word.picture for word in words[:PREVIEW_PICTURES]])
            self.folder.write(PREVIEW, _encode(sheet, ".png"))
        return lines


def _encode(picture: np.ndarray, suffix: str, *options: int) -> bytes:
    if picture.ndim == 3:
        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    return cv2.imencode(suffix, picture, options)[1].tobytes()
