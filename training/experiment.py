"""An experiment's folder: its recipe, checkpoints and exported model."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from config import EXPERIMENTS, Config, QrConfig, with_offset
from models.model_files import FORMAT_VERSION, Card, check_version, migrated
from plumbing.errors import OPTION, InputError
from plumbing.plain import write_whole
from plumbing.records import to_json, validated

KEPT_CHECKPOINTS = 2
# On resuming; the checkpoint's other settings win.
CHANGEABLE = (
    "steps",
    "workers",
    "log_every",
    "save_minutes",
)


@dataclass(frozen=True)
class RunSettings:
    """Everything that decides a run, besides its time limit."""

    config: Config
    data: tuple[str, ...]
    command: str
    start: Card | None = None
    # Of each folder of data, and of the starting weights. The first release's checkpoints have none.
    data_fingerprints: tuple[str, ...] | None = None
    start_fingerprint: str | None = None

    @property
    def starts_from_shipped(self) -> bool:
        return bool(re.search(r" --init[ =]pretrained( |$)", self.command))

    def continued_as(self, asked: RunSettings, folder: Path) -> RunSettings:
        """This saved recipe with the new command's limits and paths. A command for another run is refused."""
        if fault := self._difference(asked):
            raise InputError(
                f"{folder} holds a run {fault}: name a new {OPTION.experiment}, "
                f"or resume it with {self.command}"
            )
        limits = {name: getattr(asked.config.training, name) for name in CHANGEABLE}
        config = replace(self.config, training=replace(self.config.training, **limits))
        return replace(asked, config=config, command=self.command)

    def _difference(self, asked: RunSettings) -> str | None:
        if asked.start != self.start or self.start_fingerprint not in (None, asked.start_fingerprint):
            return f"with another {OPTION.init}"
        model, saved = asked.config.model, self.config.model
        if isinstance(saved, QrConfig) and model.kind == saved.kind == "paper qr":
            model = with_offset(model, saved.offset)  # as with a setting, the checkpoint's wins
        if model != saved:
            return "of another model"
        if self.data_fingerprints is None:
            same = [Path(path).resolve() for path in self.data] == [
                Path(path).resolve() for path in asked.data
            ]
        else:
            same = self.data_fingerprints == asked.data_fingerprints
        return None if same else f"on other pictures or labels than {OPTION.data} now holds"


@dataclass(frozen=True)
class Checkpoint:
    recipe: RunSettings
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
        except SafetensorError, KeyError, TypeError, ValueError:
            raise InputError(f"{saved[-1]} is damaged: remove it to resume from the one before") from None
        return validated(Checkpoint, content, str(saved[-1]))

    def require_unused(self) -> None:
        """For a run that starts from its first step, and would end by replacing whatever model is there."""
        for kept in (self.model, self.folder / "snapshot"):
            if kept.is_dir() and any(kept.iterdir()):
                raise InputError(
                    f"{self.folder} holds a trained model but no checkpoint to resume: name a new "
                    f"{OPTION.experiment}, with {OPTION.init} {kept} to go on from that model"
                )

    def latest_weights(self) -> dict[str, np.ndarray]:
        saved = self.latest()
        assert saved
        return migrated(load_file(self._saved()[-1]), saved.recipe.config.model.task)

    def save(self, checkpoint: Checkpoint, weights: dict[str, np.ndarray]) -> None:
        self.checkpoints.mkdir(parents=True, exist_ok=True)
        for leftover in self.checkpoints.glob(".*.partial"):
            leftover.unlink()
        content = save(weights, {"scangan": to_json(checkpoint)})
        write_whole(self.checkpoints / f"step-{checkpoint.step:09d}.safetensors", content, durable=True)
        for old in self._saved()[:-KEPT_CHECKPOINTS]:
            old.unlink()
