import re

import pytest

from inference.datasets import dataset
from plumbing.errors import InputError
from tests.inference.datasets.blocks import WORDS, contents, make, texts


def test_shards_add_up_to_the_whole(tmp_path):
    whole = contents(make(tmp_path / "whole", count=14, seed=3))
    shards = [contents(make(tmp_path / str(i), count=14, seed=3, shard=f"{i}/3")) for i in (1, 2, 3)]
    pictures = [item for shard in shards for item in shard.items() if item[0].endswith(".jpg")]
    assert sorted(pictures) == sorted(item for item in whole.items() if item[0].endswith(".jpg"))
    lines = [line for shard in shards for line in shard["labels.tsv"].splitlines()]
    assert sorted(lines) == whole["labels.tsv"].splitlines()


def test_validation_shares_the_dictionary_and_no_text(tmp_path):
    make(tmp_path, count=200, seed=0, validation=0.2, pattern=[r"[a-cA-C]\d,?"], format="paddleocr")
    train, held_out = (texts(tmp_path / side) for side in ("train", "val"))
    assert (len(train), len(held_out)) == (160, 40)
    assert all(re.fullmatch(r"[a-cA-C]\d,?", text) for text in train + held_out)
    assert not {text[:2].lower() for text in train} & {text[:2].lower() for text in held_out}
    assert (tmp_path / "train/dict.txt").read_text() == (tmp_path / "val/dict.txt").read_text()


def test_validation_parts_a_list(tmp_path, words_file):
    make(tmp_path / "out", words_file=words_file, validation=0.25)
    train, held_out = (texts(tmp_path / "out" / side) for side in ("train", "val"))
    assert sorted(train + held_out) == sorted(WORDS) and len(held_out) == 2


@pytest.mark.parametrize("more", [{}, {"validation": 0.3, "pattern": ["[A-Z]{2}"]}])
def test_shards_have_one_dictionary_and_merge_into_the_whole(tmp_path, more, monkeypatch):
    monkeypatch.setattr(dataset, "ALPHABET_SAMPLES", 10)
    flags = {"count": 14, "seed": 3, "boxes": True, "masks": True, "format": "paddleocr", **more}
    shards = [make(tmp_path / str(number), shard=f"{number}/3", **flags) for number in (3, 1, 2)]
    merged = contents(make(tmp_path / "merged", merge=shards, format="paddleocr"))
    whole = contents(make(tmp_path / "whole", **flags))
    assert merged.keys() == whole.keys()
    differing = {name.rpartition("/")[2] for name in whole if merged[name] != whole[name]}
    assert differing <= {"dict.txt", "dataset.json", "preview.png"}
    assert (
        len({file.read_text() for folder in tmp_path.glob("[123m]*") for file in folder.rglob("dict.txt")})
        == 1
    )
    with pytest.raises(InputError, match="lacks shard 2/3"):
        make(tmp_path / "short", merge=shards[:2])
    with pytest.raises(InputError, match="different seed"):
        make(
            tmp_path / "mixed",
            merge=[shards[0], make(tmp_path / "other", shard="1/3", **flags | {"seed": 4})],
        )
