"""Codes that show a picture."""

import base64
import io
import json
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks.pictures import likeness
from inference.codes import CodeRequest, make_codes
from plumbing.errors import InputError
from qr_codes import checking, decoders
from qr_codes.colors import WHITE
from qr_codes.free_bits import following
from qr_codes.subject import framed_subject
from tests.inference.codes.clouds import CloudPainter, manifest, write
from tests.places import ROOT

LINK = "https://example.org/menu?table=12"


def scene(size=(600, 400), place=(0.7, 0.5), gain=1.0, lift=0):
    """A striped red ball on soft green clouds."""
    clouds = np.random.default_rng(0).normal((90, 140, 90), 22, (6, 9, 3)).astype(np.float32)
    picture = cv2.resize(clouds, size, interpolation=cv2.INTER_CUBIC)
    rows, columns = np.indices(size[::-1])
    ball = np.hypot(columns - place[0] * size[0], rows - place[1] * size[1]) < 0.22 * min(size)
    picture[ball] = (np.array([220, 60, 50]) + 50 * np.sin(rows * 60 / size[1])[..., None])[ball]
    return Image.fromarray((lift + gain * picture).clip(0, 255).astype(np.uint8))


def emblem(colour):
    picture = Image.new("RGBA", (500, 200))
    ImageDraw.Draw(picture).ellipse((10, 10, 490, 190), outline=colour, width=40)
    return picture


def make(tmp_path, picture, message=LINK, **fields):
    picture.save(tmp_path / "picture.png")
    [delivery] = make_codes(CodeRequest([message], picture=tmp_path / "picture.png", seed=1, **fields))
    return delivery.checked


def symbol(checked):
    edge = round(4 * len(checked.picture) / checked.code.side)
    return checked.picture[edge:-edge, edge:-edge]


@pytest.mark.parametrize(
    ("picture", "least"),
    [
        (scene(), 0.5),
        (scene(gain=0.2), 0.2),
        (scene(gain=0.2, lift=205), 0.3),
        (Image.new("RGB", (1, 1), "grey"), 0),
    ],
    ids=["usual", "dark", "pale", "flat"],
)
def test_any_picture_scans_and_shows(tmp_path, picture, least):
    checked = make(tmp_path, picture)
    assert checked.code.version == 6 and checked.tries <= 4
    readings = decoders.read_all(checked.picture)
    assert {text for name, text in readings.items() if name != "opencv"} == {LINK}
    subject = framed_subject(picture.convert("RGBA"), WHITE)
    assert likeness(symbol(checked), subject.lifted(subject.lifting()).pixels(656)) > least


@pytest.mark.parametrize("colour", ["navy", "white"])
def test_a_cut_out_mark_stands_out_from_its_plate(tmp_path, colour):
    picture = make(tmp_path, emblem(colour)).picture
    inside = np.s_[len(picture) // 2 - 45 : len(picture) // 2 + 45, len(picture) // 2]
    column = decoders.to_grey(picture)[inside]
    assert np.ptp(column) > 200 and (np.median(column) < 60) == (colour == "white")


def redness_at(subject):
    red = np.argwhere(subject.pixels(100).astype(int) @ (1, -1, 0) > 80)
    return red.mean(0) / 100 if len(red) else None


@pytest.mark.parametrize(("size", "place"), [((900, 300), (0.75, 0.5)), ((300, 800), (0.5, 0.3))])
def test_the_subject_is_found_and_focus_overrides_it(size, place):
    picture = scene(size, place).convert("RGBA")
    assert redness_at(framed_subject(picture, WHITE)) == pytest.approx((0.45, 0.5), abs=0.08)
    assert redness_at(framed_subject(picture, WHITE, (0.1, 0.9))) is None


def test_a_large_picture_stays_sharp(tmp_path):
    picture = np.array(scene((1800, 1800), (0.5, 0.5)))
    picture[:, ::6] //= 2
    middle = symbol(make(tmp_path, Image.fromarray(picture), focus=(0.5, 0.5), size_px=2151))[
        700:1100, 600:1200
    ]
    assert np.abs(np.fft.rfft(middle.mean((0, 2))))[100] > 2000  # lines a seventh of a module apart


def test_a_duotone_has_only_its_own_hues(tmp_path):
    pixels = symbol(make(tmp_path, scene(), colors=["003060", "d0e8ff"])).astype(int)
    assert (pixels[..., 2] >= pixels[..., 1]).all() and (pixels[..., 1] >= pixels[..., 0]).all()


def test_a_long_message_grows_the_code_and_is_remarked_on(tmp_path, caplog):
    caplog.set_level("INFO", "scangan")
    assert make(tmp_path, scene(), "https://example.org/" + "x" * 60).code.version > 6
    assert "would show the picture much better" in caplog.text


def test_without_zbar_a_stand_in_refuses_what_zbar_would(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyzbar.pyzbar", None)
    decoders.installed.cache_clear()
    try:
        patches = following(LINK, "L", 6, np.pad(np.ones((25, 25), bool), 8), np.pad(np.ones((25, 25)), 8))[
            0
        ][1]
        grey = decoders.to_grey(patches.plain(6))
        assert decoders.read_all(grey)["zxing"] == LINK and decoders.zxing_by_local_mean(grey) is None
        checked = make(tmp_path, scene())
        assert [view.get(checking.STAND_IN) for view in checked.scans.results.values()].count(
            checking.READ
        ) == 3
    finally:
        decoders.installed.cache_clear()


def test_a_recipe_holds_its_picture(tmp_path):
    scene().save(tmp_path / "ball.jpg")
    first = write(tmp_path / "first", messages=["a", "b"], picture=tmp_path / "ball.jpg", focus=(0.6, 0.5))
    (tmp_path / "ball.jpg").unlink()
    recipe = tmp_path / "first" / manifest(tmp_path / "first")[1]["recipe"]
    assert (
        write(tmp_path / "again", messages=["b"], seed=None, recipe=recipe)[0].read_bytes()
        == first[1].read_bytes()
    )


def test_a_model_without_a_guide_refuses_to_paint_a_picture(tmp_path):
    scene().save(tmp_path / "ball.png")
    with pytest.raises(InputError, match="no guide"):
        make_codes(CodeRequest(["a"], picture=tmp_path / "ball.png", look="warm"), CloudPainter())


def test_the_file_does_not_depend_on_the_number_of_threads(tmp_path):
    scene().save(tmp_path / "ball.png")
    script = f"import scangan, sys; scangan.code({LINK!r}, picture='ball.png', seed=1).save(sys.argv[1])"
    for threads in "12":
        environment = os.environ | {"OPENBLAS_NUM_THREADS": threads, "PYTHONPATH": str(ROOT)}
        command = [sys.executable, "-c", script, f"{threads}.png"]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "1.png").read_bytes() == (tmp_path / "2.png").read_bytes()


def test_a_recipe_keeps_only_the_framed_pixels_and_no_metadata(tmp_path):
    wide, exif = Image.new("RGB", (2400, 400), "magenta"), Image.Exif()
    wide.paste(scene().resize((900, 400)), (0, 0))
    exif[315] = "Ada Lovelace"
    wide.save(tmp_path / "wide.jpg", exif=exif)
    write(tmp_path, messages=["a"], picture=tmp_path / "wide.jpg", focus=(0.18, 0.5))
    content = base64.b64decode(
        json.loads((tmp_path / "recipe.json").read_text())["files"]["picture"]["base64"]
    )
    kept = Image.open(io.BytesIO(content))
    assert b"Lovelace" not in content and not kept.getexif() and kept.width == kept.height <= 400
    assert np.abs(np.asarray(kept)[..., :3] - (255, 0, 255)).sum(-1).min() > 30


def test_the_summary_counts_only_the_files_that_a_decoder_read(tmp_path, monkeypatch, capsys):
    scene().save(tmp_path / "ball.png")
    blind = decoders.installed() | {"opencv": lambda grey: None}
    monkeypatch.setattr(decoders, "installed", lambda: blind)
    write(tmp_path, messages=["a"], picture=tmp_path / "ball.png")
    summary = capsys.readouterr().out.rpartition("read back with")[2]
    assert "zxing" in summary and "opencv" not in summary
