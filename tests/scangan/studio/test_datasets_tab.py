import shlex

import numpy as np
from playwright.sync_api import expect

from scangan.commands import infer
from tests import odd_fonts
from tests.inference.like.tags import tag_folder
from tests.scangan.studio.visitor import pixels

SHEET = "#dataset-panel .outcome"


def test_the_copied_command_draws_the_sheet(visitor, tmp_path, monkeypatch):
    tag_folder(tmp_path / "my crops", 3)
    odd_fonts.saved(tmp_path / "type" / "Odd.ttf")
    visitor.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visitor.press("Datasets", "tab")
    visitor.choose("Crops", tmp_path / "my crops")
    visitor.choose("Fonts", tmp_path / "type")
    expect(visitor["#own-crops img"]).to_have_count(3)
    visitor.field("Take their colours and textures").check()
    visitor.field("Patterns").fill(r"[A-Z]{2} \d{3}")
    visitor.field("Pictures").fill("6")
    visitor.field("Plate").check()
    expect(visitor["#copy"]).to_be_enabled()
    assert "--set" not in visitor["#command"].text_content()
    before = visitor.sees(f"{SHEET} img >> nth=0")
    visitor.field("Tilt in degrees").fill("30")
    assert visitor["#command"].text_content() == ""
    visitor.press("Copy the command")
    expect(visitor["#copied"]).to_have_text("Copied")
    words = shlex.split(visitor.page.evaluate("navigator.clipboard.readText()"))
    assert words[words.index("--set") + 1] == "tilt=30"

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("scangan.commands.one_thread_a_call", lambda: None)
    infer(words[words.index("infer") + 1 :])
    folder = tmp_path / "output" / "dataset"
    labels = dict(line.split("\t") for line in (folder / "labels.tsv").read_text().splitlines())
    assert list(labels.values()) == visitor[f"{SHEET} figcaption"].all_text_contents()
    shown = [visitor.sees(f"{SHEET} img >> nth={place}") for place in range(6)]
    for name, picture in zip(labels, shown, strict=True):
        assert np.abs(pixels((folder / name).read_bytes()) - picture.astype(int)).mean() < 1
    assert not np.array_equal(before, shown[0])

    visitor.page.get_by_label("Write new texts into them").check()
    expect(visitor.page.get_by_role("alert")).to_have_text(
        "“Crops” needs 50 or more crops, and my crops holds 3"
    )
    expect(visitor["#knobs"]).to_be_hidden()
    expect(visitor[f"{SHEET} img"]).to_have_count(0)
