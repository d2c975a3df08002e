"""Files of each released format version must open for good. Never regenerate these fixtures."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from training_data import tiny_run

from aster_ocr.reader import Reader
from inference.code_painter import CodePainter
from inference.word_artist import WordArtist
from models.ink_net import InkNet
from models.model_files import FORMAT_VERSION, read_card, read_weights
from models.weights import set_weights
from train import train

FIXTURES = Path(__file__).parent / "fixtures"
VERSIONS = [FIXTURES / f"version-{number}" for number in range(1, FORMAT_VERSION + 1)]


@pytest.mark.parametrize("folder", VERSIONS)
def test_models_and_styles_open(folder):
    artist = WordArtist(folder / "words", style=folder / "latents.txt")
    assert len(artist.draw_unchecked(["Hi"], [0])[0]) == 64
    painter = CodePainter(folder / "qr")
    assert painter.paint(np.ones((30, 30)), painter.sample_style(0, "clouds"), 0).shape == (480, 480, 3)
    assert Reader(folder / "ocr").losses([np.zeros((32, 64, 3), np.uint8)], ["Hi"])[0] > 0
    ink_net = InkNet(read_card(folder / "ink", "ink").model)
    set_weights(ink_net, read_weights(folder / "ink", "ink"), folder)
    assert ink_net(np.zeros((1, 32, 96, 3), np.float32), precision="float32").shape == (1, 32, 96)


@pytest.mark.parametrize("folder", VERSIONS)
def test_checkpoints_resume(folder, tmp_path, monkeypatch, training_data):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(folder / "checkpoints", "experiments/qr-tiny/checkpoints")
    shutil.copytree(training_data, "data")
    train(tiny_run("qr", Path("data"), "steps=5"))
    assert read_card(Path("experiments/qr-tiny"), "qr").runs[0].steps == 5
