import argparse
import json
import signal
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import lmdb
import numpy as np
import pytest

from config import InputError
from dataset_utils.files.labels import read_labelled
from dataset_utils.files.pictures import read_picture
from dataset_utils.sources.texts import random_text
from inference.datasets import formats, writer
from inference.datasets.writer import DatasetRequest, write_dataset
from scangan.flags.datasets import add_dataset_flags
from tests.places import ROOT

WORDS = ['"quoted"', "1,000", "007", "New York", "żółć", "=1+1", "back\\slash", "NA"]


class BlockArtist:
    """Draws a red block, 8 px wide for each character, speckled by the seed."""

    random_text = staticmethod(random_text)

    def __init__(self, lacks="語"):
        self.lacks, self.drawn = lacks, 0

    def can_draw(self, text):
        return not set(text) & set(self.lacks)

    def require_drawable(self, text):
        if not self.can_draw(text):
            raise InputError(f"cannot draw {text}")

    def draw_scenes(self, texts, seeds):
        self.drawn += len(texts)
        return [self.draw(text, seed) for text, seed in zip(texts, seeds, strict=True)]

    def draw(self, text, seed):
        mask = np.random.default_rng(seed).integers(200, 256, (16, 8 * len(text)), np.uint8)
        boxes = np.float32([[[x, 0], [x + 8, 0], [x + 8, 16], [x, 16]] for x in range(0, mask.shape[1], 8)])
        return SimpleNamespace(
            text=text, picture=np.dstack([mask, 0 * mask, 0 * mask]), mask=mask, boxes=boxes
        )


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(writer, "BATCH_SIZE", 4)


@pytest.fixture
def words_file(tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(WORDS), encoding="utf-8")
    return tmp_path / "words.txt"


def make(folder, artist=None, **flags):
    write_dataset(DatasetRequest(output_dir=folder, **flags), artist or BlockArtist())
    return folder


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.suffix != ".lock")
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def texts(folder):
    return [text for _, text in read_labelled(folder)]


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
    with pytest.raises(InputError, match="give --words_file"):
        make(tmp_path / "b", BlockArtist("".join(map(chr, range(600)))), count=1)


def test_shards_add_up_to_the_whole(tmp_path):
    whole = contents(make(tmp_path / "whole", count=14, seed=3))
    shards = [contents(make(tmp_path / str(i), count=14, seed=3, shard=f"{i}/3")) for i in (1, 2, 3)]
    pictures = [item for shard in shards for item in shard.items() if item[0].endswith(".jpg")]
    assert sorted(pictures) == sorted(item for item in whole.items() if item[0].endswith(".jpg"))
    lines = [line for shard in shards for line in shard["labels.tsv"].splitlines()]
    assert sorted(lines) == whole["labels.tsv"].splitlines()


@pytest.mark.parametrize("fatal_file", ["000000001.jpg", "000000021.png"])
def test_a_killed_run_resumes_to_the_same_files(tmp_path, fatal_file):
    flags = {"count": 30, "boxes": True, "masks": True, "format": "doctr"}
    script = f"""
import os, pathlib, sys
from tests.inference.datasets import test_dataset
test_dataset.writer.BATCH_SIZE, test_dataset.writer.THREADS = 4, 2
replace, kill = pathlib.Path.replace, lambda: os.kill(os.getpid(), 9)
pathlib.Path.replace = lambda old, new: kill() if new.name == {fatal_file!r} else replace(old, new)
test_dataset.make(pathlib.Path(sys.argv[1]), seed=5, **{flags!r})
"""
    run = subprocess.run([sys.executable, "-c", script, tmp_path / "killed"], cwd=ROOT)
    assert run.returncode == -signal.SIGKILL
    artist = BlockArtist()
    assert contents(make(tmp_path / "killed", artist, **flags)) == contents(
        make(tmp_path / "b", seed=5, **flags)
    )
    assert artist.drawn <= (30 if fatal_file.endswith("jpg") else 18)


def unfinish(folder, labels):
    (folder / "labels.tsv").write_bytes(labels)
    record = json.loads((folder / "dataset.json").read_text())
    (folder / "dataset.json").write_text(json.dumps(record | {"finished": False}))


@pytest.mark.parametrize("length", [0, 5, 150, -1, None])
def test_labels_cut_anywhere_are_mended(tmp_path, length):
    whole = contents(make(tmp_path, count=10, boxes=True))
    unfinish(tmp_path, whole["labels.tsv"][:length])
    assert contents(make(tmp_path, count=10, boxes=True)) == whole


def test_resuming_keeps_lines_that_someone_added(tmp_path):
    unfinish(make(tmp_path, count=3), b"mine.png\tmine\n")
    with pytest.raises(InputError, match=r"line 1 of .* has been changed"):
        make(tmp_path, count=3)
    assert (tmp_path / "labels.tsv").read_bytes() == b"mine.png\tmine\n"


def test_a_used_folder_is_left_alone(tmp_path, words_file):
    (tmp_path / "style").write_text("one")
    request = DatasetRequest(output_dir=tmp_path / "out", count=5, seed=1, style=tmp_path / "style")
    write_dataset(request, BlockArtist())
    before = contents(request.output_dir)
    for change in ({"count": 6}, {"seed": 2}, {"words_file": words_file}, {"masks": True}):
        with pytest.raises(InputError, match=f"different --{next(iter(change))}"):
            write_dataset(replace(request, **change), BlockArtist())
    (tmp_path / "style").write_text("two")
    with pytest.raises(InputError, match="different --style"):
        write_dataset(request, BlockArtist())
    assert contents(request.output_dir) == before
    (tmp_path / "labels.tsv").touch()
    with pytest.raises(InputError, match=r"already holds labels\.tsv"):
        make(tmp_path, count=1)


def test_a_run_that_drew_nothing_does_not_block_the_folder(tmp_path, words_file):
    with pytest.raises(InputError):
        make(tmp_path / "out", BlockArtist("".join(map(chr, range(600)))), count=1)
    assert texts(make(tmp_path / "out", words_file=words_file)) == WORDS


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({}, "needs --count"),
        ({"count": 0}, "--count must be"),
        ({"count": 9, "seed": -1}, "--seed must be"),
        ({"count": 9, "shard": "1/2"}, "needs --seed"),
        ({"count": 9, "shard": "0/2"}, "from 1 to N"),
        ({"count": 1, "shard": "1/2"}, "more parts"),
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


def test_formats_are_added_to_a_finished_dataset_without_drawing(tmp_path, words_file):
    folder, artist = make(tmp_path / "out", words_file=words_file), BlockArtist()
    for name in ("paddleocr", "doctr", "easyocr", "mmocr", "huggingface"):
        make(folder, artist, words_file=words_file, format=name)
    assert artist.drawn == 0
    files = contents(folder)
    names = {f"{index:09}.jpg": word for index, word in enumerate(WORDS)}
    paths = {f"images/{name}": word for name, word in names.items()}
    assert files["rec_gt.txt"].decode() == "".join(f"{path}\t{word}\n" for path, word in paths.items())
    assert files["dict.txt"].decode().splitlines() == sorted(set("".join(WORDS)) - {" "})
    assert json.loads(files["labels.json"].decode("ascii")) == names
    rows = [tuple(line.split(",", 1)) for line in files["images/labels.csv"].decode().splitlines()]
    assert rows == [("filename", "words"), *names.items()]
    assert json.loads(files["textrecog_train.json"]) == {
        "metainfo": {"dataset_type": "TextRecogDataset", "task_name": "textrecog"},
        "data_list": [{"img_path": path, "instances": [{"text": word}]} for path, word in paths.items()],
    }
    entries = [json.loads(line) for line in files["metadata.jsonl"].splitlines()]
    assert entries == [{"file_name": path, "text": word} for path, word in paths.items()]


def test_lmdb_counts_from_one_and_grows(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "LMDB_FIRST_MAP_BYTES", 2**15)
    monkeypatch.setattr(formats, "LMDB_PICTURES_PER_COMMIT", 16)
    labelled = read_labelled(make(tmp_path, count=120, seed=0, shard="2/2", format="lmdb"))
    with (
        lmdb.open(str(tmp_path / "lmdb"), readonly=True, lock=False) as database,
        database.begin() as records,
    ):
        assert records.get(b"num-samples") == b"60"
        for number, (path, text) in enumerate(labelled, 1):
            assert records.get(b"image-%09d" % number) == path.read_bytes()
            assert records.get(b"label-%09d" % number).decode() == text


def test_flags_are_named_as_the_request(tmp_path):
    parser = argparse.ArgumentParser()
    add_dataset_flags(parser.add_argument_group())
    flags = parser.parse_args(["--count", "3", "--masks"])
    assert len(list(make(tmp_path, **vars(flags)).glob("masks/*.png"))) == 3
