"""A dataset's scenes, and their knobs."""

import json
import pickle
from dataclasses import fields

import cv2
import numpy as np
import pytest

from aster_ocr.reader import shipped_aster
from inference.datasets.request import DatasetOptions
from inference.words import scenes
from inference.words.checks import ink_stands_out, reads_as
from inference.words.scenes import SceneArtist
from lettering.camera import photograph
from lettering.geometry import place
from lettering.glyphs import CAP_HEIGHT, Ink, corners, stroke_period
from lettering.scene import SCENES, Scene
from plumbing.errors import InputError
from plumbing.pictures import LUMA
from tests.odd_fonts import LATIN, saved
from tests.places import ROOT

TEXTS = ["Harbour", "quickly", "JAZZ", "Total 20"] * 3


def drawn(texts=TEXTS, **options):
    return SceneArtist(DatasetOptions(**options)).draw_scenes(texts, range(len(texts)))


def are_same(first, second):
    return all(np.array_equal(a.picture, b.picture) for a, b in zip(first, second, strict=True))


@pytest.mark.parametrize("name", SCENES)
def test_every_scene_is_read(name):
    words = drawn(2 * TEXTS, scene=name)
    readings = shipped_aster().texts([word.picture for word in words])
    assert (
        np.mean([reads_as(reading, word.text) for reading, word in zip(readings, words, strict=True)]) > 0.85
    )


def test_a_plain_scene_is_level_dark_ink_on_a_flat_pale_ground():
    for word in drawn(["HEFT"] * 8, scene="plain"):
        assert len(np.unique(word.picture[word.mask == 0], axis=0)) == 1
        assert (word.picture[word.mask > 200] @ LUMA).mean() < 128 < word.picture[0, 0] @ LUMA
        assert np.ptp(word.boxes[:, :2, 1], axis=1).max() < 0.01


@pytest.mark.parametrize("knob", [knob.name for knob in fields(Scene)])
def test_every_knob_changes_the_pictures(knob):
    value = {"typefaces": 0, "paper": 0, "spacing": 0.2}.get(knob, 1)
    assert not are_same(drawn(TEXTS[:4], scene="plain"), drawn(TEXTS[:4], scene="plain", set={knob: value}))


def test_tilt_is_the_steepest_baseline():
    edges = np.array(
        [word.boxes[0, 2] - word.boxes[0, 3] for word in drawn(["HI"] * 60, scene="plain", set=["tilt=20"])]
    )
    assert 8 < np.degrees(np.abs(np.arctan2(edges[:, 1], edges[:, 0]))).max() <= 20.5


def test_a_fixed_pitch_is_even():
    for word in drawn(["Williams"] * 4, scene="plain", set=["pitch=1"]):
        assert np.ptp(np.diff(word.boxes[:, :, 0].mean(1))) < 2


def test_vertical_text_runs_down_with_upright_letters():
    for word in drawn(["HOTEL"] * 4, scene="plain", set=["vertical=1"], height=40):
        assert word.picture.shape[1] == 40 and (np.diff(word.boxes[:, 0, 1]) > 15).all()
        letters = [word.picture[int(top) - 2 : int(bottom) + 3] for (_, top), _, (_, bottom), _ in word.boxes]
        line = np.hstack([cv2.resize(letter, (32, 40)) for letter in letters])
        assert reads_as(shipped_aster().texts([line])[0], "HOTEL")


def test_sideways_text_reads_when_turned_back():
    words = drawn(["Harbour"] * 8, scene="plain", set=["sideways=1"])
    turns = [1 if word.boxes[0, 0, 1] < word.boxes[-1, 0, 1] else -1 for word in words]
    level = [word.turned(turn).picture for word, turn in zip(words, turns, strict=True)]
    assert set(turns) == {1, -1} and shipped_aster().texts(level) == ["Harbour"] * 8


@pytest.mark.parametrize("height", [24, 37, 128])
def test_one_height(height):
    assert {(len(word.picture), len(word.mask)) for word in drawn(height=height)} == {(height, height)}


def test_colours_come_in_pairs_of_ink_and_ground():
    words = drawn(scene="plain", colors=["navy", "gold", "white", "ff0000"])
    pairs = {(tuple(word.picture[word.mask == 255][0]), tuple(word.picture[0, 0])) for word in words}
    assert pairs == {((0, 0, 128), (255, 215, 0)), ((255, 255, 255), (255, 0, 0))}


def test_a_line_of_200_characters_keeps_its_shape():
    (word,) = drawn(["Wide MW " * 24 + "and more"], scene="plain")
    assert word.boxes.shape == (200, 4, 2) and word.picture.shape[1] > 70 * len(word.picture)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scene": "stret"}, "street"),
        ({"set": ["blurr=1"]}, "blur"),
        ({"set": ["curve=2"]}, "from 0 to 1"),
        ({"set": ["curve=nan"]}, "from 0 to 1"),
        ({"set": ["curve"]}, "curve=VALUE"),
        ({"set": {"vertical": 0.6, "sideways": 0.6}}, "at most 1"),
        ({"height": 8}, "height"),
        ({"colors": ["red"]}, "pairs"),
        ({"colors": ["white", "snow"]}, "too alike"),
        ({"faces": ["Bold"]}, "fonts"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        SceneArtist(DatasetOptions(**options))


def test_an_artist_gives_its_settings_and_survives_pickling(tmp_path):
    options = DatasetOptions(scene="plate", set=["blur=0.5"], fonts=saved(tmp_path / "A.ttf"), height=32)
    artist = SceneArtist(options)
    settings = json.loads(json.dumps(artist.settings()))
    assert (settings["scene"], settings["set blur"], settings["set curve"], settings["height"]) == (
        "plate",
        0.5,
        0,
        32,
    )
    words = artist.draw_scenes(TEXTS, range(12))
    assert are_same(pickle.loads(pickle.dumps(artist)).draw_scenes(TEXTS, range(12)), words)


def test_naming_the_shipped_model_changes_nothing():
    assert are_same(drawn(), drawn(model=ROOT / "pretrained/words"))


def test_the_last_try_counts(monkeypatch):
    honest = SceneArtist._scenes

    def late(artist, texts, seeds, attempt):
        return honest(artist, texts, seeds, attempt) if attempt == scenes.SCENE_TRIES - 1 else [None]

    monkeypatch.setattr(SceneArtist, "_scenes", late)
    assert [word.text for word in drawn(["late"])] == ["late"]


def test_neighbours_are_other_text(tmp_path):
    pen = SceneArtist().setter
    texts = {id(ink): text for text, ink in pen._neighbours}
    for seed, own in enumerate(texts.values()):
        assert texts[id(pen.neighbour(own, seed))] != own
    # In this font only the label's own letter is tall.
    font = saved(tmp_path / "A.ttf", dict.fromkeys("ФХЦЧШЩЪ", "-") | {"Ч": "H"})
    setter = SceneArtist(DatasetOptions(fonts=font)).setter
    assert all(len(setter.neighbour("ЧЧ", seed).pixels) < CAP_HEIGHT / 4 for seed in range(10))


def test_a_neighbour_at_the_end_is_only_a_sliver_on_the_frame():
    block, loose = np.full((CAP_HEIGHT, 200), 255, np.uint8), Scene(neighbours=1, padding=1, margins=0)
    ink = Ink(block, corners(np.array([[0, 0, 200, CAP_HEIGHT]])))
    placed = [place(ink, np.random.default_rng(seed), loose, 96, lambda: ink) for seed in range(20)]
    columns = {int(x) for one in placed for x in np.flatnonzero(one.scene[48] > one.word[48])}
    assert columns == {0, 1, 162, 163}


def stripes(period):
    return np.pad(np.tile(np.repeat([255, 0], period // 2), (60, 72 // period)).T.astype(np.uint8), 8)


def test_the_camera_spares_fine_strokes():
    assert stroke_period(stripes(8)) == 8 and stroke_period(stripes(24)) == 24
    heights = {
        period: [
            len(photograph(np.dstack([stripes(period)] * 3), period, rng, 2, 0))
            for rng in map(np.random.default_rng, range(40))
        ]
        for period in (4, 24)
    }
    assert min(heights[24]) < 30 and min(heights[4]) >= 70


def test_strokes_that_run_together_are_not_seen():
    mask = np.hstack([stripes(8), np.pad(np.full((72, 200), 255, np.uint8), 8)])
    sharp = np.dstack([mask] * 3)
    blob = cv2.blur(sharp, (1, 7))
    assert ink_stands_out(sharp, mask, 8) and ink_stands_out(blob, mask) and not ink_stands_out(blob, mask, 8)


def test_stacked_marks_get_a_taller_picture(tmp_path):
    marks = {mark: ("E", (0.5, 0, 0, 0.4, -500, 800 + 350 * level)) for level, mark in enumerate("ี่")}
    font = saved(tmp_path / "A.ttf", LATIN | {"ท": "n"} | marks)
    stacked, latin = (drawn([text] * 12, fonts=font) for text in ("ที่ที่", "HELLO"))
    assert min(len(word.picture) for word in stacked) > np.median([len(word.picture) for word in latin])
