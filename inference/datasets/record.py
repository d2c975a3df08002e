"""dataset.json, and finding where a stopped run left off. labels.tsv is the journal of finished pictures."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from pydantic import Field, ValidationError

from inference import resuming
from inference.datasets.dataset import Dataset, DatasetRequest
from inference.datasets.formats import FORMAT_FILES, IMAGES, LABELS, labels_in
from inference.datasets.plan import TRAINING, VALIDATION
from inference.resuming import ADVICE, RunRecord, Settings
from plumbing.errors import InputError
from plumbing.output_folder import OutputFolder
from plumbing.plain import write_whole

RECORD = "dataset.json"
BOXES = "boxes.jsonl"
MASKS = "masks"
PREVIEW = "preview.png"
PARTIAL_FILE = re.compile(r"\.(\d{9}|preview|dataset)\.\w+\.\d+\.partial")


class Record(RunRecord):
    knobs: Settings = Field(default_factory=dict)  # the artist's own, resolved
    characters: str = ""  # of the whole dataset, where this folder began as a shard
    finished: bool = False

    def save(self, folder: OutputFolder) -> None:
        with folder.writing(RECORD):
            write_whole(folder.path / RECORD, f"{self.model_dump_json(indent=2)}\n".encode(), durable=True)

    @property
    def parts(self) -> tuple[str, ...]:
        return (TRAINING, VALIDATION) if self.settings.get("validation") else ("",)


def picture_name(index: int) -> str:
    return f"{IMAGES}/{index:09}.jpg"


def mask_name(index: int) -> str:
    return f"{MASKS}/{index:09}.png"


def settings_of(dataset: Dataset) -> Settings:
    """Return all that the user chose and that decides the files' content, but for the seed."""
    indices, words = dataset.indices, dataset.words
    return resuming.settings_of(dataset.request) | {
        "count": indices.stop,
        "shard": f"{indices.start + 1}/{indices.step}",
        "words_file": hashlib.sha256("\n".join(words).encode()).hexdigest()[:16] if words else None,
    }


def knobs_of(dataset: Dataset) -> Settings:
    return json.loads(json.dumps(getattr(dataset.artist, "settings", dict)()))


def read_record(folder: Path) -> Record:
    try:
        return Record.model_validate_json((folder / RECORD).read_bytes())
    except ValidationError:
        raise InputError(f"{folder / RECORD} was not written by this version of ScanGAN: {ADVICE}") from None


def has_pictures(folder: Path, parts: Iterable[str]) -> bool:
    return any((folder / part / LABELS).exists() or any((folder / part / IMAGES).glob("*")) for part in parts)


def earlier_record(folder: Path, settings: Settings, seed: int | None, parts: Sequence[str]) -> Record | None:
    """The record of this same dataset, if the folder has one. Anything else in the way is an error."""
    if (folder / RECORD).exists():
        record = read_record(folder)
        if not (flags := record.differences(settings, seed)):
            return record
        if has_pictures(folder, record.parts):  # else that run failed before its first picture
            raise InputError(
                f"{folder} holds a dataset made with a different {', '.join(flags)}: "
                f"repeat its command or {ADVICE}"
            )
    for part in parts:
        for name in (LABELS, IMAGES, MASKS, BOXES, PREVIEW, *FORMAT_FILES):
            path = folder / part / name
            if path.is_file() or any(path.glob("*")):
                raise InputError(f"{folder / part} already holds {name}: {ADVICE}")
    return None


def is_whole(folder: Path, record: Record) -> bool:
    """Whether every label still has its files. Someone may have weeded out pictures with their lines."""
    for part in (folder / name for name in record.parts):
        if not (part / LABELS).is_file() or (record.settings.get("boxes") and not (part / BOXES).is_file()):
            return False
        for picture, _ in labels_in(part):
            if not _has_files(part, picture, bool(record.settings.get("masks"))):
                return False
    return record.finished


def _has_files(folder: Path, picture: str, masks: bool) -> bool:
    return (folder / picture).is_file() and (
        not masks or (folder / MASKS / f"{Path(picture).stem}.png").is_file()
    )


def intact_pictures(folder: Path, indices: range, request: DatasetRequest) -> int:
    """How many pictures, from the first, have their label and all their files."""
    lines = done = 0
    if (folder / LABELS).exists():
        with (folder / LABELS).open("rb") as file:
            for line in file:
                name = picture_name(indices[lines]) if lines < len(indices) else "\n"
                if not (line.startswith(f"{name}\t".encode()) or name.encode().startswith(line)):
                    raise InputError(f"cannot resume: line {lines + 1} of {folder / LABELS} has been changed")
                done += done == lines and line.endswith(b"\n") and _has_files(folder, name, request.masks)
                lines += 1
    if not request.boxes:
        return done
    if not (folder / BOXES).exists():
        return 0
    with (folder / BOXES).open("rb") as file:
        return min(done, sum(line.endswith(b"\n") for line in file))


def rewind(folder: Path, done: int) -> None:
    """Cut the label files back to this many lines."""
    for name in (LABELS, BOXES):
        if (folder / name).exists():
            with (folder / name).open("r+b") as file:
                file.truncate(sum(map(len, islice(file, done))))
    for place in (folder, folder / IMAGES, folder / MASKS):
        _remove_partial_files(place)


def _remove_partial_files(folder: Path) -> None:
    if folder.is_dir():
        with os.scandir(folder) as entries:  # glob would hold every name in memory
            for entry in entries:
                if PARTIAL_FILE.fullmatch(entry.name):
                    Path(entry.path).unlink()
