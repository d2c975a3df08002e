import json
import shutil

import pytest

from config import PRESETS
from models.model_files import read_card, read_model, write_model
from models.sizes import impossible_size
from plumbing.errors import InputError
from tests.places import FIXTURES


def edit(folder, path, value):
    card = json.loads((folder / "model.json").read_text())
    *parents, key = (int(part) if part.isdecimal() else part for part in path.split("."))
    section = card["model"]
    for parent in parents:
        section = section[parent]
    section[key] = value
    (folder / "model.json").write_text(json.dumps(card))


@pytest.mark.parametrize(
    ("task", "path", "value"),
    [
        ("qr", "painter.fold", 0),
        ("qr", "painter.fold", 1000),
        ("qr", "painter.latent.w_dim", 4096),
        ("qr", "painter.latent.layers", 4096),
        ("qr", "painter.latent.lr_mul", 0),
        ("qr", "painter.synthesis.levels", []),
        ("qr", "encoder.channels", [4096] * 50),
        ("words", "pen.block", [200, 200, 200]),
        ("words", "pen.hidden", [4096] * 9),
        ("words", "pen.synthesis.levels.0.convs", 4096),
        ("ocr", "units.0", 4096),
        ("ocr", "lstm", 4096),
        ("ink", "input_size", [4096, 4096]),
        ("ink", "channels.1", 0),
    ],
)
def test_absurd_sizes_are_refused_before_anything_is_built(tmp_path, task, path, value):
    folder = shutil.copytree(FIXTURES / "version-1" / task, tmp_path / task)
    edit(folder, path, value)
    with pytest.raises(InputError, match=r"model\.json"):
        read_card(folder, task)


def test_weights_remember_their_sizes(tmp_path):
    stored = read_model(FIXTURES / "version-1/qr", "qr")
    write_model(tmp_path, stored.card, stored.weights)
    assert read_model(tmp_path, "qr") is read_model(tmp_path, "qr")
    assert read_card(tmp_path, "qr") == stored.card
    edit(tmp_path, "painter.fold", 3)
    with pytest.raises(InputError, match=r"painter\.fold is 3, and the weights were made for 1"):
        read_model(tmp_path, "qr")


def test_every_preset_has_possible_sizes():
    assert {impossible_size(config.model) for tasks in PRESETS.values() for config in tasks.values()} == {
        None
    }
