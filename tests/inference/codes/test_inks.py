"""Flat inks, files of paths, marks, captions and labels."""

import io
import re
from xml.etree import ElementTree

import cv2
import numpy as np
import pypdf
import pytest
from PIL import Image, ImageDraw

import scangan
from plumbing.colours import parse_colours
from plumbing.errors import InputError
from plumbing.pictures import LUMA
from qr_codes import decoders
from qr_codes.colors import Palette
from qr_codes.shapes import disc, rendered
from tests.inference.codes.test_code_formats import press_profile  # noqa: F401
from tests.inference.codes.test_pictures import scene

LINK = "https://example.org/1"
NAVY, ORANGE = (10, 61, 98), (244, 123, 32)


def mark(ground=(0, 0, 0, 0)):
    """A disc that touches its canvas."""
    picture = Image.new("RGBA", (400, 400), ground)
    ImageDraw.Draw(picture).ellipse((0, 0, 399, 399), NAVY)
    ImageDraw.Draw(picture).polygon([(60, 270), (200, 90), (340, 270)], ORANGE)
    return picture


def colours_in(image):
    return {bytes(colour[:3]).hex() for _, colour in image.getcolors(10**6)}


def read(image):
    return decoders.read_all(np.asarray(image.convert("RGB")))["zxing"]


@pytest.mark.parametrize(
    "more",
    [{"look": "flowers", "caption": "Menu"}, {"logo": mark()}, {"picture": scene()}, {"paper": "0a3d62"}],
)
def test_a_png_has_only_the_inks_and_the_paper(more):
    code = scangan.code(LINK, inks=["0a3d62", "f47b20", "fffaf0"], seed=1, **more)
    image = Image.open(io.BytesIO(code.content))
    assert colours_in(image) == {"0a3d62", "f47b20", "fffaf0"} and read(image) == LINK


def test_an_svg_has_a_layer_of_paths_for_each_ink_and_its_recipe_repeats_it(tmp_path):
    inks = ["<Sage> & co=4f5d4a", "f4c2c2"]
    code = scangan.code(LINK, inks=inks, caption="Ann & Bo", logo=mark(), format="svg", size_mm=40, seed=2)
    root = ElementTree.fromstring(code.content)
    assert {one.tag.split("}")[1] for one in root.iter()} == {"svg", "g", "path"}
    assert [layer.get("fill") for layer in root] == ["#ffffff", "#f4c2c2", "#4f5d4a"]
    assert "<Sage> & co" in root[-1].attrib.values() and root.get("width") == "40mm"
    assert len(code.content) < 300_000 and read(rendered(code.content.decode(), width=600)) == LINK
    code.save_recipe(tmp_path / "recipe.json")
    assert scangan.code(LINK, recipe=tmp_path / "recipe.json").content == code.content


def test_no_paper_shows_between_inks():
    svg = scangan.code(LINK, inks=["navy", "8b1a10"], format="svg", seed=3).content.decode()
    is_bare = (np.asarray(rendered(svg, width=2400))[..., 1] > 128).astype(np.uint8)
    hairlines = is_bare & ~cv2.dilate(cv2.morphologyEx(is_bare, cv2.MORPH_OPEN, disc(2)), disc(6))
    assert hairlines.sum() < 1e-4 * is_bare.size


def test_a_cutter_gets_no_fine_detail():
    image = scangan.code(LINK, inks=["black"], look="textures", size_mm=100, detail_mm=1.2, seed=1).image
    for tone in (np.asarray(image)[..., 0] < 128, np.asarray(image)[..., 0] >= 128):
        reached = cv2.morphologyEx(tone.view(np.uint8), cv2.MORPH_OPEN, disc(0.5 * 300 / 25.4))
        assert reached.sum() > 0.98 * tone.sum()


def test_a_pdf_has_spot_colours_and_black_on_one_plate(press_profile):  # noqa: F811
    inks = ["black", "PANTONE 185 C=e4002b"]
    pdf = scangan.code(LINK, inks=inks, format="pdf", icc_profile=press_profile, size_mm=30, seed=1).content
    [page] = (reader := pypdf.PdfReader(io.BytesIO(pdf), strict=True)).pages
    spaces = [one.get_object() for one in page["/Resources"]["/ColorSpace"].values()]
    assert [one[1] for one in spaces if one[0] == "/Separation"] == ["/PANTONE 185 C"] and not page.images
    fills = set(re.findall(rb"cs (.*) scn", page.get_contents().get_data()))
    assert fills == {b"0.00000 0.00000 0.00000 0.00000", b"0.00000 0.00000 0.00000 1.00000", b"1"}
    assert len(reader.root_object["/OCProperties"]["/OCGs"]) == 3
    assert float(page.trimbox.width) == pytest.approx(30 / 25.4 * 72, abs=0.01)
    tiff = scangan.code(LINK, inks=["black"], icc_profile=press_profile, seed=1).content
    assert {one for _, one in Image.open(io.BytesIO(tiff)).getcolors()} == {(0, 0, 0, 0), (0, 0, 0, 255)}


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"inks": ["f4c2c2", "b5c9a8"]}, "dark enough to scan: add one such as [0-9a-f]{6}"),
        ({"inks": ["red green blue navy teal gold pink"]}, "1 to 6 colours, not 7"),
        ({"inks": ["navy"], "paper": "black"}, "light enough"),
        ({"inks": ["navy"], "colors": ["gold"]}, "not both"),
        ({"inks": ["A=navy", "A=gold"]}, "two colours of one name"),
        ({"inks": ["navy"], "size_mm": 30, "detail_mm": 2}, "must be 110 mm wide"),
        ({"format": "svg"}, "give inks"),
        ({"caption": "one\ntwo\nthree"}, "two lines"),
        ({"sheet": "l7160", "size_mm": 50}, "does not fit a label of 63.5 x 38.1"),
        ({"sheet": "a4:9x9:50x50"}, "do not fit the page"),
    ],
)
def test_what_cannot_be_made_is_refused(keywords, cause):
    with pytest.raises(InputError, match=cause):
        scangan.codes([LINK], **keywords)


@pytest.mark.parametrize("ground", [(0, 0, 0, 0), "white"])
def test_a_mark_keeps_its_exact_colours_and_has_no_dots_on_it(ground):
    image = scangan.code(LINK, picture=mark(ground), seed=1).image
    pixels, is_orange = np.asarray(image), (np.asarray(image) == ORANGE).all(-1)
    left, top, width, height = cv2.boundingRect(is_orange.view(np.uint8))
    assert read(image) == LINK and width > 0.2 * image.width
    assert is_orange.sum() > 0.95 * width * height / 2  # the whole triangle
    assert (
        pixels[top + height + 4 : top + height + 24, left + width // 3 : left + 2 * width // 3] == NAVY
    ).all()
    assert tuple(pixels[-68, 68]) in (NAVY, (255, 255, 255)) and (pixels[:50] == 255).all()


def test_pastels_get_one_muted_shade_and_none_beside_a_dark_of_their_own():
    [shade] = Palette.of(parse_colours(["f4c2c2 b5c9a8 e6d7f2"])).added
    assert shade @ LUMA < 0.25 and np.ptp(shade) < 0.1
    assert not Palette.of(parse_colours(["4f5d4a f4c2c2 fffaf0"])).added


def test_a_finer_grid_and_a_large_prints_clean_finders():
    code = scangan.code(LINK, qr_version=4, look="flowers", size_px=41 * 30, seed=8)
    ring = np.asarray(code.image)[5 * 30 + 2 : 6 * 30 - 2, 5 * 30 + 2 : 10 * 30 - 2].astype(int)
    assert code.version == 4 and np.abs(np.diff(ring, axis=1)).max() <= 1 and read(code.image) == LINK


def test_a_long_caption_wraps_and_codes_fill_pre_cut_labels(tmp_path):
    one, two = (
        scangan.code(LINK, caption=text, seed=1).image
        for text in ("Menu", "Scan for the menu of the day and our wines")
    )
    assert one.width == two.width and two.height > one.height + 0.05 * one.width
    scangan.write_codes(
        list("abc"), inks=["black"], sheet="a4:1x2:80x60:0x10:20x30", seed=1, output_dir=tmp_path
    )
    pages = pypdf.PdfReader(tmp_path / "print_sheet.pdf", strict=True).pages
    corners = re.findall(rb"q \S+ 0 0 \S+ (\S+) (\S+) cm", pages[0].get_contents().get_data())
    assert len(pages) == 2
    assert np.allclose(np.array(corners, float) * 25.4 / 72, [[31, 297 - 31], [31, 297 - 101]], atol=0.01)


def test_a_marks_field_of_colour_stays_whole():
    icon = Image.new("RGB", (300, 300), ORANGE)
    icon.paste("white", (120, 60, 180, 240))
    is_orange = (np.asarray(scangan.code(LINK, picture=icon, seed=1).image) == ORANGE).all(-1)
    *_, width, height = cv2.boundingRect(is_orange.view(np.uint8))
    assert width == height and is_orange.sum() > 0.85 * width * height
