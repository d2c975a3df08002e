"""`import scangan`, with the shipped weights."""

import dataclasses
import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import zxingcpp
from PIL import Image

import scangan
from inference.codes import CodeRequest
from inference.datasets.writer import DatasetRequest
from inference.words.chosen import WordsRequest
from scangan.codes import CodeKeywords
from scangan.commands.infer import infer
from scangan.datasets import DatasetKeywords
from scangan.words import WordKeywords
from tests.places import ROOT


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_examples(page):
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL):
        exec(example, {})


def test_the_manuals_examples_run_and_the_library_prints_nothing_of_its_own(capfd):
    run_examples("api.md")
    printed = capfd.readouterr()
    assert printed.err == "" and len(printed.out.splitlines()) == 8
    assert b"/MediaBox [0.000 0.000 113.386 113.386]" in Path("menu.pdf").read_bytes()
    assert zxingcpp.read_barcode(Image.open("bakery-code.png")).text == "https://example.org"
    run_examples("codes.md")
    assert len(capfd.readouterr().out.splitlines()) == 8


def test_the_commands_make_the_same_pictures():
    infer(["--infer_type", "qr", "--messages", "tea", "--seed", "3", "--colors", "navy", "--output_dir", "."])
    code = scangan.code("tea", seed=3, colors="navy")
    code.save("again.png")
    assert Path("again.png").read_bytes() == Path("tea.png").read_bytes()
    assert np.array_equal(Image.open(io.BytesIO(code._repr_png_())), Image.open("tea.png"))
    infer(
        ["--infer_type", "chosen_words", "--words_to_generate", "Hi", "--seed", "3", "--num_inferences", "1"]
    )
    assert np.array_equal(scangan.word("Hi", seed=3).image, Image.open("output/words/0_Hi_image.png"))
    infer(["--infer_type", "dataset", "--count", "6", "--seed", "3", "--masks"])
    words = list(scangan.dataset(count=6, seed=3))
    labels = Path("output/dataset/labels.tsv").read_text().splitlines()
    assert [word.text for word in words] == [line.split("\t")[1] for line in labels]
    assert np.array_equal(words[5].mask, Image.open("output/dataset/masks/000000005.png"))


@pytest.mark.parametrize(
    ("keywords", "kind"),
    [(CodeKeywords, CodeRequest), (WordKeywords, WordsRequest), (DatasetKeywords, DatasetRequest)],
)
def test_keywords_are_the_fields_that_flags_fill(keywords, kind):
    assert keywords.__annotations__.keys() <= {field.name for field in dataclasses.fields(kind)}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: scangan.code("a", size_mm=-1), "^size_mm must be above 0"),
        (lambda: scangan.code("a", size_mm="wide"), "^size_mm: "),
        (lambda: scangan.code("a", look="monet", style_image="."), "only one of look, style and style_image"),
        (lambda: scangan.code("a", colors=["--red"]), "'--red' is not a colour"),
        (lambda: scangan.word("a", style="nowhere.txt"), "nowhere.txt"),
        (lambda: scangan.dataset(count=0), "^count must be"),
    ],
)
def test_errors_name_keywords_and_not_flags(call, message):
    with pytest.raises(scangan.InputError, match=message):
        call()


def test_a_misspelt_keyword_is_named():
    with pytest.raises(TypeError, match="did you mean 'colors'"):
        scangan.code("a", colours=["navy"])


def test_tensorflow_loads_late_and_a_fork_that_needs_it_is_refused():
    script = """
import os, sys, scangan
from models.framework import load_framework
scangan.dataset(count=1)
print("tensorflow" in sys.modules, flush=True)
load_framework()
if os.fork() == 0:
    try:
        load_framework()
    except RuntimeError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, timeout=200
    )
    loaded, refusal = run.stdout.splitlines()
    assert loaded == "False" and "--stream" in refusal


def test_the_scangan_command_hands_over_to_each_job():
    def scangan_says(*arguments):
        run = subprocess.run(
            [sys.executable, "-m", "scangan", *arguments], cwd=ROOT, capture_output=True, text=True
        )
        return run.returncode, run.stdout + run.stderr

    for command in ("train", "infer", "project", "studio"):
        status, text = scangan_says(command, "--help")
        assert status == 0 and text.startswith(f"usage: scangan {command}")
    assert scangan_says("infer", "--infer_type", "qr")[0] == 1
    assert 'scangan = "scangan.__main__:main"' in (ROOT / "pyproject.toml").read_text()
