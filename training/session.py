"""From a recipe to a running loop. Importing this loads the framework."""

from pathlib import Path
from typing import Any

import numpy as np

from models.backend import ON_JAX
from models.precision import best_precision
from plumbing.errors import OPTION, InputError
from training.experiment import Checkpoint, Experiment
from training.loop import Loop
from training.task import Setup, Task
from training.tasks.enlarger import EnlargerTask
from training.tasks.ink import InkTask
from training.tasks.ocr import OcrTask
from training.tasks.paper_start import RenderedStartTask
from training.tasks.qr import QrTask
from training.tasks.qr_gan import PaperQrTask
from training.tasks.subjects import SubjectTask
from training.tasks.textboxgan import PaperWordsTask
from training.tasks.words import WordsTask

TASKS: dict[str, type[Task]] = {
    "words": WordsTask,
    "paper words": PaperWordsTask,
    "qr": QrTask,
    "paper qr": PaperQrTask,
    "ocr": OcrTask,
    "ink": InkTask,
    "line": InkTask,
    "enlarger": EnlargerTask,
}


def make_runner() -> Any:
    if ON_JAX:
        from training.jax_runner import JaxRunner

        return JaxRunner()
    from training.runner import Runner

    return Runner()


def make_loop(
    runner: Any,
    experiment: Experiment,
    start: Checkpoint,
    start_weights: dict[str, np.ndarray],
    minutes: float | None,
) -> Loop:
    recipe, settings = start.recipe, start.recipe.config.training
    if settings.batch % runner.replicas:
        raise InputError(f"a batch of {settings.batch} does not divide among {runner.replicas} devices")
    if settings.photographs and recipe.config.model.kind != "qr":
        raise InputError(f"{OPTION.set} photographs is for {OPTION.task} qr, with a compact model")
    if settings.rendered_start and recipe.config.model.kind != "paper words":
        raise InputError(f"{OPTION.set} rendered_start is for {OPTION.task} words {OPTION.preset} paper")
    kind = TASKS[recipe.config.model.kind]
    if settings.photographs or settings.rendered_start:
        kind = SubjectTask if settings.photographs else RenderedStartTask
    precision = best_precision() if settings.precision == "auto" else settings.precision
    data = tuple(map(Path, recipe.data))
    np.random.seed(settings.seed)
    with runner.scope():
        task = kind(Setup(recipe.config, data, precision, runner.replicas, recipe.start, start_weights))
        return Loop(task, runner, experiment, start, minutes)
