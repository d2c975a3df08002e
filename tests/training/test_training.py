"""The real loop, with tiny models."""

import errno
import shutil
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from aster_ocr.reader import AsterReader
from config import PRESETS
from inference.code_painter import CodePainter
from inference.words.artist import WordArtist
from inference.words.request import WordOptions
from inference.words.straight import draw_unchecked
from models.model_files import read_card, read_weights
from plumbing.errors import InputError
from scangan.commands import train
from tests.training.processes import finish, start
from tests.training_data import tiny_run
from training.experiment import Experiment
from training.settings import with_settings


def train_afresh(arguments, folder):
    """As users do. A second trace in one process may sum in another order."""
    finish(start("train.py", arguments, folder))


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def trained_codes(tmp_path_factory, training_data):
    """Four steps, with a checkpoint after each."""
    folder = tmp_path_factory.mktemp("trained")
    train_afresh(tiny_run("qr", training_data, "save_minutes=0"), folder)
    return folder / "experiments"


@pytest.fixture
def experiment(trained_codes):
    shutil.copytree(trained_codes, "experiments")
    return Experiment("qr-tiny")


def test_a_resumed_run_equals_an_unbroken_one(experiment, training_data):
    unbroken = experiment.latest_weights()
    (experiment.checkpoints / "step-000000004.safetensors").unlink()
    before = experiment.latest_weights()
    train_afresh(tiny_run("qr", training_data), ".")
    resumed = experiment.latest_weights()
    assert resumed.keys() == unbroken.keys()
    assert [name for name in resumed if not np.array_equal(resumed[name], unbroken[name])] == []
    for part in (
        "model.painter",
        "g_clone.painter",
        "model.style_encoder",
        "learner.optimizer",
        "critic.discriminator",
    ):
        assert any(
            not np.array_equal(before[name], resumed[name]) for name in resumed if name.startswith(part)
        )


def test_logs_and_export(experiment):
    tags = EventAccumulator(str(experiment.logs)).Reload().Tags()
    assert {"adversarial", "content", "discriminator"} <= set(tags["scalars"])
    assert (tags["images"], tags["tensors"]) == (["samples"], ["configuration"])
    (run,) = read_card(experiment.folder, "qr").runs
    assert run.steps == 4 and run.command.startswith("train.py --task qr")
    painter = CodePainter(experiment.folder)
    assert painter.paint(np.ones((29, 29)), painter.sample_style(0, "clouds"), 0).shape == (464, 464, 3)


def test_a_loss_that_is_not_finite_keeps_the_last_good_checkpoint(experiment, training_data, monkeypatch):
    monkeypatch.setattr("training.tasks.qr.visibility", lambda painted, _: painted[0, 0, 0, 0] * np.nan)
    with pytest.raises(InputError, match="'visibility' is not finite at step 4"):
        train(tiny_run("qr", training_data, "steps=9"))
    assert experiment.latest().step == 4


def test_a_full_disk_keeps_the_last_checkpoint(experiment, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    saved, weights, files = (
        experiment.latest(),
        experiment.latest_weights(),
        set(experiment.checkpoints.iterdir()),
    )
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError):
        experiment.save(saved, {name: np.zeros_like(array) for name, array in weights.items()})
    assert set(experiment.checkpoints.iterdir()) == files
    assert all(np.array_equal(array, weights[name]) for name, array in experiment.latest_weights().items())


def test_a_new_look_starts_from_a_trained_painter(experiment, training_data):
    shutil.copytree(training_data / "clouds", "fabric")
    train(
        [
            "--task",
            "qr",
            "--preset",
            "tiny",
            "--data",
            "fabric",
            "--init",
            str(experiment.folder),
            "--experiment",
            "own",
        ]
    )
    assert read_card(Path("experiments/own"), "qr").looks == ("fabric",)
    before, after = read_weights(experiment.folder, "qr"), read_weights(Path("experiments/own"), "qr")
    name = "painter.branch.0.kernel"
    assert 0 < np.abs(before[name] - after[name]).max() < 0.1


def test_another_run_cannot_take_over_an_experiment(experiment, training_data):
    with pytest.raises(InputError, match="name a new experiment"):
        train([*tiny_run("ocr", training_data), "--experiment", "qr-tiny"])


def test_words_train_from_fonts_alone_and_then_adapt_to_photographs(training_data):
    train(["--preset", "tiny", "--set", f"fonts={training_data / 'fonts'}"])
    first = Path("experiments/words-tiny")
    train(
        [
            "--preset",
            "tiny",
            "--init",
            str(first),
            "--data",
            str(training_data / "crops"),
            "--experiment",
            "own",
        ]
    )
    before, after = read_weights(first, "words"), read_weights(Path("experiments/own"), "words")
    changed = {name.split(".")[0] for name in after if not np.array_equal(before[name], after[name])}
    assert {"painter", "appearances"} <= changed and not {"pen", "typefaces", "coverage"} & changed
    assert len(read_card(Path("experiments/own"), "words").runs) == 2
    (picture,) = draw_unchecked(WordArtist(WordOptions(model=Path("experiments/own"))), ["Hi"], [0])
    assert picture.shape[0] == 64


def test_the_reader_learns(training_data):
    train(tiny_run("ocr", training_data, "steps=150", "real_share=1", "learning_rate=0.1", "batch=4"))
    losses = [event.value for event in EventAccumulator("experiments/ocr-tiny/logs").Reload().Scalars("ocr")]
    assert np.mean(losses[-10:]) < 0.6 * np.mean(losses[:10])
    assert len(AsterReader(Path("experiments/ocr-tiny")).read([np.zeros((20, 50, 3), np.uint8)])) == 1


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("lerning_rate=1", "did you mean 'learning_rate'"),
        ("batch=many", "batch: Input should be a valid integer"),
        ("batch=0", "batch=0 is out of range"),
        ("learning_rate=nan", "out of range"),
        ("ema=2", "out of range"),
        ("reach=0", "out of range"),
        ("crop_modules=7", "crop_modules"),
        ("precision=half", "precision"),
        ("batch", "key=value"),
    ],
)
def test_bad_settings(setting, message):
    with pytest.raises(InputError, match=message):
        with_settings(PRESETS["tiny"]["qr"], [setting])


def test_the_ink_finder_learns_from_fonts_alone(training_data):
    with pytest.raises(InputError, match="takes no data"):
        train(tiny_run("ink", training_data))
    with pytest.raises(InputError, match="paper has no task ink"):
        train(["--task", "ink", "--preset", "paper"])
    train(["--task", "ink", "--preset", "tiny", "--set", f"fonts={training_data / 'fonts'}", "steps=150"])
    logs = EventAccumulator("experiments/ink-tiny/logs").Reload()
    losses = [event.value for event in logs.Scalars("ink")]
    assert np.mean(losses[-20:]) < 0.8 * np.mean(losses[:20])
    assert read_card(Path("experiments/ink-tiny"), "ink").runs[0].steps == 150
