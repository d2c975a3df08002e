"""Train a model, or resume its training. See docs/training.md."""

import argparse
import shlex
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from config import ARCHITECTURES, PRESETS, TEXT_BOXES, Config, InputError, to_json, with_settings
from models.framework import load_framework
from scangan.console import Parser, positive

ADAPTING_RATE = 0.5  # of the preset's learning rate, with --init


def parser() -> argparse.ArgumentParser:
    flags = Parser(description="Train a model. The same command resumes it.")
    flags.add_argument("--task", choices=tuple(ARCHITECTURES), default="words")
    flags.add_argument("--preset", choices=tuple(PRESETS), default="compact")
    flags.add_argument(
        "--data",
        nargs="+",
        type=Path,
        default=[],
        metavar="DIR",
        help="labelled crops, or a folder for each look",
    )
    flags.add_argument(
        "--experiment", metavar="NAME", help="the folder in experiments/ (default: TASK-PRESET)"
    )
    flags.add_argument(
        "--init", metavar="MODEL", help="start from this model; 'pretrained' is the shipped one"
    )
    flags.add_argument(
        "--minutes", type=positive(float), metavar="M", help="stop after this much training in all"
    )
    flags.add_argument(
        "--set", nargs="+", action="extend", default=[], metavar="key=value", help="change settings"
    )
    return flags


def _data(options: argparse.Namespace) -> list[Path]:
    """The folders to train on, checked before anything slow starts."""
    from dataset_utils.files.labels import read_labelled
    from dataset_utils.files.pictures import find_pictures

    folders = options.data
    if options.task == "qr" and not folders:
        raise InputError("--task qr needs --data, with one folder of pictures for each look")
    if options.task == "ink":
        if folders:
            raise InputError("--task ink takes no --data: it learns from rendered words, whose ink is known")
    elif not folders and (TEXT_BOXES / "labels.tsv").is_file():
        folders = [TEXT_BOXES]
    for folder in folders:
        (find_pictures if options.task == "qr" else read_labelled)(folder)
    return folders


def train(arguments: Sequence[str]) -> None:
    options = parser().parse_args(arguments)
    from filelock import FileLock, Timeout

    from models.model_files import read_card, read_weights
    from training.experiment import Checkpoint, Experiment, Recipe

    experiment = Experiment(options.experiment or f"{options.task}-{options.preset}")
    if options.task not in PRESETS[options.preset]:
        raise InputError(f"--preset {options.preset} has no --task {options.task}")
    config = PRESETS[options.preset][options.task]
    card, weights = None, {}
    if options.init:
        model = None if options.init == "pretrained" else Path(options.init)
        card, weights = read_card(model, options.task), read_weights(model, options.task)
        config = Config(
            card.model, replace(config.training, learning_rate=ADAPTING_RATE * config.training.learning_rate)
        )
    data = tuple(map(str, _data(options)))
    recipe = Recipe(with_settings(config, options.set), data, shlex.join(["train.py", *arguments]), card)
    start = Checkpoint(recipe, 0, 0.0)
    if saved := experiment.latest():
        start = replace(saved, recipe=saved.recipe.continued_as(recipe, experiment.folder))
        print(f"Resuming {experiment.folder} at step {start.step}.")
    print(f"Training on {', '.join(start.recipe.data) or 'words rendered from fonts'}.")
    print(" ".join(to_json(start.recipe.config.training).split()))

    load_framework()
    from training.session import make_loop, make_runner

    runner = make_runner()
    with ExitStack() as held:
        if runner.is_chief:
            experiment.folder.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(FileLock(experiment.folder / ".lock", timeout=0))
            except Timeout:
                raise InputError(f"{experiment.folder} is being trained by another run") from None
        if not make_loop(runner, experiment, start, weights, options.minutes).run():
            print("Stopped and saved. The same command resumes.")
            raise SystemExit(130)
    print(f"The model is in {experiment.model}.")
