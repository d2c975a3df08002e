"""`import scangan`, with the shipped weights."""

import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pypdf
import pytest
import zxingcpp
from PIL import Image

import scangan
from scangan.commands import infer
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
    assert printed.err == "" and printed.out.splitlines()[8:] == [f"{done} of 2 codes" for done in range(3)]
    assert pypdf.PdfReader("menu.pdf").pages[0].mediabox.width * 25.4 / 72 == pytest.approx(40, abs=0.01)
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


def test_one_declaration_gives_a_flag_a_keyword_and_a_place_in_the_recipe():
    code = scangan.code("tea", seed=3, hold_level=True, colors="navy", look="monet")
    code.save_recipe("recipe.json")
    assert scangan.code("tea", recipe="recipe.json").content == code.content
    assert scangan.code("tea", recipe="recipe.json", hold_level=False).error_correction == "H"
    plain = scangan.code("tea", seed=3, hold_level=True, look="monet")
    assert scangan.code("tea", recipe="recipe.json", colors=[]).content == plain.content
    calm = scangan.code("tea", seed=3, look="monet", truncation_psi=0.2)
    assert scangan.code("tea", recipe="recipe.json", truncation_psi=0.2).style == pytest.approx(
        calm.style, abs=1e-5
    )


def test_pictures_come_from_memory_and_files_go_into_streams():
    logo = Image.new("RGB", (40, 40), "red")
    logo.save(file := io.BytesIO(), "PNG")
    codes = [
        scangan.code("tea", seed=1, logo=one) for one in (logo, file.getvalue(), io.BytesIO(file.getvalue()))
    ]
    assert len({code.content for code in codes}) == 1
    codes[0].save(stream := io.BytesIO(), format="jpeg", size_px=300)
    assert (Image.open(stream).format, Image.open(stream).size) == ("JPEG", (300, 300))
    with pytest.raises(scangan.InputError, match="needs format"):
        codes[0].save(io.BytesIO())


def test_progress_is_reported_and_stops_a_batch_that_then_resumes():
    def stop_at_two(done, total, unit):
        if done == 2:
            raise KeyboardInterrupt(total, unit)

    keywords = {"messages": list("abcd"), "output_dir": "out"}
    with pytest.raises(KeyboardInterrupt, match="4, 'codes'"), scangan.watching(stop_at_two):
        scangan.write_codes(**keywords)
    assert len(list(Path("out").glob("*.png"))) == 2
    assert [path.name for path in scangan.write_codes(**keywords)] == ["a.png", "b.png", "c.png", "d.png"]


def test_an_applications_own_config_is_named_as_the_clash():
    Path("config.py").touch()
    run = subprocess.run([sys.executable, "-c", "import scangan"], capture_output=True, text=True)
    assert "top-level module 'config'" in run.stderr and str(Path("config.py").resolve()) in run.stderr


def test_help_and_a_code_load_only_what_they_need():
    script = "import sys, scangan.commands as c; print('numpy' in sys.modules or 'pydantic' in sys.modules); "
    script += (
        "c.scangan.codes(['a']); print([name for name in sys.modules if name.startswith('inference.like.')])"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert run.stdout.splitlines() == ["False", "['inference.like.request']"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: scangan.code("a", size_mm=-1), "^size_mm must be above 0"),
        (lambda: scangan.code("a", size_mm="wide"), "^size_mm must be a valid number"),
        (lambda: scangan.code("a", look="monet", style_image="."), "only one of look, style and style_image"),
        (lambda: scangan.code("a", colors=["--red"]), "'--red' is not a colour"),
        (lambda: scangan.word("a", style="nowhere.txt"), "nowhere.txt"),
        (lambda: scangan.code("a", truncation_psi=50), "^truncation_psi must be 0 or more and at most 2"),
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
