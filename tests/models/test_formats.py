"""Files of each released format version must open for good. Never regenerate these fixtures."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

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


def test_a_word_painter_with_a_guide_opens_and_resumes_without_it(tmp_path, monkeypatch, training_data):
    monkeypatch.chdir(tmp_path)
    train(tiny_run("words", training_data, "steps=1"))
    folder, guide = Path("experiments/words-tiny"), np.zeros((1, 1, 4, 4), np.float32)
    before = read_model(folder, "words").digest
    in_checkpoint = ["model.painter.guide", "g_clone.painter.guide", "guide_learner"]
    for path, owners in (
        (folder / "model" / "weights.safetensors", ["painter.guide"]),
        (next(folder.glob("checkpoints/*")), in_checkpoint),
    ):
        with safe_open(path, "numpy") as file:
            metadata = {key: with_guide(text) for key, text in file.metadata().items()}
        save_file(load_file(path) | {f"{owner}.kernel": guide for owner in owners}, path, metadata)
    card = folder / "model" / "model.json"
    card.write_text(with_guide(card.read_text()))
    assert "[4, 4, 4]" in card.read_text() and read_model(folder, "words").digest == before
    train(tiny_run("words", training_data, "steps=2"))
    assert read_card(folder, "words").runs[0].steps == 2


def with_guide(text):
    text = text.replace('"guide": []', '"guide": [4, 4, 4]')
    return text.replace('painter.guide": 0', 'painter.guide": 3')
