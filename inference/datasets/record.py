"""dataset.json, and finding where a stopped run left off. labels.tsv is the journal of finished pictures."""

import dataclasses
import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, JsonValue, NonNegativeInt, ValidationError

from config import PRETRAINED
from dataset_utils.files import fingerprints
from dataset_utils.files.output_folder import OutputFolder
from dataset_utils.files.plain import write_whole
from dataset_utils.user_input import InputError
from inference.datasets.dataset import Dataset, DatasetRequest
from inference.datasets.formats import FORMAT_FILES, IMAGES, LABELS, labels_in
from inference.datasets.plan import TRAINING, VALIDATION
from inference.words.options import SceneOptions
from models.model_files import WEIGHTS, model_folder

RECORD = "dataset.json"
BOXES = "boxes.jsonl"
MASKS = "masks"
PREVIEW = "preview.png"
PARTIAL_FILE = re.compile(r"\.(\d{9}|preview|dataset)\.\w+\.\d+\.partial")
DRAWING_PACKAGES = ("aster_ocr", "dataset_utils", "inference", "models", "projector")
ADVICE = "choose another --output_dir"

Settings = dict[str, JsonValue]


class Record(BaseModel):
    version: Literal[1] = 1
    seed: NonNegativeInt
    settings: Settings
    knobs: Settings = {}  # the artist's own, resolved
    program: str = ""
    characters: str = ""  # of the whole dataset, where this folder began as a shard
    finished: bool = False

    def save(self, folder: OutputFolder) -> None:
        with folder.writing(RECORD):
            write_whole(folder.path / RECORD, f"{self.model_dump_json(indent=2)}\n".encode(), durable=True)

    @property
    def parts(self) -> tuple[str, ...]:
        return (TRAINING, VALIDATION) if self.settings.get("validation") else ("",)

    def differences(self, settings: Settings, seed: int | None) -> list[str]:
        """The flags that differ. A record that is older than a flag has that flag's default."""
        defaults = _chosen(DatasetRequest())
        own = {name: self.settings.get(name, defaults.get(name)) for name in settings}
        changed = [name for name, value in settings.items() if own[name] != value]
        return [f"--{name}" for name in changed + ["seed"] * (seed not in (None, self.seed))]


def picture_name(index: int) -> str:
    return f"{IMAGES}/{index:09}.jpg"


def mask_name(index: int) -> str:
    return f"{MASKS}/{index:09}.png"


def fingerprint(path: Path | np.ndarray | None) -> str | None:
    if isinstance(path, np.ndarray):
        return fingerprints.fingerprint([path.tobytes()])
    return None if path is None else fingerprints.quick_fingerprint(path)


@cache
def program() -> str:
    """Of the code that draws and the shipped weights. A version number would miss a checkout's changes."""
    root = PRETRAINED.parent
    sources = [file for package in DRAWING_PACKAGES for file in sorted((root / package).rglob("*.py"))]
    weights = [PRETRAINED / task / WEIGHTS for task in ("words", "ocr", "ink")]
    code = (file.read_bytes().replace(b"\r\n", b"\n") for file in [root / "config.py", *sources])
    return fingerprints.fingerprint([*code, *weights])


def _plain(value: Any) -> Any:
    """As it comes back from JSON, with a fingerprint for each path or array."""
    if isinstance(value, Path | np.ndarray):
        return fingerprint(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(part) for key, part in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _chosen(request: DatasetRequest) -> Settings:
    names = [field.name for field in dataclasses.fields(SceneOptions) if field.name != "seed"]
    return {
        name: _plain(getattr(request, name)) for name in ("pattern", "validation", "boxes", "masks", *names)
    }


def settings_of(dataset: Dataset) -> Settings:
    """All that the user chose and that decides the files' content, but for the seed."""
    request, indices, words = dataset.request, dataset.indices, dataset.words
    model = request.model and model_folder(request.model, "words")  # not an experiment's logs
    return {
        "count": indices.stop,
        "shard": f"{indices.start + 1}/{indices.step}",
        "words_file": hashlib.sha256("\n".join(words).encode()).hexdigest()[:16] if words else None,
        **_chosen(dataclasses.replace(request, model=model)),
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
