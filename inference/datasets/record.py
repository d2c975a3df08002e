"""dataset.json, and finding where a stopped run left off. labels.tsv is the journal of finished pictures."""

import hashlib
import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, NonNegativeInt, ValidationError

from config import InputError
from dataset_utils.files.output_folder import OutputFolder
from dataset_utils.files.plain import write_whole
from inference.datasets.formats import IMAGES, LABELS

RECORD = "dataset.json"
BOXES = "boxes.jsonl"
MASKS = "masks"
PREVIEW = "preview.png"
PARTIAL_FILE = re.compile(r"\.(\d{9}|preview|dataset)\.\w+\.\d+\.partial")
SAMPLED_BYTES = 2**16

Settings = dict[str, bool | int | float | str | None]


class Record(BaseModel):
    version: Literal[1] = 1
    seed: NonNegativeInt
    settings: Settings
    finished: bool = False

    def save(self, folder: OutputFolder) -> None:
        with folder.writing(RECORD):
            write_whole(folder.path / RECORD, f"{self.model_dump_json(indent=2)}\n".encode(), durable=True)


def picture_name(index: int) -> str:
    return f"{IMAGES}/{index:09}.jpg"


def mask_name(index: int) -> str:
    return f"{MASKS}/{index:09}.png"


def fingerprint(path: Path | np.ndarray | None) -> str | None:
    """Tells whether a file or folder has changed, from sizes and last bytes: a folder may hold gigabytes."""
    if path is None:
        return None
    if isinstance(path, np.ndarray):
        return hashlib.sha256(path.tobytes()).hexdigest()[:16]
    files = [path]
    if path.is_dir():
        files = [file for file in sorted(path.rglob("*")) if not file.name.startswith(".")]
    digest = hashlib.sha256()
    for file in files:
        if file.is_file():
            with file.open("rb") as opened:
                size = opened.seek(0, os.SEEK_END)
                opened.seek(max(0, size - SAMPLED_BYTES))
                digest.update(b"%d:%b" % (size, opened.read()))
    return digest.hexdigest()[:16]


def earlier_record(
    folder: Path, settings: Settings, seed: int | None, more_names: Iterable[str]
) -> Record | None:
    """The record of this same dataset, if the folder has one. Anything else in the way is an error."""
    advice = "choose another --output_dir"
    if not (folder / RECORD).exists():
        for name in (LABELS, IMAGES, MASKS, BOXES, PREVIEW, *more_names):
            if (folder / name).exists():
                raise InputError(f"{folder} already holds {name}: {advice}")
        return None
    try:
        record = Record.model_validate_json((folder / RECORD).read_bytes())
    except ValidationError:
        raise InputError(f"{folder / RECORD} was not written by this version of ScanGAN: {advice}") from None
    changed = [name for name, value in settings.items() if record.settings.get(name) != value]
    if seed not in (None, record.seed):
        changed.append("seed")
    if not changed:
        return record
    if not (folder / LABELS).exists() and not any((folder / IMAGES).glob("*")):
        return None  # that run failed before its first picture
    flags = ", ".join(f"--{name}" for name in changed)
    raise InputError(
        f"{folder} holds a dataset made with a different {flags}: repeat its command or {advice}"
    )


def rewind(folder: Path, indices: range, batch_size: int) -> int:
    """Cut the label files back to the last whole batch, and return the number of pictures in them."""
    done = 0
    if (folder / LABELS).exists():
        with (folder / LABELS).open("rb") as file:
            for line in file:
                expected = f"{picture_name(indices[done])}\t".encode() if done < len(indices) else b"\n"
                if not (line.startswith(expected) or expected.startswith(line)):
                    raise InputError(f"cannot resume: line {done + 1} of {folder / LABELS} has been changed")
                done += line.endswith(b"\n")
    if done < len(indices):
        done -= done % batch_size  # the same batches as an unbroken run, so the same rounding
    for name in (LABELS, BOXES):
        if (folder / name).exists():
            with (folder / name).open("r+b") as file:
                file.truncate(sum(map(len, islice(file, done))))
    for place in (folder, folder / IMAGES, folder / MASKS):
        _remove_partial_files(place)
    return done


def _remove_partial_files(folder: Path) -> None:
    if folder.is_dir():
        with os.scandir(folder) as entries:  # glob would hold every name in memory
            for entry in entries:
                if PARTIAL_FILE.fullmatch(entry.name):
                    Path(entry.path).unlink()
