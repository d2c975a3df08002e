"""Paper, captions, print sheets and recipes."""

import json
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

from plumbing.errors import InputError
from tests.inference.codes.clouds import manifest, pdf_pages, pdf_pictures, read_back, write
from tests.places import FIXTURES


def rim(path):
    pixels = np.asarray(Image.open(path))
    return np.unique(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0).tolist()


@pytest.mark.parametrize(
    ("fields", "colour"),
    [
        ({}, [255, 255, 255]),
        ({"colors": ["navy ivory"]}, [255, 255, 240]),
        ({"colors": ["navy gold"]}, [255, 255, 255]),
        ({"paper": "102030"}, [16, 32, 48]),
    ],
)
def test_the_border_ends_in_the_paper(tmp_path, fields, colour):
    (path,) = write(tmp_path, messages=["a"], **fields)
    assert rim(path) == [colour] and read_back(path) == {"a"}


def test_transparent_paper_leaves_the_symbol_opaque(tmp_path):
    (path,) = write(tmp_path, messages=["a"], paper="transparent")
    alpha = np.asarray(Image.open(path))[..., 3]
    assert alpha[0].max() == 0 and alpha[64:-64, 64:-64].min() == 255


def test_captions_come_from_the_flag_or_a_column_and_keep_out_of_the_quiet_zone(tmp_path, training_data):
    (tmp_path / "list.csv").write_text("message,caption\na,Table 12\nb,\n")
    bare = write(tmp_path / "bare", messages=["a", "b"])
    fonts = training_data / "fonts/font.ttf"
    paths = write(tmp_path / "out", messages_file=tmp_path / "list.csv", caption="Hi", fonts=fonts)
    widths = []
    for path, plain in zip(paths, bare, strict=True):
        card, code = (np.asarray(Image.open(one)) for one in (path, plain))
        assert np.array_equal(card[: len(code)], code)
        widths.append(np.ptp(np.flatnonzero((card[len(code) :].min(2) < 128).any(0))))
    assert widths[0] > 3 * widths[1] > 0


def test_a_sheet_holds_every_code_with_marks_at_the_trim(tmp_path):
    paths = write(tmp_path, messages=list("abcdefg"), size_mm=60, dpi=100, bleed_mm=3, sheet="A4")
    assert Image.open(paths[0]).size == (260, 260) and manifest(tmp_path)[0]["size_px"] == 236
    sheet = (tmp_path / "print_sheet.pdf").read_bytes()
    assert len(pdf_pictures(sheet)) == 7 and len(pdf_pages(sheet)) == 2
    steps = [step for page in pdf_pages(sheet) for step in page.get_contents().operations]
    marks = np.array(
        [[*start, *end] for (start, _), (end, operator) in pairwise(steps) if operator == b"l"], float
    )
    upright = np.unique(marks[:8][marks[:8, 0] == marks[:8, 2], 0])
    assert len(marks) == 7 * 8 and np.ptp(upright) * 25.4 / 72 == pytest.approx(60, abs=0.01)


def test_a_recipe_alone_gives_the_same_bytes_and_flags_change_it(tmp_path):
    Image.new("RGB", (90, 60), (200, 0, 0)).save(tmp_path / "logo.png")
    fields = {"logo": tmp_path / "logo.png", "colors": ["teal", "gold"], "format": "pdf", "size_mm": 30}
    paths = write(tmp_path / "first", messages=["a"], seed=7, num_inferences=2, look="warm", **fields)
    (tmp_path / "logo.png").unlink()
    recipe = tmp_path / "first" / manifest(tmp_path / "first")[1]["recipe"]
    assert (paths[1].name, recipe.name) == ("a_1.pdf", "recipe_1.json")
    (again,) = write(tmp_path / "again", messages=["a"], seed=None, recipe=recipe)
    assert again.read_bytes() == paths[1].read_bytes()
    (other,) = write(tmp_path / "other", messages=["b"], seed=None, recipe=recipe, format="png", size_px=400)
    assert Image.open(other).getpixel((200, 200)) == (200, 0, 0) and read_back(other) == {"b"}


def test_a_recipe_of_format_1_opens(tmp_path):
    (path,) = write(tmp_path, messages=["a"], seed=None, recipe=FIXTURES / "version-1/recipe.json")
    assert Image.open(path).getpixel((200, 200)) == (200, 0, 0) and rim(path) == [[255, 255, 240]]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"model": "0123"}, "another model"),
        ({"seed": "x"}, "seed"),
        ({"files": {"logo": {"suffix": "/../x", "base64": ""}}}, "damaged"),
    ],
)
def test_an_unusable_recipe_is_refused(tmp_path, change, cause):
    recipe = json.loads((FIXTURES / "version-1/recipe.json").read_text())
    (tmp_path / "recipe.json").write_text(json.dumps(recipe | change))
    with pytest.raises(InputError, match=cause):
        write(tmp_path / "out", messages=["a"], recipe=tmp_path / "recipe.json")
