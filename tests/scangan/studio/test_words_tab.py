import io
import zipfile

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from aster_ocr.reader import shipped_aster
from tests.inference.like.test_edit import BOX, INSIDE, photograph
from tests.scangan.studio.visitor import pixels

DOWNLOAD = "#draw-panel .download"


def test_the_zip_holds_the_shown_pictures_with_their_labels_and_survives_a_reload(visitor):
    visitor.press("Words", "tab")
    visitor.field("Text").fill(" Open \n\nand/or")
    visitor.press("Draw words")
    content = visitor.download(DOWNLOAD)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        labels = dict(line.split("\t") for line in archive.read("labels.tsv").decode().splitlines())
        assert list(labels.values()) == ["Open", "and/or"] * 8
        for place, name in list(enumerate(labels))[::5]:
            assert np.array_equal(
                pixels(archive.read(name)), visitor.sees(f"#draw-panel .wall img >> nth={place}")
            )
    assert visitor.page.get_by_role("button", name="Share").count() == 0

    visitor.reload()
    expect(visitor[DOWNLOAD]).to_be_enabled()
    visitor.page.context.set_offline(True)
    assert visitor.download(DOWNLOAD) == content
    visitor.page.context.set_offline(False)
    visitor.field("Text").fill("a🙂")
    assert visitor.has_no_download(DOWNLOAD) and visitor["#draw-panel .wall img"].count() == 0
    visitor.press("Draw words")
    expect(visitor.page.get_by_role("alert")).to_contain_text("U+1F642")
    assert "--" not in visitor.page.get_by_role("alert").text_content()


def test_a_dragged_box_replaces_the_word_in_a_photograph(visitor, tmp_path):
    Image.fromarray(before := photograph()).save(tmp_path / "shop.png")
    visitor.press("Words", "tab")
    visitor.field("Replace a word").check()
    visitor.choose("Photograph", tmp_path / "shop.png")
    visitor.sees("#photograph img")
    visitor.press("Replace the word")
    expect(visitor.page.get_by_role("alert")).to_be_visible()  # the drag clears it, and must not jump
    assert visitor["#photograph img"].bounding_box()["width"] > 700
    assert visitor.drag("#photograph img", BOX, 320) == BOX
    visitor.field("New text").fill("TUNES")
    visitor.field("Seed").fill("0")
    visitor.press("Replace the word")
    after = pixels(visitor.download("#edit-panel .download")).copy()
    assert np.array_equal(after, visitor.sees("#edit-panel .whole img"))
    assert shipped_aster().texts([after[INSIDE]]) == ["TUNES"]
    after[INSIDE] = before[INSIDE]
    assert np.array_equal(after, before)
    assert visitor["#edit-panel .results .messages"].text_content() == ""
    visitor.field("Left").fill("61")
    assert visitor.has_no_download("#edit-panel .download")
