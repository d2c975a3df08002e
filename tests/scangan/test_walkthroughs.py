"""The manual's walk-throughs, command by command."""

import itertools
import re
import shlex
from types import SimpleNamespace

import numpy as np
import pypdf
import pytest
from PIL import Image

from adaptation import comparison, lessons, run, tuning
from models import onnx_files
from qr_codes import decoders
from scangan import commands
from tests.adaptation import blocks
from tests.inference.codes.test_inks import mark
from tests.inference.codes.test_posters_and_loops import poster
from tests.places import ROOT


@pytest.fixture
def walk(tmp_path, monkeypatch):
    """Gives a section's commands, each as a function that runs it."""
    monkeypatch.chdir(tmp_path)
    sections = (ROOT / "docs/walkthroughs.md").read_text().split("\n## ")

    def steps(section):
        for line in re.findall(r"^scangan (.*)", sections[section], re.MULTILINE):
            name, *arguments = shlex.split(line)
            seed = ["--seed", "1"] * (name == "infer")
            yield lambda name=name, arguments=arguments + seed: getattr(commands, name)(arguments)

    return steps


def test_a_designers_campaign(walk, tmp_path):
    (tmp_path / "tables.csv").write_text("name,url,caption\none,https://a.io/1,Table 1\n")
    poster().save("poster.png")
    mark().save("mark.png")
    for step in walk(1):
        step()
    assert b"<path" in (tmp_path / "tables/one.svg").read_bytes()
    assert not pypdf.PdfReader("tables/print_sheet.pdf").pages[0].images
    for pattern in ("poster/*.png", "screen/*.webp"):
        [path] = tmp_path.glob(pattern)
        assert (
            decoders.read_all(np.asarray(Image.open(path).convert("RGB")))["zxing"] == "https://example.org"
        )
    assert len(list(tmp_path.glob("packaging/*.pdf"))) == 1


def test_an_ocr_engineers_own_crops(walk, tmp_path, monkeypatch, capsys):
    texts, reader = blocks.crops(tmp_path / "crops", 20, 0, "RGB"), blocks.recogniser(tmp_path / "pp.onnx")
    monkeypatch.setattr(onnx_files, "_fetch_ppocr", lambda: reader)
    monkeypatch.setattr(comparison, "ORDINARY_WORDS", 4)
    monkeypatch.setattr(lessons, "MadePictures", lambda *_: None)  # blocks of colour have no letters to cut
    clock = SimpleNamespace(monotonic=itertools.count(step=20).__next__)
    for module in (run, tuning):
        monkeypatch.setattr(module, "time", clock)
    read, adapt, adapt_again, read_again = walk(2)
    read()
    adapt()
    heading, *rows = (labels := tmp_path / "mine/to_label.tsv").read_text("utf-8-sig").splitlines()
    labels.write_text("\n".join([heading, *(row + texts[row[2:8]] for row in rows)]))
    adapt_again()
    capsys.readouterr()
    read_again()
    assert [row.split("\t")[1] for row in capsys.readouterr().out.splitlines()] == list(texts.values())
    assert "<h2>Accuracy</h2>" in (tmp_path / "mine/report-2.html").read_text()
