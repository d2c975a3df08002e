"""The default losses, and the tasks that teach a guide and the enlarger."""

from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from inference.code_painter import CodePainter
from inference.enlarger import Enlarger
from models.model_files import read_card, read_weights
from plumbing.errors import InputError
from scangan.commands import train
from tests import hub
from tests.places import FIXTURES
from tests.training_data import tiny_run


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("models.backbone.fetch_weights", hub.resnet18)


def logged(experiment):
    return set(EventAccumulator(f"experiments/{experiment}/logs").Reload().Tags()["scalars"])


def test_words_train_with_the_backbone_and_the_reader_and_are_ranked(training_data):
    train(tiny_run("words", training_data, "backbone=auto", "ocr_weight=0.05", "steps=2"))
    weights = read_weights(Path("experiments/words-tiny"), "words")
    assert {"ocr", "statistics", "glyph"} <= logged("words-tiny")
    # Two steps teach no letters, and the ranking must say so.
    assert max(weights[name].max() for name in ("face_legibility", "appearance_legibility")) < 0.5


def test_a_guide_learns_subjects_and_leaves_other_codes_as_they_were(training_data):
    start, photographs = FIXTURES / "version-1/qr", f"photographs={training_data / 'clouds'}"
    with pytest.raises(InputError, match="needs init"):
        train(tiny_run("qr", training_data, photographs))
    settings = photographs, "guide=4,4,4,4,4", "steps=3", "learning_rate=1"
    train(["--init", str(start), "--experiment", "guided", *tiny_run("qr", training_data, *settings)])
    assert {"subject", "scan", "content"} <= logged("guided")
    before, after = CodePainter(start), CodePainter(Path("experiments/guided"))
    raster, style = np.ones((9, 9)), before.sample_style(0, "clouds")
    plain = after.paint(raster, style, 0)
    assert np.array_equal(before.paint(raster, style, 0), plain)
    subject, presence = np.full((144, 144, 3), 250, np.uint8), np.zeros((144, 144), np.float32)
    assert np.abs(after.paint(raster, style, 0, subject, presence).astype(int) - plain).max() <= 2
    assert np.abs(after.paint(raster, style, 0, subject, presence + 1).astype(int) - plain).mean() > 1


def test_the_enlarger_trains_on_pixels_and_then_on_features(training_data):
    arguments = ["--task", "enlarger", "--preset", "tiny", "--data", str(training_data / "clouds")]
    train([*arguments, "--set", "ramp_steps=2", "backbone=auto"])
    model = Path("experiments/enlarger-tiny")
    assert {"pixels", "adversarial"} <= logged(model.name) and read_card(model, "enlarger").runs[0].steps == 4
    assert Enlarger(model).enlarge(np.zeros((5, 7, 3), np.uint8)).shape == (20, 28, 3)


def test_a_reader_is_not_trained_on_labels_that_it_cannot_spell():
    from config import PRESETS
    from dataset_utils.batches.words import LabelledWord, ReaderBatches
    from plumbing.errors import InputError

    with pytest.raises(InputError, match="no label in"):
        ReaderBatches(
            None, [LabelledWord(np.zeros((64, 64, 3), np.uint8), "皖A")], PRESETS["tiny"]["ocr"].model, 0.2
        )
