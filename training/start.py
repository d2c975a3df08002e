"""Train a model, or resume its training. See docs/training.md."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from config import PRESETS, TEXT_BOXES, Config
from models.framework import load_framework
from plumbing.errors import OPTION, InputError
from plumbing.fingerprints import fingerprint
from plumbing.progress import say
from plumbing.records import to_json
from training.request import TrainingRequest
from training.settings import with_settings

if TYPE_CHECKING:
    from models.model_files import Card
    from training.experiment import Checkpoint, Experiment

LABELLED_TASKS = ("words", "ocr")  # the others take folders of pictures
EXPORTED = "g_clone."
ADAPTING_RATE = 0.5  # of the preset's learning rate, with --init


def _data(options: TrainingRequest) -> list[Path]:
    folders = list(options.data)
    if options.task == "qr" and not folders:
        raise InputError(f"{OPTION.task} qr needs {OPTION.data}, with one folder of pictures for each look")
    if options.task == "enlarger" and not folders:
        raise InputError(f"{OPTION.task} enlarger needs {OPTION.data}, with folders of sharp pictures")
    if options.task == "ink":
        if folders:
            raise InputError(
                f"{OPTION.task} ink takes no {OPTION.data}: it learns from rendered words, whose ink is known"
            )
    elif not folders and options.task in LABELLED_TASKS and (TEXT_BOXES / "labels.tsv").is_file():
        folders = [TEXT_BOXES]
    return folders


def _data_fingerprint(folder: Path, task: str) -> str:
    """Reading the labels also checks them, before anything slow starts."""
    from plumbing.labels import read_labelled
    from plumbing.pictures import find_pictures

    if task in LABELLED_TASKS:
        return fingerprint(part for labelled in read_labelled(folder) for part in labelled)
    return fingerprint(find_pictures(folder))


def _init(
    options: TrainingRequest, experiment: Experiment, saved: Checkpoint | None
) -> tuple[Card | None, dict[str, Any], str | None]:
    """The card, weights and fingerprint of the model to start from."""
    from models.model_files import WEIGHTS, model_folder, read_card, read_weights

    if not options.init:
        return None, {}, None
    model = None if options.init == "pretrained" else Path(options.init)
    card = read_card(model, options.task)
    mark = fingerprint([model_folder(model, options.task) / WEIGHTS])
    if (
        model is None
        and saved
        and saved.recipe.starts_from_shipped
        and saved.recipe.start_fingerprint != mark
    ):
        # An upgrade has replaced the shipped model. The checkpoint holds all that the run took from it.
        kept = experiment.latest_weights().items()
        weights = {name.removeprefix(EXPORTED): array for name, array in kept if name.startswith(EXPORTED)}
        return saved.recipe.start, weights, saved.recipe.start_fingerprint or "an earlier release's"
    return card, read_weights(model, options.task), mark


def train(options: TrainingRequest, command: str) -> Path | None:
    """Run the request, and return the model's folder, or None if a signal stopped it."""
    from filelock import FileLock, Timeout

    from training.experiment import Checkpoint, Experiment, RunSettings

    experiment = Experiment(options.experiment or f"{options.task}-{options.preset}")
    if options.task not in PRESETS[options.preset]:
        raise InputError(f"{OPTION.preset} {options.preset} has no {OPTION.task} {options.task}")
    config, saved = PRESETS[options.preset][options.task], experiment.latest()
    card, weights, start_fingerprint = _init(options, experiment, saved)
    if card:
        config = Config(
            card.model, replace(config.training, learning_rate=ADAPTING_RATE * config.training.learning_rate)
        )
    folders = _data(options)
    recipe = RunSettings(
        with_settings(config, options.set),
        tuple(map(str, folders)),
        command,
        card,
        tuple(_data_fingerprint(folder, options.task) for folder in folders),
        start_fingerprint,
    )
    start = Checkpoint(recipe, 0, 0.0)
    if saved:
        start = replace(saved, recipe=saved.recipe.continued_as(recipe, experiment.folder))
        say(f"Resuming {experiment.folder} at step {start.step}.")
    else:
        experiment.require_unused()
    say(f"Training on {', '.join(start.recipe.data) or 'words rendered from fonts'}.")
    say(" ".join(to_json(start.recipe.config.training).split()))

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
            say("Stopped and saved. The same command resumes.")
            return None
    say(f"The model is in {experiment.model}.")
    return experiment.model
