import json

import numpy as np
import pytest

from inference.datasets.request import DatasetOptions, DatasetRequest
from plumbing.errors import InputError
from plumbing.labels import read_labelled
from plumbing.pictures import read_picture
from scangan.flags import parser_for
from tests.inference.datasets.blocks import WORDS, BlockArtist, contents, make, texts


def test_exactly_n_pictures_with_their_own_labels_masks_and_boxes(tmp_path):
    labelled = read_labelled(make(tmp_path, count=11, boxes=True, masks=True))
    boxes = [json.loads(line) for line in (tmp_path / "boxes.jsonl").read_text().splitlines()]
    assert len(labelled) == len(list(tmp_path.rglob("*.jpg"))) == 11
    for (path, text), entry in zip(labelled, boxes, strict=True):
        picture = read_picture(path)
        assert (
            picture.shape
            == read_picture(tmp_path / "masks" / f"{path.stem}.png").shape
            == (16, 8 * len(text), 3)
        )
        assert picture[..., 0].mean() > 200 > 30 > picture[..., 2].mean()
        assert (tmp_path / entry["file"], entry["text"], np.shape(entry["boxes"])) == (
            path,
            text,
            (len(text), 4, 2),
        )
    assert read_picture(tmp_path / "preview.png").shape[1] > 88


def test_the_printed_seed_repeats_the_dataset(tmp_path, capsys):
    first = contents(make(tmp_path / "a", count=6))
    seed = int(capsys.readouterr().out.split()[1])
    assert (
        first == contents(make(tmp_path / "b", count=6, seed=seed)) != contents(make(tmp_path / "c", count=6))
    )


def test_words_are_used_as_written(tmp_path, words_file):
    assert texts(make(tmp_path / "once", words_file=words_file)) == WORDS
    assert texts(make(tmp_path / "more", words_file=words_file, count=19)) == (WORDS * 3)[:19]
    fewer = texts(make(tmp_path / "fewer", words_file=words_file, count=4, seed=0))
    assert fewer != WORDS[:4] and len(set(fewer) & set(WORDS)) == 4


def test_the_mix_keeps_to_what_can_be_drawn(tmp_path):
    assert not set("".join(texts(make(tmp_path / "a", BlockArtist("eE"), count=30)))) & set("eE")
    with pytest.raises(InputError, match="give words_file"):
        make(tmp_path / "b", BlockArtist("".join(map(chr, range(600)))), count=1)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({}, "needs count"),
        ({"count": 0}, "count must be"),
        ({"count": 9, "seed": -1}, "seed must be"),
        ({"count": 9, "shard": "1/2"}, "needs seed"),
        ({"count": 9, "shard": "0/2"}, "from 1 to N"),
        ({"count": 1, "shard": "1/2"}, "more parts"),
        ({"count": 9, "validation": 5}, "at most 0.5"),
        ({"count": 1, "validation": 0.5}, "too small"),
        ({"count": 9, "validation": 0.5, "pattern": ["A"]}, "too few different texts"),
        ({"count": 9, "pattern": ["[A-"]}, "cannot be used"),
        ({"count": 9, "pattern": ["語+"]}, "cannot draw 語"),
        ({"count": 9, "column": "text"}, "column needs words_file"),
        ({"count": 9, "workers": 0}, "workers must be"),
        ({"stream": True}, "writes no files"),
        ({"count": 9, "format": "padleocr"}, "did you mean 'paddleocr'"),
    ],
)
def test_bad_requests_write_nothing(tmp_path, flags, message):
    with pytest.raises(InputError, match=message):
        make(tmp_path / "out", **flags)
    assert not (tmp_path / "out").exists()


def test_an_undrawable_word_stops_the_run_before_it_starts(tmp_path, words_file):
    with pytest.raises(InputError, match="żółć"):
        make(tmp_path / "out", BlockArtist("ż"), words_file=words_file)
    assert not (tmp_path / "out").exists()


def test_flags_are_named_as_the_request(tmp_path):
    parser = parser_for({"dataset": DatasetRequest}, "")
    flags = parser.parse_args(["--count", "3", "--masks"])
    assert (
        len(
            list(
                make(tmp_path, **{name: value for name, value in vars(flags).items() if value}).glob(
                    "masks/*.png"
                )
            )
        )
        == 3
    )


def test_the_record_holds_every_option_and_the_artists_knobs(tmp_path):
    artist = BlockArtist()
    artist.settings = lambda: {"tilt": (0, 2.5)}
    make(tmp_path, artist, count=2)
    record = json.loads((tmp_path / "dataset.json").read_text())
    assert record["knobs"] == {"tilt": [0, 2.5]}
    assert set(record["settings"]) >= set(vars(DatasetOptions())) - {"seed", "column", "encoding", "workers"}
    with pytest.raises(InputError, match="different like"):
        make(tmp_path, artist, count=2, like=tmp_path / "labels.tsv")
