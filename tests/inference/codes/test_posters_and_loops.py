"""`--into`, `--frames`, animated pictures and short cards."""

import io
import json

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw, ImageFont, ImageSequence

import scangan
from plumbing.errors import InputError
from qr_codes import decoders
from tests.inference.codes.test_code_formats import press_profile  # noqa: F401
from tests.inference.codes.test_pictures import scene

LINK, BOX = "https://example.org/1", (380, 150, 300, 300)


def poster():
    """Dark, with lines of text everywhere but at the top left."""
    picture = Image.fromarray(
        np.linspace((10, 20, 60), (60, 20, 50), 800, dtype=np.uint8)[None].repeat(560, 0)
    )
    for top in range(10, 540, 36):
        ImageDraw.Draw(picture).text(
            (380 if top < 380 else 10, top), "Summer concert " * 4, "white", ImageFont.load_default(26)
        )
    return picture


def frames_of(content):
    return [np.asarray(one.convert("RGB")) for one in ImageSequence.Iterator(Image.open(io.BytesIO(content)))]


def read(pixels):
    return decoders.read_all(pixels)["zxing"]


@pytest.mark.parametrize("style", [{}, {"look": "flowers"}, {"inks": ["navy", "gold"]}])
def test_only_the_box_changes_and_the_artwork_keeps_its_profile_and_resolution(tmp_path, style):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    poster().save(tmp_path / "poster.png", icc_profile=profile, dpi=(150, 150))
    image = Image.open(
        io.BytesIO(scangan.code(LINK, into=tmp_path / "poster.png", box=BOX, seed=1, **style).content)
    )
    assert image.info["icc_profile"] == profile and round(image.info["dpi"][0]) == 150
    changed = (np.asarray(image) != poster()).any(-1)
    assert read(np.asarray(image)) == LINK and changed.sum() == changed[150:450, 380:680].sum()
    assert not changed[150, 380]  # the glow has round corners


def test_a_cmyk_artwork_stays_cmyk(tmp_path, press_profile):  # noqa: F811
    (before := poster().convert("CMYK")).save(tmp_path / "poster.tif", icc_profile=press_profile.read_bytes())
    code = scangan.code(LINK, into=tmp_path / "poster.tif", box=BOX, look="monet", seed=1)
    after = Image.open(io.BytesIO(code.content))
    assert after.mode == "CMYK" and after.info["icc_profile"] == press_profile.read_bytes()
    assert np.array_equal(np.asarray(after)[:150], np.asarray(before)[:150])


def test_a_table_goes_to_a_calm_place_and_no_recipe_holds_the_artwork(tmp_path):
    paths = scangan.write_codes(["one", "two"], into=poster(), look="monet", seed=1, output_dir=tmp_path)
    assert [read(np.asarray(Image.open(path))) for path in paths] == ["one", "two"]
    x, y, side, _ = json.loads((tmp_path / "manifest.jsonl").read_text().splitlines()[0])["box"]
    assert x + side < 380 and y + side < 400
    assert json.loads((tmp_path / "recipe.json").read_text())["files"] == {}


@pytest.mark.parametrize(("kind", "count"), [("gif", 8), ("webp", 20)])  # the second has blended frames
def test_every_frame_of_a_loop_reads_and_its_last_leads_into_its_first(kind, count):
    content = scangan.code(LINK, look="flowers", frames=count, format=kind, seed=1).content
    frames = frames_of(content)
    assert list(map(read, frames)) == [LINK] * count and Image.open(io.BytesIO(content)).info["loop"] == 0
    steps = [
        np.abs(one.astype(int) - other).mean()
        for one, other in zip(frames, frames[1:] + frames[:1], strict=True)
    ]
    assert min(steps) > 1 and steps[-1] < 1.5 * np.median(steps)


def test_an_animated_picture_keeps_its_frames_and_timing_through_a_recipe(tmp_path):
    first, *rest = (scene((300, 200)).convert("RGB").rotate(angle) for angle in (0, 1))
    first.save(tmp_path / "ball.gif", save_all=True, append_images=rest, duration=[50, 200])
    code = scangan.code(LINK, picture=tmp_path / "ball.gif", seed=1)
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(code.content)))
    assert [one.info["duration"] for one in frames] == [50, 200]
    assert code.format == "gif" and list(map(read, frames_of(code.content))) == [LINK] * 2
    code.save_recipe(tmp_path / "recipe.json")
    assert scangan.code(LINK, recipe=tmp_path / "recipe.json").content == code.content


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"into": poster(), "box": (700, 0, 200, 200)}, "not inside the artwork of 800 x 560"),
        ({"into": poster(), "box": (0, 0, 60, 60)}, "box of 60 px is too small"),
        ({"into": poster(), "size_mm": 40}, "not both"),
        ({"box": BOX}, "box needs into"),
        ({"frames": 241}, "at most 240"),
        ({"frames": 200, "size_px": 2000}, "120 megapixels"),
        ({"frames": 8, "format": "png"}, "webp or gif"),
        ({"frames": 8, "picture": scene()}, "nothing moves"),
    ],
)
def test_what_cannot_be_made_is_refused(keywords, cause):
    with pytest.raises(InputError, match=cause):
        scangan.codes([LINK], **keywords)


def test_a_short_card_loses_nothing():
    card = ["name=Ada Lovelace", "cellphone=+44 20 7946 0000", "org=A;B", "url=https://a.io"]
    assert scangan.codes(vcard=card, mecard=True).messages == [
        r"MECARD:N:Lovelace,Ada;ORG:A\;B;TEL:+44 20 7946 0000;URL:https://a.io;;"
    ]
    with pytest.raises(InputError, match="holds no title"):
        scangan.codes(vcard=[*card, "title=Countess"], mecard=True)
