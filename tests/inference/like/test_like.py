"""`--like`."""

import logging
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from aster_ocr.reader import shipped_aster
from inference.datasets.request import DatasetOptions
from inference.like import artist as like
from inference.like.artist import LikeArtist
from inference.words.checks import reads_as
from plumbing.errors import InputError
from scangan.commands import infer
from tests.inference.like.tags import GROUND, INK, tag_folder
from tests.odd_fonts import LATIN, saved


def spells(reading, text):
    return reads_as(*("".join(filter(str.isalnum, one)) for one in (reading, text)))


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
    artist, said = LikeArtist(DatasetOptions(like=folder)), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(logging.getLogger("scangan"), "info", said.append)
        assert artist.domain.hosts
    return artist, said


def test_crops_without_a_line_are_left_out_and_counted(learned):
    artist, said = learned
    assert len(artist.domain.hosts) == 48 and "Left out 2 crops: in 2, no line was found" in said[-1]
    assert "blank.png</td><td></td><td>Left out: no line was found" in artist.sheet()


def test_pictures_show_their_label_in_the_crops_ink_and_nothing_of_the_old_text(learned):
    words = learned[0].draw_scenes(TEXTS, range(4))
    readings = shipped_aster().texts([word.picture[18:-10, 5:-5] for word in words])
    assert all(map(spells, readings, TEXTS, strict=True))
    for word in words:
        assert np.abs(np.median(word.picture[word.mask > 230], 0) - INK).max() < 60
        dark = word.picture[24:-18, 8:-8, 0] < 130
        assert np.mean(word.mask[24:-18, 8:-8][dark] > 0) > 0.97
        assert (word.picture[4:18, 20:-20, 0] < 180).mean() > 0.03  # the small print
        rows, columns = np.nonzero(word.mask > 128)
        edges = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
        assert np.allclose([*word.boxes.min((0, 1)), *word.boxes.max((0, 1))], edges, atol=2.5)


def test_the_command_writes_a_dataset_and_its_study_beside_it(folder, learned, tmp_path):
    infer(f"--infer_type dataset --like {folder} --count 3 --output_dir {tmp_path / 'set'}".split())
    assert len((tmp_path / "set" / "labels.tsv").read_text().splitlines()) == 3
    assert [path.name for path in tmp_path.rglob("*.html")] == ["set-study.html"]


def test_texts_take_the_shape_of_what_is_read(learned):
    rng = np.random.default_rng(0)
    texts = [learned[0].random_text(rng) for _ in range(100)]
    assert np.mean([bool(re.fullmatch(r"[A-Z]{2} \d{3}", text)) for text in texts]) > 0.9


def test_a_picture_depends_only_on_its_text_and_seed_even_in_a_copy(learned, monkeypatch):
    first = learned[0].draw_scenes(TEXTS, range(4))
    monkeypatch.delattr(like, "Study")
    (again,) = pickle.loads(pickle.dumps(learned[0])).draw_scenes(TEXTS[2:3], [2])
    assert np.array_equal(again.picture, first[2].picture)


def test_a_line_of_200_characters_is_drawn_whole(learned):
    (word,) = learned[0].draw_scenes([("HK 247 " * 29)[:200]], [0])
    assert len(word.boxes) == 200 and (np.diff(word.boxes[..., 0].mean(1)) > 3).all()


def test_fonts_and_height_are_honoured(folder, tmp_path):
    font = saved(tmp_path / "odd.ttf", LATIN | {"Ж": "X"})
    artist = pickle.loads(pickle.dumps(LikeArtist(DatasetOptions(like=folder, fonts=font, height=48))))
    (word,) = artist.draw_scenes(["ЖH 247"], [0])
    assert len(word.picture) == len(word.mask) == 48
    assert spells(shipped_aster().texts([word.picture[12:-7, 4:-4]])[0], "XH 247")


def test_labels_give_the_shapes(tmp_path, monkeypatch):
    monkeypatch.setattr(like, "LEAST_CROPS", 12)
    texts = tag_folder(tmp_path, 12)
    lines = (f"{index:02}.png\t{text.replace(' ', '')}\n" for index, text in enumerate(texts))
    (tmp_path / "labels.tsv").write_text("".join(lines))
    text = LikeArtist(DatasetOptions(like=tmp_path)).random_text(np.random.default_rng(0))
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
    with pytest.raises(InputError, match=f"{next(iter(option))} "):
        LikeArtist(DatasetOptions(like=folder, **option))


def test_too_few_or_useless_crops_are_refused(tmp_path):
    for index in range(50):
        if index == 49:
            with pytest.raises(InputError, match=r"50 or more crops.* holds 49"):
                LikeArtist(DatasetOptions(like=tmp_path))
        Image.new("RGB", (90, 30), GROUND).save(tmp_path / f"{index}.png")
    with pytest.raises(InputError, match="fewer than 10 of the crops"):
        LikeArtist(DatasetOptions(like=tmp_path)).draw_scenes(["A"], [0])
