"""Every control can be seen and used, at a phone's width, a tablet's and a laptop's."""

from playwright.sync_api import expect

from tests.inference.codes.test_pictures import scene
from tests.inference.like.tags import tag_folder

WIDTHS = (360, 768, 1280)
CONTROLS = """[...document.querySelectorAll("button, a[href], input, select, textarea, summary, [tabindex]")]
    .filter(one => one.checkVisibility() && !one.disabled)"""
OUT_OF_REACH = f"""() => {{
    const faults = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
    for (const one of {CONTROLS}) {{
        one.scrollIntoView({{block: "nearest"}});
        const {{left, right, top, bottom}} = one.getBoundingClientRect();
        const onTop = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
        if (left < 0 || right > innerWidth || !one.contains(onTop)) faults.push(one.outerHTML.slice(0, 120));
    }}
    for (const caption of document.querySelectorAll(".tile img + span, .wall figcaption")) {{
        const picture = caption.previousSibling.getBoundingClientRect();
        if (caption.getBoundingClientRect().top < picture.bottom - 0.5) faults.push("a tile is covered");
    }}
    return faults;
}}"""
# Arrow keys move within a group of tabs or radio buttons, so Tab need reach only its chosen one.
WATCH_FOCUS = f"""() => {{
    const isStop = one => one.type == "radio" ? one.checked : one.ariaSelected != "false";
    window.unreached = new Set({CONTROLS}.filter(isStop));
    addEventListener("focusin", event => unreached.delete(event.target));
    document.querySelector("[role=tab][aria-selected=true]").focus();
    unreached.delete(document.activeElement);
    return unreached.size;
}}"""
UNLABELLED_PICTURES = """() => [...document.images]
    .filter(one => one.checkVisibility() && !one.alt && !one.closest("label, h1"))
    .map(one => one.outerHTML)"""


def require_all_in_reach(visitor):
    page = visitor.page
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    page.wait_for_function("() => [...document.images].every(one => one.complete || one.loading == 'lazy')")
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 740})
        assert page.evaluate(OUT_OF_REACH) == [], width
    assert page.evaluate(UNLABELLED_PICTURES) == []
    for role in ("button", "link", "textbox", "spinbutton", "combobox", "radio", "checkbox", "slider"):
        assert page.get_by_role(role, name="", exact=True).count() == 0, role
    for _ in range(page.evaluate(WATCH_FOCUS)):
        page.keyboard.press("Tab")
    assert page.evaluate("[...unreached].map(one => one.outerHTML)") == []


def test_codes(visitor, tmp_path):
    visitor.field("Table").check()
    visitor.drop("Table file", "list.txt", b"https://example.org/1\n")
    visitor.make_codes()
    visitor.press("Add to favourites")
    visitor.field("True size").check()
    expect(visitor["#favourites"]).to_be_visible()
    require_all_in_reach(visitor)

    scene().save(tmp_path / "ball.png")
    visitor.choose("Picture to show", tmp_path / "ball.png")
    visitor.field("Contact").check()
    visitor.press("Add a colour")
    visitor["#subject"].press("ArrowRight")
    expect(visitor["#subject-place"]).to_have_text("Subject: 55% across, 50% down.")
    require_all_in_reach(visitor)


def test_words_and_their_enlarged_picture(visitor):
    visitor.page.get_by_role("tab", name="Codes").press("ArrowRight")
    visitor.field("Text").fill("\n".join(["One", "Two", "Three", "A rather long line of words"]))
    visitor.field("Text").press("Control+Enter")
    expect(visitor["#draw-panel .download"]).to_be_enabled()
    require_all_in_reach(visitor)
    for width in WIDTHS:
        visitor.page.set_viewport_size({"width": width, "height": 500})
        visitor["#draw-panel .wall button"].last.press("Enter")
        expect(visitor["dialog img"]).to_be_in_viewport(ratio=1)
        visitor.page.keyboard.press("Escape")
    visitor.field("Replace a word").check()
    require_all_in_reach(visitor)


def test_datasets(visitor, tmp_path):
    tag_folder(tmp_path / "crops", 3)
    visitor.press("Datasets", "tab")
    visitor.choose("Crops", tmp_path / "crops")
    expect(visitor["#own-crops img"]).to_have_count(3)
    expect(visitor["#copy"]).to_be_enabled()
    require_all_in_reach(visitor)
