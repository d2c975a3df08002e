"""`--like`."""

import logging
import pickle
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from dataset_utils.user_input import InputError
from inference.crops import artist as like
from inference.crops.traces import spells
from inference.datasets.artists import scene_artist
from inference.words.kit import shipped_reader
from inference.words.options import SceneOptions
from tests.inference.crops.tags import GROUND, INK, tag_folder
from tests.odd_fonts import LATIN, saved

TEXTS = ["PT 865", "BUS 51", "Ny 360", "DX 618"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("tags")
    tag_folder(path, 48)
    for name in ("blank", "empty"):
        Image.new("RGB", (170, 72), GROUND).save(path / f"{name}.png")
    return path


@pytest.fixture(scope="module")
def learned(folder):
    """An artist that has learned, and what it said."""
    artist, said = scene_artist(SceneOptions(like=folder)), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(logging.getLogger("scangan"), "info", said.append)
        assert artist.domain.crops
    return artist, said


@pytest.fixture
def relearning(monkeypatch, learned):
    monkeypatch.setattr(like, "learn", lambda *_: learned[0].domain)


def test_crops_without_a_line_are_left_out_and_counted(learned):
    artist, said = learned
    left_out = 50 - len(artist.domain.crops)
    assert 2 <= left_out <= 6 and said[-1].startswith(f"Left out {left_out} ")


def test_pictures_show_their_label_in_the_crops_ink_and_nothing_of_the_old_text(learned):
    words = learned[0].draw_scenes(TEXTS, range(4))
    readings = shipped_reader().read([word.picture[18:-10, 5:-5] for word in words])
    assert all(map(spells, readings, TEXTS))
    for word in words:
        assert np.abs(np.median(word.picture[word.mask > 230], 0) - INK).max() < 60
        dark = word.picture[24:-18, 8:-8, 0] < 130
        assert np.mean(word.mask[24:-18, 8:-8][dark] > 0) > 0.97
        assert (word.picture[4:18, 20:-20, 0] < 180).mean() > 0.03  # the small print
        rows, columns = np.nonzero(word.mask > 128)
        edges = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
        assert np.allclose([*word.boxes.min((0, 1)), *word.boxes.max((0, 1))], edges, atol=2.5)


def test_a_copied_letter_that_spells_another_is_not_handed_over(learned, monkeypatch):
    specimens = learned[0].domain.specimens
    monkeypatch.setattr(like, "COPIED", 1)
    monkeypatch.setitem(specimens._by_character, "E", specimens._by_character["K"])
    words = learned[0].draw_scenes(["HE 247"] * 6, range(6))
    readings = shipped_reader().read([word.picture[18:-10, 5:-5] for word in words])
    assert all(spells(reading, "HE 247") for reading in readings)


def test_texts_take_the_shape_of_what_is_read(learned):
    rng = np.random.default_rng(0)
    texts = [learned[0].random_text(rng) for _ in range(100)]
    assert np.mean([bool(re.fullmatch(r"[A-Z]{2} \d{3}", text)) for text in texts]) > 0.9


def test_a_picture_depends_only_on_its_text_and_seed_even_in_a_copy(learned, monkeypatch):
    first = learned[0].draw_scenes(TEXTS, range(4))
    monkeypatch.delattr(like, "learn")
    (again,) = pickle.loads(pickle.dumps(learned[0])).draw_scenes(TEXTS[2:3], [2])
    assert np.array_equal(again.picture, first[2].picture)


def test_a_line_of_200_characters_is_drawn_whole(learned):
    (word,) = learned[0].draw_scenes([("HK 247 " * 29)[:200]], [0])
    assert len(word.boxes) == 200 and (np.diff(word.boxes[..., 0].mean(1)) > 3).all()


def test_fonts_and_height_are_honoured(folder, tmp_path, relearning):
    font = saved(tmp_path / "odd.ttf", LATIN | {"Ж": "X"})
    artist = pickle.loads(pickle.dumps(scene_artist(SceneOptions(like=folder, fonts=font, height=48))))
    (word,) = artist.draw_scenes(["ЖH 247"], [0])
    assert len(word.picture) == len(word.mask) == 48
    assert spells(shipped_reader().read([word.picture[12:-7, 4:-4]])[0], "XH 247")


def test_labels_give_the_shapes(tmp_path, monkeypatch):
    monkeypatch.setattr(like, "LEAST_CROPS", 12)
    texts = tag_folder(tmp_path, 12)
    lines = (f"{index:02}.png\t{text.replace(' ', '')}\n" for index, text in enumerate(texts))
    (tmp_path / "labels.tsv").write_text("".join(lines))
    text = scene_artist(SceneOptions(like=tmp_path)).random_text(np.random.default_rng(0))
    assert re.fullmatch(r"[A-Z]{2}\d{3}", text)


@pytest.mark.parametrize(
    "option",
    [
        {"style_image": Path("x")},
        {"style": np.zeros(3)},
        {"truncation_psi": 0.0},
        {"scene": "plate"},
        {"set": ["blur=0"]},
        {"colors": ["red", "white"]},
        {"height": 3},
    ],
)
def test_options_that_would_be_ignored_are_refused(folder, option):
    with pytest.raises(InputError, match=f"--{next(iter(option))} "):
        scene_artist(SceneOptions(like=folder, **option))


def test_too_few_or_useless_crops_are_refused(tmp_path):
    for index in range(50):
        if index == 49:
            with pytest.raises(InputError, match=r"50 or more crops.* holds 49"):
                scene_artist(SceneOptions(like=tmp_path))
        Image.new("RGB", (90, 30), GROUND).save(tmp_path / f"{index}.png")
    with pytest.raises(InputError, match="only 0 of the crops"):
        scene_artist(SceneOptions(like=tmp_path)).draw_scenes(["A"], [0])


def test_ink_is_worn_only_like_crops_whose_own_is_rough(folder, learned, monkeypatch):
    def unevenness(grain):
        domain = learned[0].domain
        crops = [replace(crop, look=replace(crop.look, grain=grain)) for crop in domain.crops]
        monkeypatch.setattr(like, "learn", lambda *_: replace(domain, crops=crops))
        words = scene_artist(SceneOptions(like=folder)).draw_scenes(TEXTS * 6, range(24))
        return np.mean([word.picture[word.mask > 250, 0].std() for word in words])

    assert unevenness(0.07) > 1.5 * unevenness(0.04)
