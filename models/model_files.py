"""Exported models: a folder with `model.json` and `weights.safetensors`, read without TensorFlow."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from config import ARCHITECTURES, PRETRAINED, Architecture, InputError, to_json, validated
from dataset_utils.files.plain import read_text, write_whole

FORMAT_VERSION = 1
CARD, WEIGHTS = "model.json", "weights.safetensors"
MAX_WEIGHT_BYTES = 2**30
MAX_DIMENSION = 4096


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
    return model / "model" if (model / "model" / CARD).is_file() else model


def check_version(version: object, source: Path) -> None:
    if str(version) != str(FORMAT_VERSION):
        raise InputError(
            f"{source} has format version {version}; this ScanGAN reads version {FORMAT_VERSION}"
        )


def _sizes(content: object) -> Iterator[float]:
    if isinstance(content, dict | list):
        for part in content.values() if isinstance(content, dict) else content:
            yield from _sizes(part)
    elif isinstance(content, int | float):
        yield content


def _least_bytes(model: Architecture) -> int:
    """Well under what the generator's convolutions take."""
    networks = filter(None, (getattr(model, name, None) for name in ("pen", "painter")))
    return sum(2 * level.convs * level.channels**2 for one in networks for level in one.synthesis.levels)


def read_card(model: Path | None, task: str) -> Card:
    folder = model_folder(model, task)
    for name in (CARD, WEIGHTS):
        if not (folder / name).is_file():
            raise InputError(f"{folder} is not a ScanGAN model: it has no {name}")
    try:
        content = json.loads(read_text(folder / CARD))
        check_version(content["format_version"], folder)
        if content["model"]["task"] != task:
            raise InputError(f"{folder} is a model for {content['model']['task']}, not for {task}")
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{folder / CARD} does not describe a ScanGAN model") from None
    validated(ARCHITECTURES[task], content["model"], str(folder / CARD))  # alone, for a precise message
    if not all(0 <= size <= MAX_DIMENSION for size in _sizes(content["model"])):
        raise InputError(f"{folder / CARD} has a size that is negative or over the limit of {MAX_DIMENSION}")
    card, stored = validated(Card, content, str(folder / CARD)), (folder / WEIGHTS).stat().st_size
    if stored > MAX_WEIGHT_BYTES:
        raise InputError(f"{folder / WEIGHTS} is over the limit of {MAX_WEIGHT_BYTES >> 30} GB for a model")
    if _least_bytes(card.model) > stored:  # before memory is taken for networks that cannot be there
        raise InputError(f"{folder / WEIGHTS} is damaged or does not match {CARD}: it is too small")
    return card


def read_weights(model: Path | None, task: str) -> dict[str, np.ndarray]:
    path = model_folder(model, task) / WEIGHTS
    try:
        weights = {name: array.astype(np.float32) for name, array in load_file(path).items()}
    except (SafetensorError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise InputError(f"{path} holds weights that are not finite")
    return weights


@dataclass(frozen=True, eq=False)
class StoredModel:
    """A model's files, read and checked. `models.loader.load` makes networks of them."""

    folder: Path
    card: Card
    weights: dict[str, np.ndarray]

    @property
    def config(self) -> Any:
        return self.card.model


def read_model(model: Path | None, task: str) -> StoredModel:
    """The same object for as long as the files stay the same, so that callers can keep what they built."""
    folder, card = model_folder(model, task), read_card(model, task)
    weights = (folder / WEIGHTS).stat()
    return _stored(folder, card, (weights.st_dev, weights.st_ino, weights.st_mtime_ns, weights.st_size))


@lru_cache(6)
def _stored(folder: Path, card: Card, file_identity: tuple[int, ...]) -> StoredModel:
    return StoredModel(folder, card, read_weights(folder, card.model.task))


def write_model(folder: Path, card: Card, weights: dict[str, np.ndarray]) -> None:
    """Matrices are stored in float16: equalised weights are near 1, so this costs nothing visible."""
    folder.mkdir(parents=True, exist_ok=True)
    stored = {name: array.astype(np.float16) if array.ndim > 1 else array for name, array in weights.items()}
    write_whole(folder / WEIGHTS, save(stored), durable=True)
    write_whole(folder / CARD, (to_json(card) + "\n").encode(), durable=True)
