import io
import re
import zipfile

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from inference.codes import CodeRequest, make_codes
from inference.codes.batch import open_painter
from plumbing.latents import read_latents
from tests.inference.codes.clouds import pdf_pictures
from tests.inference.codes.test_pictures import emblem, scene
from tests.scangan.studio.visitor import pixels, scanned

TABLE = "https://example.org/menu?table="
PASSWORD = "correct-horse-9"
STORED = """async () => {
    const result = request => new Promise(done => request.onsuccess = () => done(request.result));
    const opened = await result(indexedDB.open("scangan-studio"));
    const all = await result(opened.transaction("favourites").objectStore("favourites").getAll());
    const recipes = await Promise.all(all.map(one => one.recipe.text()));
    return JSON.stringify([localStorage, sessionStorage, document.cookie, all, recipes]);
}"""


def resembles(one, other):
    small = [
        np.asarray(Image.fromarray(picture).resize((48, 48), Image.BOX), float) for picture in (one, other)
    ]
    return np.abs(small[0] - small[1]).mean() < 8


def test_a_changed_message_withdraws_the_code_and_the_new_file_is_what_is_shown(visitor):
    expect(visitor["#download-code"]).to_have_text("Download")
    expect(visitor["#download-code"]).to_be_disabled()
    visitor.field("Format").select_option("pdf")
    visitor.make_codes(f"  {TABLE}12 \n")
    assert scanned(*pdf_pictures(visitor.download())) == visitor["#says"].text_content() == f"{TABLE}12"
    before = visitor["#symbol"].text_content()

    visitor.field("Link or text").fill(f"{TABLE}13")
    assert visitor.has_no_download() and visitor.has_no_download("#download-recipe")
    assert not visitor["#code-preview"].is_visible() and visitor["#candidates img"].count() == 0
    visitor.press("Apply to the chosen style")
    visitor.wait_for_codes()
    [printed] = pdf_pictures(visitor.download())
    assert scanned(printed) == visitor["#says"].text_content() == f"{TABLE}13"
    assert np.array_equal(printed, visitor.sees())
    assert visitor["#symbol"].text_content() == before  # the same seed
    assert visitor.file_name == "https___example.org_menu.pdf"


def test_a_slow_export_never_lands_under_another_code(visitor):
    visitor.unfold("Seed and error correction")
    visitor.field("Seed").fill("3")
    visitor.make_codes("first")
    tiles = visitor["#candidates button"]
    with visitor.delaying("export") as until_asked:
        tiles.nth(1).click()
        until_asked()
        assert visitor.has_no_download()
        tiles.nth(2).click()
        visitor.wait_for_codes()
    file = pixels(visitor.download())
    assert np.array_equal(file, visitor.sees())
    assert [resembles(file, visitor.sees(f"#candidates img >> nth={place}")) for place in (1, 2)] == [
        False,
        True,
    ]

    with visitor.delaying("export") as until_asked:
        tiles.nth(3).click()
        until_asked()
        visitor.make_codes("second")
    file = pixels(visitor.download())
    assert scanned(file) == "second" and np.array_equal(file, visitor.sees())


def test_a_download_follows_its_width_and_format_and_shows_at_true_size(visitor):
    visitor.make_codes("sizes")
    visitor.field("Width in mm").fill("25.4")
    assert visitor.has_no_download()
    assert pixels(visitor.download()).shape == (300, 300, 3)
    expect(visitor["#size"]).to_contain_text("25.4 mm, 300 px, 300 dpi")
    visitor.field("True size").check()
    assert visitor["#code-preview"].bounding_box()["width"] == pytest.approx(96, abs=0.1)

    visitor.field("Format").select_option("jpeg")
    assert visitor.has_no_download()
    content = visitor.download()
    assert content.startswith(b"\xff\xd8") and scanned(pixels(content)) == "sizes"
    assert np.array_equal(pixels(content), visitor.sees())

    visitor.field("Width in mm").fill("5")
    expect(visitor["#print-messages"]).to_contain_text("too small to scan")
    assert visitor.has_no_download() and not visitor["#code-preview"].is_visible()


def test_colours_are_read_as_people_write_them_and_can_be_picked(visitor):
    pickers = visitor["#design [name=colors] [type=color]"]
    for typed, meant in (("100 200 150", ["#64c896"]), ("navy and gold", ["#000080", "#ffd700"])):
        visitor.field("Colours").fill(typed)
        expect(pickers).to_have_count(len(meant))
        assert [picker.input_value() for picker in pickers.all()] == meant
    visitor.make_codes("colours")
    file = pixels(visitor.download())
    finder = file[len(file) * 45 // 290, len(file) * 75 // 290]
    assert scanned(file) == "colours" and max(finder[:2]) < min(70, finder[2] / 2)
    pickers.first.fill("#400000")
    assert visitor.field("Colours").input_value() == "#400000 #ffd700" and visitor.has_no_download()


def test_notices_use_the_pages_labels_and_quote_markup_as_text(visitor):
    alert = visitor["#code-messages [role=alert]"]
    visitor.field("Colours").fill("<b>red</b>")
    visitor.press("Make codes")
    expect(alert).to_contain_text("'<b>red</b>' is not a colour")
    visitor.field("Colours").fill("")
    visitor.field("Wi-Fi").check()
    visitor.field("Network name").fill("Cafe")
    visitor.press("Make codes")
    expect(alert).to_have_text("Wi-Fi security WPA needs a “Password”")
    visitor.field("Table").check()
    visitor.drop("Table file", "kinds.csv", b"Kind,Where\nURL,somewhere\nText,else\n")
    expect(visitor.box("Table file")).to_contain_text("with “Column”")
    visitor.press("Make codes")
    expect(alert).to_have_text(re.compile("^kinds.csv [^/]* with “Column”"))


def test_a_refused_file_leaves_its_box_and_a_second_replaces_the_first(visitor, tmp_path):
    box = visitor.box("Picture to show")
    visitor.drop("Picture to show", "torn.png", b"\x89PNG")
    expect(box.get_by_role("alert")).to_have_text(re.compile("^Cannot read the picture torn.png"))
    expect(box.locator("b")).to_have_text("Drop or choose a file")
    for colour, shade in (("red", [255, 0, 0]), ("blue", [0, 0, 255])):
        Image.new("RGB", (40, 40), colour).save(path := tmp_path / f"{colour}.png")
        visitor.drop("Picture to show", path.name, path.read_bytes())
        expect(box.locator("b")).to_have_text(path.name)
        assert visitor.sees("#subject img")[0, 0].tolist() == shade
    expect(box.get_by_role("alert")).to_have_count(0)


def test_a_click_names_the_subject_and_the_recipe_repeats_the_file(visitor, tmp_path):
    scene().save(tmp_path / "ball.png")
    visitor.choose("Picture to show", tmp_path / "ball.png")
    size = visitor["#subject"].bounding_box()
    visitor["#subject"].click(position={"x": 0.7 * size["width"], "y": 0.5 * size["height"]})
    visitor.make_codes(f"{TABLE}1")
    content = visitor.download()
    assert scanned(pixels(content)) == f"{TABLE}1"
    assert np.array_equal(pixels(content), visitor.sees("#candidates img >> nth=0"))
    (recipe := tmp_path / "recipe.json").write_bytes(visitor.download("#download-recipe"))
    assert list(map(float, visitor["[name=focus]"].input_value().split())) == pytest.approx(
        [0.7, 0.5], abs=0.01
    )
    [again] = make_codes(CodeRequest([f"{TABLE}1"], recipe=recipe))
    assert again.checked.content == content


def test_more_like_this_keeps_a_style_taken_from_a_picture_and_varies_it(visitor, tmp_path):
    scene().save(tmp_path / "ball.png")
    visitor.field("Your own").check()
    visitor.choose("Style picture", tmp_path / "ball.png")
    visitor.field("Width in mm").fill("30")
    visitor.make_codes("styled")
    content = visitor.download()
    (style := tmp_path / "style.txt").write_bytes(visitor.download("#download-style"))
    assert read_latents(style, "qr") == pytest.approx(
        open_painter(None).style_of(np.asarray(scene())), abs=0.05
    )
    second = visitor.sees("#candidates img >> nth=1")
    visitor.press("More like this")
    visitor.wait_for_codes()
    assert visitor.download() == content
    other = visitor.sees("#candidates img >> nth=1")
    assert scanned(other) == "styled" and not np.array_equal(other, second)


def test_a_recipe_fills_the_fields_and_gives_the_same_file(visitor, tmp_path):
    emblem("crimson").save(tmp_path / "logo.png")
    branded = {"colors": ["navy", "gold"], "logo": tmp_path / "logo.png", "paper": "ivory", "look": "monet"}
    [made] = make_codes(CodeRequest(["branded"], seed=5, size_px=400, format="webp", **branded))
    (tmp_path / "recipe.json").write_bytes(made.recipe)
    visitor.field("Link or text").fill("branded")
    visitor.unfold("Load a recipe", "Logo, caption and paper")
    visitor.choose("Recipe", tmp_path / "recipe.json")
    assert visitor.download() == made.checked.content
    assert [visitor.field(name).input_value() for name in ("Colours", "Paper")] == ["navy gold", "ivory"]
    expect(visitor.box("Logo")).to_contain_text("logo.png")


def test_a_reload_keeps_the_work_and_a_favourite_comes_back_the_same(visitor):
    visitor.field("Contact").check()
    visitor.field("Name").fill("Ada Lovelace")
    visitor.field("Email").fill("ada@example.org")
    visitor.field("Flowers").check()
    visitor.make_codes()
    assert set(visitor["#candidates span"].all_text_contents()) == {"Flowers"}
    visitor["#candidates button"].nth(2).click()
    content = visitor.download()
    assert "FN:Ada Lovelace\r\nEMAIL:ada@example.org" in scanned(pixels(content))
    visitor.press("Add to favourites")
    expect(visitor["#favourites"]).to_be_visible()

    visitor.reload()
    assert visitor.field("Name").input_value() == "Ada Lovelace" and visitor.download() == content
    visitor.page.evaluate("sessionStorage.clear()")  # as on another day
    visitor.reload()
    assert visitor.has_no_download()
    visitor.press("Favourite: Ada Lovelace")
    assert visitor.download() == content


def test_a_wifi_password_reaches_no_address_name_or_storage(visitor):
    visitor.field("Wi-Fi").check()
    visitor.field("Network name").fill("Cafe")
    visitor.field("Password").fill(PASSWORD)
    visitor.field("Password").press("Enter")
    assert scanned(pixels(visitor.download())) == f"WIFI:T:WPA;S:Cafe;P:{PASSWORD};;"
    visitor.press("Add to favourites")
    assert len(visitor.sees("#favourites img")) < 21  # fewer pixels than modules
    stored = visitor.page.evaluate(STORED)
    assert "Cafe" in stored and PASSWORD not in " ".join([stored, visitor.file_name, *visitor.asked])

    visitor.field("Network name").fill("Office")
    visitor.press("Favourite: Cafe")  # it must not take the office's password
    expect(visitor["#code-messages"]).to_contain_text("fill in “Password”")


def test_a_table_gives_a_zip_and_a_print_sheet_that_cannot_expire(visitor):
    links = [f"{TABLE}{number}" for number in (1, 2, 3)]
    rows = "name,url\n" + "".join(f"00{number},{link}\n" for number, link in enumerate(links, 1))
    visitor.field("Table").check()
    visitor.drop("Table file", "tables.csv", rows.encode())
    expect(visitor.box("Table file")).to_contain_text("3 messages")
    visitor.field("Width in mm").fill("30")
    visitor.make_codes()
    visitor.press("Make a print sheet")
    assert [scanned(one) for one in pdf_pictures(visitor.download("#download-batch"))] == links
    assert visitor["#batch-count"].text_content() == "3 of 3"

    visitor.press("Make a ZIP")
    expect(visitor["#download-batch"]).to_be_enabled()
    visitor.page.context.set_offline(True)
    with zipfile.ZipFile(io.BytesIO(visitor.download("#download-batch"))) as archive:
        codes = [pixels(archive.read(f"00{number}.png")) for number in (1, 2, 3)]
    assert list(map(scanned, codes)) == links and np.array_equal(codes[0], visitor.sees())
    visitor.field("Width in mm").fill("31")
    assert visitor.has_no_download("#download-batch")
    expect(visitor["#print-messages"]).to_contain_text("The studio does not answer")
