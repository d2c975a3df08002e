import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from inference import resuming
from inference.datasets.writer import DatasetRequest, write_dataset
from plumbing.errors import InputError
from tests.inference.datasets.blocks import WORDS, BlockArtist, contents, make, texts
from tests.places import ROOT


@pytest.mark.parametrize("fatal_file", ["000000001.jpg", "000000021.png"])
def test_a_killed_run_resumes_to_the_same_files(tmp_path, fatal_file):
    flags = {"count": 30, "boxes": True, "masks": True, "format": "doctr"}
    script = f"""
import os, pathlib, sys
from tests.inference.datasets import blocks
from inference.datasets import dataset
dataset.BATCH_SIZE = 4
replace, kill = pathlib.Path.replace, lambda: os.kill(os.getpid(), 9)
pathlib.Path.replace = lambda old, new: kill() if new.name == {fatal_file!r} else replace(old, new)
blocks.make(pathlib.Path(sys.argv[1]), seed=5, workers=1, **{flags!r})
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
        with pytest.raises(InputError, match=f"different {next(iter(change))}"):
            write_dataset(replace(request, **change), BlockArtist())
    (tmp_path / "style").write_text("two")
    with pytest.raises(InputError, match="different style"):
        write_dataset(request, BlockArtist())
    assert contents(request.output_dir) == before
    (tmp_path / "labels.tsv").touch()
    with pytest.raises(InputError, match=r"already holds labels\.tsv"):
        make(tmp_path, count=1)


def test_a_run_that_drew_nothing_does_not_block_the_folder(tmp_path, words_file):
    with pytest.raises(InputError):
        make(tmp_path / "out", BlockArtist("".join(map(chr, range(600)))), count=1)
    assert texts(make(tmp_path / "out", words_file=words_file)) == WORDS


@pytest.mark.parametrize("lost", ["images", "masks/000000005.png", "labels.tsv", "boxes.jsonl"])
def test_lost_files_are_drawn_again(tmp_path, lost):
    whole = contents(make(tmp_path, count=10, boxes=True, masks=True))
    (shutil.rmtree if lost == "images" else type(tmp_path).unlink)(tmp_path / lost)
    assert contents(make(tmp_path, count=10, boxes=True, masks=True)) == whole


def test_a_finished_dataset_of_the_first_release_takes_a_format(tmp_path):
    record = json.loads((make(tmp_path, count=2) / "dataset.json").read_text())
    settings = {"count": 2, "shard": "1/1", "boxes": False, "masks": False, "truncation_psi": 1.0}
    earlier = {"version": 1, "seed": record["seed"], "settings": settings, "finished": True}
    (tmp_path / "dataset.json").write_text(json.dumps(earlier))
    assert "dict.txt" in contents(make(tmp_path, count=2, format="paddleocr"))


def test_another_version_may_add_a_format_but_no_pictures(tmp_path, monkeypatch):
    labels = contents(make(tmp_path, count=10))["labels.tsv"]
    monkeypatch.setattr(resuming, "program", lambda task: "later")
    assert "dict.txt" in contents(make(tmp_path, count=10, format="paddleocr"))
    unfinish(tmp_path, labels[:99])
    with pytest.raises(InputError, match="another version"):
        make(tmp_path, count=10)
    assert (tmp_path / "labels.tsv").read_bytes() == labels[:99]
