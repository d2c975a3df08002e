"""Files of each released format version must open for good. Never regenerate these fixtures."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from aster_ocr.reader import AsterReader
from inference.code_painter import CodePainter
from inference.words.artist import WordArtist
from inference.words.request import WordOptions
from inference.words.straight import draw_unchecked
from models.loader import load
from models.model_files import FORMAT_VERSION, read_card, read_model
from scangan.commands import train
from tests.places import FIXTURES
from tests.training_data import tiny_run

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
