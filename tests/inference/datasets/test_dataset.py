import argparse
import io
import json
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import threading
from dataclasses import replace
from itertools import islice
from types import SimpleNamespace

import lmdb
import numpy as np
import pytest

from config import InputError
from dataset_utils.files.labels import read_labelled
from dataset_utils.files.pictures import read_picture
from dataset_utils.sources.texts import random_text
from inference.datasets import dataset, formats, writer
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
    monkeypatch.setattr(dataset, "BATCH_SIZE", 4)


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
test_dataset.dataset.BATCH_SIZE = 4
replace, kill = pathlib.Path.replace, lambda: os.kill(os.getpid(), 9)
pathlib.Path.replace = lambda old, new: kill() if new.name == {fatal_file!r} else replace(old, new)
test_dataset.make(pathlib.Path(sys.argv[1]), seed=5, workers=1, **{flags!r})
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
        ({"count": 9, "validation": 5}, "share from"),
        ({"count": 1, "validation": 0.5}, "too small"),
        ({"count": 9, "validation": 0.5, "pattern": ["A"]}, "too few different texts"),
        ({"count": 9, "pattern": ["[A-"]}, "cannot be used"),
        ({"count": 9, "pattern": ["語+"]}, "cannot draw 語"),
        ({"count": 9, "column": "text"}, "describe a --words_file"),
        ({"count": 9, "workers": 0}, "--workers must be"),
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
    assert json.loads(files["textrecog.json"]) == {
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


def test_any_number_of_workers_gives_the_same_bytes(tmp_path):
    flags, artist = {"count": 30, "seed": 2, "boxes": True, "masks": True}, BlockArtist()
    alone = contents(make(tmp_path / "1", workers=1, **flags))
    assert contents(make(tmp_path / "2", workers=2, **flags)) == alone
    assert contents(make(tmp_path / "3", artist, workers=3, **flags)) == alone
    assert artist.drawn == 0  # its copies drew them


def test_a_small_job_starts_no_process(tmp_path):
    artist = BlockArtist()
    make(tmp_path, artist, count=4, workers=64)
    assert artist.drawn == 4


def test_an_artist_that_cannot_be_pickled_is_made_again(monkeypatch):
    artist = BlockArtist()
    artist.lock = threading.Lock()
    monkeypatch.setattr(dataset, "scene_artist", vars)
    sent = dataset.pickle.dumps(dataset._Travelling(artist, DatasetRequest(count=3)))
    assert dataset.pickle.loads(sent).artist["count"] == 3


@pytest.mark.parametrize("lost", ["images", "masks/000000005.png", "labels.tsv", "boxes.jsonl"])
def test_lost_files_are_drawn_again(tmp_path, lost):
    whole = contents(make(tmp_path, count=10, boxes=True, masks=True))
    (shutil.rmtree if lost == "images" else type(tmp_path).unlink)(tmp_path / lost)
    assert contents(make(tmp_path, count=10, boxes=True, masks=True)) == whole


def test_another_version_may_add_a_format_but_no_pictures(tmp_path, monkeypatch):
    labels = contents(make(tmp_path, count=10))["labels.tsv"]
    monkeypatch.setattr(writer, "program", lambda: "later")
    assert "dict.txt" in contents(make(tmp_path, count=10, format="paddleocr"))
    unfinish(tmp_path, labels[:99])
    with pytest.raises(InputError, match="another version"):
        make(tmp_path, count=10)
    assert (tmp_path / "labels.tsv").read_bytes() == labels[:99]


def test_the_record_holds_every_option_and_the_artists_knobs(tmp_path):
    artist = BlockArtist()
    artist.settings = lambda: {"tilt": (0, 2.5)}
    make(tmp_path, artist, count=2)
    record = json.loads((tmp_path / "dataset.json").read_text())
    assert record["knobs"] == {"tilt": [0, 2.5]}
    assert set(record["settings"]) >= set(vars(dataset.SceneOptions())) - {"seed"}
    with pytest.raises(InputError, match="different --like"):
        make(tmp_path, artist, count=2, like=tmp_path / "labels.tsv")


def test_a_finished_dataset_of_the_first_release_takes_a_format(tmp_path):
    record = json.loads((make(tmp_path, count=2) / "dataset.json").read_text())
    settings = {"count": 2, "shard": "1/1", "boxes": False, "masks": False, "truncation_psi": 1.0}
    earlier = {"version": 1, "seed": record["seed"], "settings": settings, "finished": True}
    (tmp_path / "dataset.json").write_text(json.dumps(earlier))
    assert "dict.txt" in contents(make(tmp_path, count=2, format="paddleocr"))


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
    with pytest.raises(InputError, match="different --seed"):
        make(
            tmp_path / "mixed",
            merge=[shards[0], make(tmp_path / "other", shard="1/3", **flags | {"seed": 4})],
        )


def test_the_stream_holds_the_folders_pictures(tmp_path, capfdbinary):
    write_dataset(DatasetRequest(stream=True, count=6, seed=1, masks=True), BlockArtist())
    with tarfile.open(fileobj=io.BytesIO(capfdbinary.readouterr().out), mode="r|") as archive:
        members = {member.name: archive.extractfile(member).read() for member in archive}
    labelled = read_labelled(make(tmp_path, count=6, seed=1))
    assert list(members) == [f"{n:09}.{kind}" for n in range(6) for kind in ("jpg", "txt", "mask.png")]
    for path, text in labelled:
        assert (members[path.name], members[f"{path.stem}.txt"].decode()) == (path.read_bytes(), text)


def test_an_endless_stream_stops_quietly_with_its_reader():
    script = """
from tests.inference.datasets.test_dataset import *
class Noisy(BlockArtist):
    def draw_scenes(self, texts, seeds):
        print(end="noise", flush=True)
        return super().draw_scenes(texts, seeds)
dataset.BATCH_SIZE = 4
write_dataset(DatasetRequest(stream=True, seed=1, shard="2/2", pattern=["[0-9]"], workers=1), Noisy())
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stdout=-1, stderr=-1) as run:
        with tarfile.open(fileobj=run.stdout, mode="r|") as archive:
            names = [member.name for member in islice(archive, 40)]
        run.stdout.close()
        assert not run.stderr.read().replace(b"noise", b"") and run.wait() == 0
    assert names[::2] == [f"{index:09}.jpg" for index in range(1, 40, 2)]


def with_format(tmp_path, name, words):
    (tmp_path / "words.txt").write_text("\n".join(words), encoding="utf-8")
    return contents(make(tmp_path / name, words_file=tmp_path / "words.txt", format=name))


def test_paddleocr_gets_labels_as_they_are_seen(tmp_path):
    files = with_format(tmp_path, "paddleocr", ["דירה 37", "Flat 37"])
    assert [line.split("\t")[1] for line in files["rec_gt.txt"].decode().splitlines()] == [
        "37 הריד",
        "Flat 37",
    ]


def test_doctr_gets_only_what_it_can_train_on(tmp_path):
    make(tmp_path / "mix", count=120, seed=0, format="doctr")
    kept = list(json.loads((tmp_path / "mix/labels.json").read_text()).values())
    assert kept == [text for text in texts(tmp_path / "mix") if set(text) <= formats.DOCTR_CHARACTERS]
    assert 100 < len(kept) < 120
    files = with_format(tmp_path, "doctr", ["ż a", "a" * 31])
    assert (list(json.loads(files["labels.json"]).values()), files["vocab.txt"].decode()) == (
        ["ż a"],
        " aż\n",
    )


def test_parseq_is_told_to_keep_every_character(tmp_path):
    settings = with_format(tmp_path, "parseq", ["€ '", "${"])["parseq.yaml"].decode()
    assert "charset_train: '{ $''€'" in settings and "normalize_unicode: false" in settings


def test_numbers_and_dates_stay_text(tmp_path):
    files = with_format(tmp_path, "easyocr", ["007", "1.50"])
    assert files["images/labels.csv"].endswith(b",1.50\nblank.png,\n") and "images/blank.png" in files
    files = with_format(tmp_path, "huggingface", ["2027-05-12"])
    assert files["metadata.csv"] == b"file_name,text\nimages/000000000.jpg,2027-05-12\n"
