"""What a command may do to an experiment that exists. Nothing is trained here."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from models.model_files import read_model, write_model
from plumbing.errors import InputError
from scangan.commands import train
from tests.places import FIXTURES


class Recorder:
    """Stands for the loop: it saves one checkpoint."""

    def __init__(self, runner, experiment, start, weights, minutes):
        Recorder.start, Recorder.weights = start, weights
        experiment.save(start, {"g_clone.kept": np.ones(2, np.float32)})

    def run(self):
        return True


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch, training_data):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("training.session.make_loop", Recorder)
    monkeypatch.setattr("models.model_files.PRETRAINED", tmp_path / "shipped")
    shutil.copytree(training_data / "clouds", "clouds")
    shutil.copytree(FIXTURES / "version-1/qr", "shipped/qr")


def run(*more, data="clouds"):
    train(["--task", "qr", "--preset", "tiny", "--data", str(data), *more])


def retrain(folder):
    stored = read_model(Path(folder), "qr")
    write_model(
        Path(folder), stored.card, {name: np.ones_like(array) for name, array in stored.weights.items()}
    )


def test_the_same_pictures_resume_by_any_path(tmp_path, capsys):
    run()
    run(data=tmp_path / "clouds")
    assert "Resuming" in capsys.readouterr().out
    assert Recorder.start.recipe.data == (str(tmp_path / "clouds"),)


def test_a_changed_picture_is_refused():
    run()
    picture = next(Path("clouds").iterdir())
    picture.write_bytes(picture.read_bytes()[::-1])
    with pytest.raises(InputError, match="other pictures"):
        run()


def test_another_init_is_refused():
    shutil.copytree("shipped/qr", "mine")
    run("--init", "mine")
    retrain("mine")
    for more in (["--init", "mine"], []):
        with pytest.raises(InputError, match="another init"):
            run(*more)


def test_a_run_outlives_the_shipped_model_that_it_began_from():
    run("--init", "pretrained")
    retrain("shipped/qr")
    run("--init", "pretrained")
    assert list(Recorder.weights) == ["kept"]


def test_a_model_without_checkpoints_is_not_overwritten():
    shutil.copytree(FIXTURES / "version-1/ocr", "experiments/qr-tiny/model")
    with pytest.raises(InputError, match="no checkpoint to resume"):
        run()
    assert [entry.name for entry in Path("experiments/qr-tiny").iterdir()] == ["model"]
