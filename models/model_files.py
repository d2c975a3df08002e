"""Exported models: a folder with `model.json` and `weights.safetensors`, read without TensorFlow."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from config import ARCHITECTURES, PRETRAINED, Architecture
from models.sizes import disagreement, impossible_size, sizes_of, too_large_for
from plumbing.errors import InputError
from plumbing.plain import read_text, write_whole
from plumbing.records import to_json, validated

FORMAT_VERSION = 1
CARD, WEIGHTS = "model.json", "weights.safetensors"
MAX_WEIGHT_BYTES = 2**30
STAMP = "sizes"  # in the weights' header: those of the architecture that they were saved with


@dataclass(frozen=True)
class Run:
    """One training run that led to a model."""

    command: str
    steps: int
    minutes: float
    hardware: str


@dataclass(frozen=True)
class Card:
    model: Architecture
    looks: tuple[str, ...] = ()
    typefaces: tuple[str, ...] = ()
    runs: tuple[Run, ...] = ()
    format_version: int = FORMAT_VERSION


def model_folder(model: Path | None, task: str) -> Path:
    """`model` is an exported model, an experiment that holds one, or None for the shipped one."""
    if model is None:
        return PRETRAINED / task
    if not model.exists() and model.parent == Path(PRETRAINED.name):  # also where ScanGAN is installed
        return PRETRAINED / model.name if (PRETRAINED / model.name).is_dir() else model
    return model / "model" if (model / "model" / CARD).is_file() else model


def check_version(version: object, source: Path) -> None:
    if str(version) != str(FORMAT_VERSION):
        raise InputError(
            f"{source} has format version {version}; this ScanGAN reads version {FORMAT_VERSION}"
        )


FileIdentity = tuple[int, ...]


def _identity(folder: Path) -> FileIdentity:
    """Changes whenever either file does."""
    identity: FileIdentity = ()
    for name in (CARD, WEIGHTS):
        if not (folder / name).is_file():
            raise InputError(f"{folder} is not a ScanGAN model: it has no {name}")
        file = (folder / name).stat()
        identity += (file.st_dev, file.st_ino, file.st_mtime_ns, file.st_size)
    return identity


def read_card(model: Path | None, task: str) -> Card:
    """The model's description, checked against its weights before memory is taken for any network."""
    folder = model_folder(model, task)
    return _card(folder, task, _identity(folder))


@lru_cache(16)
def _card(folder: Path, task: str, identity: FileIdentity) -> Card:
    try:
        content = json.loads(read_text(folder / CARD))
        check_version(content["format_version"], folder)
        if content["model"]["task"] != task:
            raise InputError(f"{folder} is a model for {content['model']['task']}, not for {task}")
    except ValueError, KeyError, TypeError, RecursionError:
        raise InputError(f"{folder / CARD} does not describe a ScanGAN model") from None
    validated(ARCHITECTURES[task], content["model"], str(folder / CARD))  # alone, for a precise message
    card = validated(Card, content, str(folder / CARD))
    if fault := impossible_size(card.model):
        raise InputError(f"{folder / CARD}: {fault}")
    if fault := _mismatch(card, folder / WEIGHTS):
        raise InputError(f"{folder} does not match its configuration in {CARD}: {fault}")
    return card


def _mismatch(card: Card, weights: Path) -> str | None:
    """Reads only the header of the weights."""
    if weights.stat().st_size > MAX_WEIGHT_BYTES:
        raise InputError(f"{weights} is over the limit of {MAX_WEIGHT_BYTES >> 30} GB for a model")
    try:
        with safe_open(weights, "numpy") as file:
            stamp = dict(json.loads((file.metadata() or {}).get(STAMP, "{}")))
            shapes = [file.get_slice(name).get_shape() for name in file.keys()]  # noqa: SIM118
    except (SafetensorError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{weights} is damaged: {error}") from None
    if max(len(card.looks), len(card.typefaces)) > max(map(max, filter(None, shapes)), default=0):
        return "it names more looks or typefaces than the weights hold"
    return disagreement(card.model, stamp) if stamp else too_large_for(card.model, shapes)


def read_weights(model: Path | None, task: str) -> dict[str, np.ndarray]:
    path = model_folder(model, task) / WEIGHTS
    try:
        weights = {name: array.astype(np.float32) for name, array in load_file(path).items()}
    except (SafetensorError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise InputError(f"{path} holds weights that are not finite")
    return migrated(weights, task)


def migrated(weights: dict[str, np.ndarray], task: str) -> dict[str, np.ndarray]:
    """Leave out a word painter's guide, and a checkpoint's optimiser for it: see `WordsConfig`."""
    return {name: array for name, array in weights.items() if task != "words" or "guide" not in name}


@dataclass(frozen=True, eq=False)
class StoredModel:
    """A model's files, read and checked. `models.loader.load` makes networks of them."""

    folder: Path
    card: Card
    weights: dict[str, np.ndarray]

    @property
    def config(self) -> Any:
        return self.card.model

    @cached_property
    def digest(self) -> str:
        """Of the architecture and the weights."""
        hashed = hashlib.sha256(to_json(self.config).encode())
        for name, array in sorted(self.weights.items()):
            hashed.update(f"{name}{array.shape}".encode())
            hashed.update(array.tobytes())
        return hashed.hexdigest()


def read_model(model: Path | None, task: str) -> StoredModel:
    """The same object for as long as the files stay the same, so that callers can keep what they built."""
    folder = model_folder(model, task)
    return _stored(folder, task, _identity(folder))


@lru_cache(6)
def _stored(folder: Path, task: str, identity: FileIdentity) -> StoredModel:
    return StoredModel(folder, _card(folder, task, identity), read_weights(folder, task))


def write_model(folder: Path, card: Card, weights: dict[str, np.ndarray]) -> None:
    """Matrices are stored in float16: equalised weights are near 1, so this costs nothing visible."""
    folder.mkdir(parents=True, exist_ok=True)
    stored = {name: array.astype(np.float16) if array.ndim > 1 else array for name, array in weights.items()}
    write_whole(folder / WEIGHTS, save(stored, {STAMP: json.dumps(sizes_of(card.model))}), durable=True)
    write_whole(folder / CARD, (to_json(card) + "\n").encode(), durable=True)
