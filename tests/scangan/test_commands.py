"""The commands as users meet them."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import zxingcpp
from PIL import Image

from config import PRETRAINED
from inference.code_painter import CodePainter
from plumbing.errors import InputError
from plumbing.pictures import find_pictures, read_picture
from scangan.commands import infer
from tests.places import ROOT

WORDS, CODE = "infer.py --infer_type chosen_words", "infer.py --infer_type qr"


def run(command, folder, *python_flags):
    script, *arguments = command.split()
    return subprocess.run(
        [sys.executable, *python_flags, ROOT / script, *arguments], cwd=folder, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (WORDS, "say what to draw"),
        (f"{WORDS} --words_to_generate 日本", "cannot draw '日'"),
        (f"{WORDS} --words_to_generate {'x' * 201}", "the limit is 200"),
        (f"{WORDS} --words_to_generate a --model nowhere", "not a ScanGAN model"),
        (f"{WORDS} --words_to_generate a --style_image torn.png", "cannot read the picture"),
        (f"{WORDS} --words_to_generate a --style torn.png", "torn.png"),
        (f"{WORDS} --words_to_generate a --fonts torn.png", "damaged, or not a font"),
        (f"{WORDS} --words_to_generate a --output_dir torn.png/out", "torn.png"),
        (f"{WORDS} --words_to_generate a --look monet", "--look does not apply"),
        (f"{WORDS} --words_to_generate a --num_inferences 0", "1 or more"),
        (f"{WORDS} --words_file nowhere.txt", "nowhere.txt"),
        (f"{CODE} --messages a --look flower", "did you mean 'flowers'"),
        (f"{CODE} --messages {'x' * 3000}", "too long by 669"),
        ("infer.py --infer_type dataset --count 5 --format padle", "paddleocr"),
        ("train.py --set bach=4", "did you mean 'batch'"),
        ("train.py --task qr", "needs --data"),
        ("train.py --experiment ../up", "name takes letters"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_input_gets_one_line_before_tensorflow_loads(tmp_path, command, cause):
    Image.effect_noise((64, 64), 50).save(tmp_path / "torn.png")
    (tmp_path / "torn.png").write_bytes((tmp_path / "torn.png").read_bytes()[:300])
    result = run(command, tmp_path, "-X", "importtime")
    imports = [line for line in result.stderr.splitlines() if line.startswith("import time")]
    (message,) = [line for line in result.stderr.splitlines() if line not in imports]
    assert result.returncode and cause in message
    assert not any(line.endswith(" tensorflow") for line in imports)


def test_a_normal_run_prints_no_framework_noise(tmp_path):
    result = run(f"{WORDS} --words_to_generate Hi --num_inferences 1 --seed 4", tmp_path)
    assert (result.returncode, result.stderr, result.stdout.splitlines()[0]) == (0, "", "Seed 4")


def test_shipped_codes_read_back_in_every_look_and_ignore_their_batch(tmp_path):
    def codes(folder, *messages):
        infer(
            [
                "--infer_type",
                "qr",
                "--messages",
                *messages,
                "--num_inferences",
                "6",
                "--seed",
                "1",
                "--output_dir",
                str(folder),
            ]
        )
        return [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]

    records = codes(tmp_path / "both", "tea 🍵 time", "https://example.org/" + "x" * 120)
    assert len({record["style"]["look"] for record in records}) == 6
    for record in records:
        assert zxingcpp.read_barcode(Image.open(tmp_path / "both" / record["file"])).text == record["message"]
    for record in codes(tmp_path / "one", "tea 🍵 time"):
        assert (tmp_path / "one" / record["file"]).read_bytes() == (
            tmp_path / "both" / record["file"]
        ).read_bytes()


def test_a_model_that_does_not_match_is_refused(tmp_path):
    with pytest.raises(InputError, match="a model for words, not for qr"):
        CodePainter(PRETRAINED / "words")
    shutil.copytree(PRETRAINED / "qr", tmp_path, dirs_exist_ok=True)
    card = (tmp_path / "model.json").read_text()
    for old, new, message in (
        ('"w_dim": 256', '"w_dim": 128', "does not match its configuration"),
        ('"w_dim": 256', '"w_dim": 99999999999', "over the limit"),
        ('"channels": 224', '"channels": 4096', "does not match its configuration"),
        ('"format_version": 1', '"format_version": 2', "format version 2"),
        ('"w_dim"', '"w"', "w_dim"),
    ):
        (tmp_path / "model.json").write_text(card.replace(old, new))
        with pytest.raises(InputError, match=message):
            CodePainter(tmp_path).paint(np.ones((2, 2)), np.zeros(79, np.float32), 0)
    (tmp_path / "model.json").write_text(card)
    (tmp_path / "weights.safetensors").write_bytes(
        (PRETRAINED / "qr/weights.safetensors").read_bytes()[:99999]
    )
    with pytest.raises(InputError, match="damaged"):
        CodePainter(tmp_path)


def test_ordinary_pictures_all_open_alike(tmp_path):
    grey = np.add.outer(3 * np.arange(20), 4 * np.arange(40)).astype(np.uint8)
    upright, turned = Image.fromarray(grey).convert("RGB"), Image.Exif()
    turned[274] = 6
    upright.rotate(90, expand=True).save(tmp_path / "phone.JPG", exif=turned, quality=95)
    upright.convert("CMYK").save(tmp_path / "print.tif")
    upright.save(tmp_path / "web.webp", lossless=True)
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    Image.fromarray(np.dstack([0 * grey, 255 - grey])).save(tmp_path / "alpha.png")
    for stray in ("Thumbs.db", "._deep.png", "notes.txt"):
        (tmp_path / stray).write_text("not a picture")
    paths = find_pictures(tmp_path)
    assert len(paths) == 5
    for path in paths:
        np.testing.assert_allclose(read_picture(path), np.asarray(upright), atol=4)
