"""From a recipe to a running loop. Importing this loads the framework."""

from pathlib import Path
from typing import Any

import numpy as np

from config import Config, InkConfig, InputError, OcrConfig, QrConfig
from models.backend import ON_JAX
from models.precision import best_precision
from training.experiment import Checkpoint, Experiment
from training.ink_task import InkTask
from training.loop import Loop
from training.ocr_task import OcrTask
from training.paper_qr_task import PaperQrTask
from training.paper_words_task import PaperWordsTask
from training.qr_task import QrTask
from training.task import Setup, Task
from training.words_task import WordsTask


def task_class(config: Config) -> type[Task]:
    if isinstance(config.model, InkConfig):
        return InkTask
    if isinstance(config.model, OcrConfig):
        return OcrTask
    if isinstance(config.model, QrConfig):
        return QrTask if config.model.encoder else PaperQrTask
    return WordsTask if config.model.painter else PaperWordsTask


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
    precision = best_precision() if settings.precision == "auto" else settings.precision
    data = tuple(map(Path, recipe.data))
    np.random.seed(settings.seed)
    with runner.scope():
        task = task_class(recipe.config)(
            Setup(recipe.config, data, precision, runner.replicas, recipe.start, start_weights)
        )
        return Loop(task, runner, experiment, start, minutes)
