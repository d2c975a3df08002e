"""`infer.py --infer_type dataset`: labelled word pictures for training an OCR."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from inference.datasets import dataset as drawing
from inference.datasets.dataset import Artist, Dataset, DatasetRequest, DrawnWord, corners, jpeg, png
from inference.datasets.formats import IMAGES, LABELS, format_named, write_format
from inference.datasets.merge import checked_shards, merge_shards
from inference.datasets.plan import Part
from inference.datasets.record import (
    BOXES,
    MASKS,
    PREVIEW,
    Record,
    earlier_record,
    has_pictures,
    intact_pictures,
    is_whole,
    knobs_of,
    mask_name,
    picture_name,
    rewind,
    settings_of,
)
from inference.datasets.stream import stream_dataset
from inference.like.artist import LikeArtist
from inference.resuming import ADVICE, program
from plumbing.errors import NOTICES, InputError
from plumbing.output_folder import OutputFolder
from plumbing.progress import advance, say
from plumbing.sheets import contact_sheet

PREVIEW_PICTURES = 120


def write_dataset(request: DatasetRequest, artist: Artist | None = None) -> None:
    """Write the dataset, or the rest of it if the output folder holds a stopped run of the same request."""
    trainer = format_named(request.format)
    if request.merge:
        make = partial(merge_shards, *checked_shards(request))
    elif request.stream:
        return stream_dataset(request, artist)
    else:
        dataset = Dataset(request, artist)
        make = partial(_complete, dataset)
        if not request.output_dir.exists():
            dataset.require_drawable()  # now, so that bad input leaves no folder behind
    with OutputFolder(request.output_dir) as folder:
        record = make(folder)
        own_texts = any(record.settings.get(name) for name in ("words_file", "pattern", "like"))
        count, names = write_format(folder, record.parts, trainer, record.characters, own_texts)
    places = " and ".join(str(folder.path / part) for part in record.parts)
    say(f"{count:,} pictures in {places}, with {', '.join([LABELS, *names])}; see {PREVIEW}")


def _complete(dataset: Dataset, folder: OutputFolder) -> Record:
    settings, parts = settings_of(dataset), [part.name for part in dataset.parts]
    record = earlier_record(folder.path, settings, dataset.request.seed, parts)
    dataset.seed = record.seed if record else dataset.seed
    if record and record.finished and is_whole(folder.path, record):
        say(f"Seed: {record.seed}\nThis dataset is already complete. For a new one, {ADVICE}.")
        return record
    knobs = knobs_of(dataset)
    if record and has_pictures(folder.path, parts):
        record.require_program("words", folder.path)
    intact = [
        intact_pictures(folder.path / part.name, part.indices, dataset.request) for part in dataset.parts
    ]
    if isinstance(artist := dataset.artist, LikeArtist) and not any(intact):
        _write_sheet(artist, folder.path.resolve())
    characters = dataset.characters() if dataset.indices.step > 1 else record.characters if record else ""
    record = Record(
        seed=dataset.seed, settings=settings, knobs=knobs, program=program("words"), characters=characters
    )
    record.save(folder)
    say(f"Seed: {record.seed}")
    for part, done in zip(dataset.parts, intact, strict=True):
        _write_remaining(dataset, part, done, OutputFolder(folder.path / part.name))
    record.finished = True
    record.save(folder)
    return record


def _write_sheet(artist: LikeArtist, dataset: Path) -> None:
    """Write it beside the dataset, since it shows the user's own crops and datasets get passed on."""
    beside, content = OutputFolder(dataset.parent), artist.sheet().encode(errors="replace")
    try:
        beside.write(name := beside.claim(f"{dataset.name}-study", ".html"), content)
        say(f"See the study of the crops in {beside.path / name}")
    except InputError as error:
        NOTICES.info("The study of the crops is not shown: %s", error)


def _write_remaining(dataset: Dataset, part: Part, done: int, folder: OutputFolder) -> None:
    """Labels follow their pictures, so every label names a whole file at any moment."""
    request, total = dataset.request, len(part.indices)
    if done < total:
        done -= done % drawing.BATCH_SIZE  # the same batches as an unbroken run, so the same rounding
    with folder.writing(""):
        for name in (IMAGES, MASKS) if request.masks else (IMAGES,):
            (folder.path / name).mkdir(parents=True, exist_ok=True)
        rewind(folder.path, done)
    if done == total:
        return
    if done:
        say(f"Resuming after {done:,} of {total:,} pictures")
    save = _BatchSaver(folder.path, part.indices.start, request.boxes, request.masks)
    advance(done, total, "pictures")
    with closing(dataset.batches(part, save, done)) as batches:
        for lines in batches:
            if lines.boxes:
                folder.append_line(BOXES, lines.boxes)
            folder.append_line(LABELS, lines.labels)
            advance(done := done + lines.pictures, total, "pictures")


class _BatchLines(NamedTuple):
    pictures: int
    labels: str
    boxes: str


@dataclass(frozen=True)
class _BatchSaver:
    """Workers write the pictures themselves, which leaves only the labels to do in order."""

    path: Path
    first_index: int
    boxes: bool
    masks: bool

    def __call__(self, indices: range, words: Sequence[DrawnWord]) -> _BatchLines:
        folder, labels, boxes = OutputFolder(self.path), [], []
        for index, word in zip(indices, words, strict=True):
            name = picture_name(index)
            folder.write(name, jpeg(word.picture))
            labels.append(f"{name}\t{word.text}")
            if self.masks:
                folder.write(mask_name(index), png(word.mask))
            if self.boxes:
                boxes.append(json.dumps({"file": name, "text": word.text, "boxes": corners(word)}))
        if indices.start == self.first_index:
            folder.write(PREVIEW, png(contact_sheet([word.picture for word in words[:PREVIEW_PICTURES]])))
        return _BatchLines(len(labels), "\n".join(labels), "\n".join(boxes))
