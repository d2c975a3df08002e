"""A `paper` words model through the commands that users call."""

import json

import numpy as np
import pytest

import scangan
from aster_ocr.reader import shipped_aster
from config import PRESETS, QrConfig, narrowed, with_offset
from models.generators import PaperWordModel
from models.model_files import Card, read_model, write_model
from models.weights import get_weights
from plumbing.errors import InputError
from plumbing.labels import read_labelled
from plumbing.latents import read_latents
from plumbing.pictures import read_picture
from plumbing.records import to_json, validated
from qr_codes import decoders
from scangan.commands import infer, project, train


def test_a_projected_style_draws_new_words(tmp_path, training_data):
    config = narrowed(PRESETS["paper"]["words"].model, 64)
    write_model(tmp_path / "model", Card(config), get_weights(PaperWordModel(config)))
    shared = ["--model", str(tmp_path / "model"), "--output_dir", str(tmp_path / "out")]
    target = ["--target_image_path", str(training_data / "crops/OPEN.png"), "--text_on_the_image", "OPEN"]
    project([*shared, *target, "--steps", "3"])
    assert read_picture(tmp_path / "out/step_0003.png").shape == (128, 128, 3)

    words = [*shared, "--infer_type", "chosen_words", "--style", str(tmp_path / "out/latents.txt")]
    infer([*words, "--num_inferences", "1", "--words_to_generate", "Hello"])
    ((path, text),) = read_labelled(tmp_path / "out")
    assert (text, read_picture(path).shape) == ("Hello", (64, 160, 3))
    used, found = (
        read_latents(tmp_path / "out" / name, "words") for name in ("0_latents.txt", "latents.txt")
    )
    np.testing.assert_array_equal(used, found)
    with pytest.raises(InputError, match="the limit is 8"):
        infer([*words, "--words_to_generate", "Generation"])


def test_the_shipped_published_systems_run_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = scangan.code("https://a.io", model="pretrained/paper-qr", seed=1)
    assert code.version == 1 and decoders.read_all(np.asarray(code.image))["zxing"] == "https://a.io"
    words = [scangan.word("Hello", model="pretrained/paper-words", seed=seed).image for seed in (1, 2)]
    assert shipped_aster().texts([np.asarray(one) for one in words]) == ["Hello"] * 2


def test_a_stored_codes_model_without_the_later_fields_keeps_the_earlier_wiring():
    earlier = with_offset(PRESETS["paper"]["qr"].model, True)
    stored = json.loads(to_json(earlier))
    del stored["offset"], stored["painter"]["first_kernel"], stored["painter"]["synthesis"]["branch_to_rgb"]
    assert validated(QrConfig, stored, "the card") == earlier != PRESETS["paper"]["qr"].model


def test_a_rendered_start_trains_a_generator_of_the_given_widths(tmp_path, training_data, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = f"narrow=32 generator=8,8,8,8,8 rendered_start=true fonts={training_data / 'fonts'} batch=2"
    train(["--preset", "paper", "--set", *settings.split(), "steps=2"])
    card = read_model(tmp_path / "experiments/words-paper", "words")
    assert [level.channels for level in card.config.pen.synthesis.levels[1:]] == [8] * 5
