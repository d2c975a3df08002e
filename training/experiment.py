"""An experiment's folder: its recipe, checkpoints and exported model."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from config import EXPERIMENTS, Config, InputError, to_json, validated
from dataset_utils.files.plain import write_whole
from models.model_files import FORMAT_VERSION, Card, check_version

KEPT_CHECKPOINTS = 2
CHANGEABLE = (
    "steps",
    "workers",
    "log_every",
    "save_minutes",
)  # on resuming; the checkpoint's other settings win


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a run, besides its time limit."""

    config: Config
    data: tuple[str, ...]
    command: str
    start: Card | None = None

    def continued_as(self, asked: "Recipe", folder: Path) -> "Recipe":
        """This saved recipe with the new command's limits. A command for some other run is refused."""
        if (asked.config.model, asked.data) != (self.config.model, self.data):
            raise InputError(f"{folder} holds a run of another model or other data: name a new --experiment")
        limits = {name: getattr(asked.config.training, name) for name in CHANGEABLE}
        return replace(self, config=replace(self.config, training=replace(self.config.training, **limits)))


@dataclass(frozen=True)
class Checkpoint:
    recipe: Recipe
    step: int
    seconds: float
    format_version: int = FORMAT_VERSION


class Experiment:
    def __init__(self, name: str) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,99}", name):
            raise InputError(f"an experiment's name takes letters, digits, '.', '-' and '_', not {name!r}")
        self.folder = EXPERIMENTS / name
        self.checkpoints, self.logs = self.folder / "checkpoints", self.folder / "logs"
        self.model = self.folder / "model"

    def _saved(self) -> list[Path]:
        return sorted(self.checkpoints.glob("step-*.safetensors"))

    def latest(self) -> Checkpoint | None:
        if not (saved := self._saved()):
            return None
        try:
            with safe_open(saved[-1], "numpy") as file:
                content = json.loads(file.metadata()["scangan"])
            check_version(content["format_version"], saved[-1])
        except (SafetensorError, KeyError, TypeError, ValueError):
            raise InputError(f"{saved[-1]} is damaged: remove it to resume from the one before") from None
        return validated(Checkpoint, content, str(saved[-1]))

    def latest_weights(self) -> dict[str, np.ndarray]:
        return load_file(self._saved()[-1])

    def save(self, checkpoint: Checkpoint, weights: dict[str, np.ndarray]) -> None:
        self.checkpoints.mkdir(parents=True, exist_ok=True)
        for leftover in self.checkpoints.glob(".*.partial"):
            leftover.unlink()
        content = save(weights, {"scangan": to_json(checkpoint)})
        write_whole(self.checkpoints / f"step-{checkpoint.step:09d}.safetensors", content, durable=True)
        for old in self._saved()[:-KEPT_CHECKPOINTS]:
            old.unlink()
