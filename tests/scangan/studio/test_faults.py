"""What goes wrong only in a browser: scrolling, focus, other tabs and slow answers."""

import pytest
from PIL import Image
from playwright.sync_api import expect

import scangan
from tests.inference.like.tags import tag_folder


@pytest.mark.parametrize("size", [(360, 640), (1280, 600)])
def test_an_error_lies_in_the_viewport(visitor, size):
    visitor.page.set_viewport_size({"width": size[0], "height": size[1]})
    visitor.field("Colours").fill("blurple")
    visitor.page.mouse.wheel(0, 250)
    visitor.page.wait_for_timeout(200)
    visitor.tap("Make codes")
    expect(visitor.page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    visitor.press("Datasets", "tab")
    visitor.field("Height in pixels").fill("3")
    expect(visitor["#dataset-panel .outcome [role=alert]"]).to_be_in_viewport(ratio=1)


def test_favourites_never_lend_a_password_and_keep_ordinary_texts(visitor):
    visitor.make_codes("Free WiFi: ask at the bar")
    visitor.press("Add to favourites")
    expect(visitor["#favourite"]).to_have_text("★ In favourites")
    visitor.field("Wi-Fi").check()
    visitor.field("Network name").fill("Guest")
    visitor.field("Password").fill("first-password")
    visitor.make_codes()
    visitor.press("Add to favourites")
    visitor.field("Password").fill("another-networks")
    visitor.press("Favourite: Guest")
    expect(visitor["#code-messages"]).to_contain_text("fill in “Password”")
    assert visitor.field("Password").input_value() == ""
    visitor.press("Favourite: Free WiFi: ask at the bar")
    expect(visitor["#says"]).to_have_text("Free WiFi: ask at the bar")
    visitor.press("More like this")
    expect(visitor["#stage"]).to_be_focused()


def test_a_duplicated_tab_keeps_its_work_apart(visitor):
    with visitor.page.expect_response("**/states/*"):
        visitor.field("Link or text").fill("the first")
    with visitor.page.expect_popup() as opened:  # it gets a copy of the tab's storage, as a duplicate does
        visitor.page.evaluate("open(location.href)")
    text = opened.value.get_by_role("textbox", name="Link or text")
    expect(text).to_have_value("the first")
    with opened.value.expect_response("**/states/*"):
        text.fill("the second")
    visitor.reload()
    expect(visitor.field("Link or text")).to_have_value("the first")


def test_typing_while_a_recipe_loads_keeps_the_recipe(visitor, tmp_path):
    scangan.code("a", seed=1).save_recipe(tmp_path / "recipe.json")
    visitor.unfold("Load a recipe")
    with visitor.delaying("recipe") as until_asked:
        visitor.choose("Recipe", tmp_path / "recipe.json")
        until_asked()
        visitor.field("Link or text").fill("typed meanwhile")
    expect(visitor["#kept-look input"]).to_be_checked()
    expect(visitor["#says"]).to_have_text("typed meanwhile")


def test_advice_goes_once_it_is_followed_and_sliders_reset(visitor):
    visitor.field("Table").check()
    visitor.drop("Table file", "kinds.csv", b"Kind,Where\nURL,somewhere\nText,else\n")
    expect(visitor.box("Table file")).to_contain_text("with “Column”")
    visitor.field("Column").fill("Where")
    expect(visitor.box("Table file")).not_to_contain_text("with “Column”")
    visitor.press("Datasets", "tab")
    usual = visitor.field("Blur").input_value()
    visitor.field("Blur").fill("0")
    visitor.press("Reset the sliders")
    assert visitor.field("Blur").input_value() == usual != "0"


def test_tall_pictures_are_shown_large_enough_to_read(visitor):
    visitor.press("Datasets", "tab")
    visitor.field("Patterns").fill("[A-Z]{5}")
    visitor.field("Pictures").fill("2")
    visitor.field("Vertical").fill("1")
    expect(visitor["#command"]).to_contain_text("vertical=1")
    height, width = visitor.sees("#dataset-panel .outcome img >> nth=0").shape[:2]
    assert height > 2 * width
    expect(visitor["#dataset-panel .outcome img >> nth=0"]).to_have_css("height", "150px")


def test_the_count_of_crops_left_out_stays_while_it_applies(visitor, tmp_path):
    tag_folder(tmp_path / "tags", 49)
    Image.new("RGB", (170, 72), "white").save(tmp_path / "tags" / "blank.png")
    visitor.press("Datasets", "tab")
    visitor.field("Pictures").fill("2")
    visitor.choose("Crops", tmp_path / "tags")
    visitor.page.get_by_label("Write new texts into them").check()
    for count in (3, 4):  # the second sheet needs no new study
        visitor.field("Pictures").fill(str(count))
        expect(visitor["#command"]).to_contain_text(f"--count {count}")
        expect(visitor["#dataset-panel .outcome .messages"]).to_contain_text("Left out 1 crop")
