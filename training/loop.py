"""The one training loop: logs, checkpoints, exports and time."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from models.model_files import Run, write_model
from models.weights import get_weights, set_weights
from plumbing.errors import OPTION, InputError
from plumbing.records import to_json
from training.experiment import Checkpoint, Experiment
from training.feed import Feed
from training.logs import Logs
from training.task import Task

BAR = "{percentage:3.0f}%|{bar}| {desc}"


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C and SIGTERM only set a flag, so that the loop saves between two steps."""
    asked = threading.Event()
    before = {kind: signal.signal(kind, lambda *_: asked.set()) for kind in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield asked
    finally:
        for kind, handler in before.items():
            signal.signal(kind, handler)


class Loop:
    def __init__(
        self, task: Task, runner: Any, experiment: Experiment, start: Checkpoint, minutes: float | None
    ) -> None:
        self.task, self.runner, self.experiment, self.recipe = task, runner, experiment, start.recipe
        self.step, self.seconds = start.step, start.seconds
        self.settings = start.recipe.config.training
        self.time_limit = 60 * minutes if minutes else math.inf
        self.logs = Logs(experiment.logs) if runner.is_chief else None
        if start.step:
            set_weights(task, experiment.latest_weights(), f"the checkpoint in {experiment.checkpoints}")

    def progress(self) -> float:
        """Schedules follow whichever limit is nearer: steps or time."""
        return min(max(self.step / self.settings.steps, self.seconds / self.time_limit), 1.0)

    def run(self) -> bool:
        """Train and export. False if a signal stopped the run early."""
        if self.logs:
            self.logs.text(self.step, "configuration", to_json(self.recipe))
        feed = Feed(self.task.batch, self.settings.seed, self.settings.batch // self.runner.replicas)
        steps = self.runner.steps(self.task, feed, self.step, self.progress)
        saved_at, stopped = self.seconds, False
        with (
            _stop_requests() as asked,
            tqdm(total=1.0, bar_format=BAR, disable=not self.logs, mininterval=1) as bar,
        ):
            self._began = (self.progress(), self.seconds, self.step)
            while self.progress() < 1 and not stopped:
                clock = time.monotonic()
                scalars = next(steps)
                if self.step % self.settings.log_every == 0:
                    self._log({name: float(value) for name, value in scalars.items()}, bar)
                self.step += 1
                self.seconds, stopped = self.runner.agree(
                    self.seconds + time.monotonic() - clock, asked.is_set()
                )
                if (
                    stopped
                    or self.progress() == 1
                    or self.seconds - saved_at >= 60 * self.settings.save_minutes
                ):
                    self._save()
                    saved_at = self.seconds
                    if not stopped:
                        self._report()
            bar.update(self.progress() - bar.n)
        steps.close()
        if not stopped:
            self._export(self.experiment.model)
        self.runner.agree(0)  # a machine that left before the chief had written would end the job
        return not stopped

    def _diverged(self, what: str) -> InputError:
        return InputError(
            f"{what} is not finite at step {self.step}. The last good checkpoint is kept; "
            f"try a new experiment with a lower {OPTION.set} learning_rate"
        )

    def _log(self, scalars: dict[str, float], bar: tqdm) -> None:
        for name, value in scalars.items():
            if not math.isfinite(value):
                raise self._diverged(f"the loss {name!r}")
        share, seconds, step = self._began
        spent = self.seconds - seconds
        if self.progress() > share and spent:
            scalars = scalars | {"images_a_second": (self.step - step) * self.settings.batch / spent}
            left = tqdm.format_interval(spent * (1 - self.progress()) / (self.progress() - share))
            bar.set_description_str(
                f"step {self.step}, {scalars['images_a_second']:.0f} images/s, {left} left", False
            )
        bar.update(self.progress() - bar.n)
        if self.logs:
            self.logs.scalars(self.step, scalars)

    def _save(self) -> None:
        self.runner.settle()
        weights = get_weights(self.task)
        for name, array in weights.items():
            if not np.isfinite(array).all():
                raise self._diverged(name)
        if self.runner.is_chief:
            self.experiment.save(Checkpoint(self.recipe, self.step, self.seconds), weights)

    def _report(self) -> None:
        if not self.logs:
            return
        report = self.task.report()
        self.logs.sheet(self.step, report.sheet)
        self.logs.scalars(self.step, report.scalars)
        if report.text:
            self.logs.text(self.step, "read", report.text)
        if report.keep_snapshot:
            self._export(self.experiment.folder / "snapshot")

    def _export(self, folder: Path) -> None:
        if not self.runner.is_chief:
            return
        earlier = self.recipe.start.runs if self.recipe.start else ()
        run = Run(self.recipe.command, self.step, round(self.seconds / 60, 1), self.runner.hardware)
        weights = get_weights(self.task.g_clone) | self.task.fitted()
        write_model(folder, replace(self.task.card(), runs=(*earlier, run)), weights)
