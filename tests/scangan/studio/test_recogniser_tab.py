import io

import onnx
from playwright.sync_api import expect

from scangan.studio.recogniser import RecogniserTab
from scangan.studio.store import FileStore
from tests.adaptation import blocks
from tests.scangan.studio.test_reach import require_all_in_reach


def test_crops_are_corrected_from_the_keyboard_and_adapt_a_reader(visitor, temporary, tmp_path, monkeypatch):
    texts = blocks.crops(crops := tmp_path / "crops", 12, labelled=0, alphabet="RGB")
    visitor.press("Recogniser", "tab")
    visitor.choose("Your recogniser", blocks.recogniser(tmp_path / "blocks.onnx"))
    visitor.choose("Crops to read", crops)
    inputs = visitor["#readings input"]
    expect(inputs).to_have_count(12)
    first, second = (inputs.nth(place).get_attribute("aria-label").split()[-1] for place in (0, 1))
    inputs.first.press("Enter")
    visitor.page.keyboard.type("=RG\n")
    expect(visitor["#label-count"]).to_have_text("2 of 12 labelled")
    rows = visitor.download("#save-labels").decode("utf-8-sig").splitlines()
    assert sorted(rows[1:]) == sorted([f"./{first}\t{texts[first]}", f"./{second}\t'=RG"])

    visitor.reload()
    expect(visitor.field(f"Text of {second}")).to_have_value("=RG")
    monkeypatch.setenv("XDG_DATA_HOME", str(temporary))
    (tmp_path / "another studio").mkdir()
    store = FileStore(tmp_path / "another studio")
    again = RecogniserTab(store)._crops({"crops": store.add(crops.rename(store.new_folder() / "moved"))})
    assert again[second][1] == "=RG"

    visitor.field("Minutes").fill("0.02")
    visitor.press("Adapt the recogniser")
    expect(visitor["#adapted"]).to_be_visible()
    assert "=" in onnx.load(io.BytesIO(visitor.download("#download-reader"))).metadata_props[0].value
    require_all_in_reach(visitor)
    with visitor.page.expect_popup() as report:
        visitor["#open-report"].click()
    expect(report.value.locator("h1")).to_have_text("Your recogniser")
