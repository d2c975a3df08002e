"""Files of each released format version must open for good. Never regenerate these fixtures."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from aster_ocr.reader import AsterReader
from config import PRESETS
from inference.code_painter import CodePainter
from inference.words.artist import WordArtist
from inference.words.request import WordOptions
from inference.words.straight import draw_unchecked
from models.loader import load
from models.model_files import FORMAT_VERSION, read_card, read_model, write_model
from scangan.commands import train
from tests.places import FIXTURES
from tests.training_data import tiny_run
from training.experiment import Checkpoint, Experiment, RunSettings

VERSIONS = [FIXTURES / f"version-{number}" for number in range(1, FORMAT_VERSION + 1)]


@pytest.mark.parametrize("folder", VERSIONS)
def test_models_and_styles_open(folder):
    artist = WordArtist(WordOptions(model=folder / "words", style=folder / "latents.txt"))
    assert len(draw_unchecked(artist, ["Hi"], [0])[0]) == 64
    painter = CodePainter(folder / "qr")
    assert painter.paint(np.ones((30, 30)), painter.sample_style(0, "clouds"), 0).shape == (480, 480, 3)
    assert AsterReader(folder / "ocr").losses([np.zeros((32, 64, 3), np.uint8)], ["Hi"])[0] > 0
    ink_net = load(read_model(folder / "ink", "ink"))
    assert ink_net(np.zeros((1, 32, 96, 3), np.float32), precision="float32").shape == (1, 32, 96)


@pytest.mark.parametrize("folder", VERSIONS)
def test_checkpoints_resume(folder, tmp_path, monkeypatch, training_data):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(folder / "checkpoints", "experiments/qr-tiny/checkpoints")
    shutil.copytree(training_data, "data")
    train(tiny_run("qr", Path("data"), "steps=5"))
    assert read_card(Path("experiments/qr-tiny"), "qr").runs[0].steps == 5


def with_a_guide(path, *owners):
    """Make the file as versions 0.2 to 0.4 wrote it for a guided word painter."""

    def guided(text):
        text = text.replace('"guide": []', '"guide": [4, 4, 4]')
        return text.replace('painter.guide": 0', 'painter.guide": 3')

    if path.suffix == ".json":
        return path.write_text(guided(path.read_text()))
    with safe_open(path, "numpy") as file:
        metadata = {key: guided(text) for key, text in file.metadata().items()}
    save_file(load_file(path) | {f"{owner}.kernel": np.zeros(4) for owner in owners}, path, metadata)


def test_a_word_painters_guide_is_left_out_of_models_and_checkpoints(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stored = read_model(VERSIONS[0] / "words", "words")
    write_model(Path("model"), stored.card, stored.weights)
    with_a_guide(Path("model/weights.safetensors"), "painter.guide")
    with_a_guide(Path("model/model.json"))
    assert "[4, 4, 4]" in Path("model/model.json").read_text()
    assert read_model(Path("model"), "words").digest == stored.digest

    experiment, saved = Experiment("old"), Checkpoint(RunSettings(PRESETS["tiny"]["words"], (), ""), 1, 1.0)
    experiment.save(saved, {"model.painter.branch.0.bias": np.zeros(4)})
    with_a_guide(next(experiment.checkpoints.iterdir()), "model.painter.guide", "guide_learner.optimizer")
    assert experiment.latest() == saved
    assert list(experiment.latest_weights()) == ["model.painter.branch.0.bias"]
