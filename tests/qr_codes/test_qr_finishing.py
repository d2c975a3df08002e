import colorsys

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from plumbing.colours import parse_colours
from plumbing.errors import InputError
from plumbing.pictures import LUMA
from qr_codes import captures, checking, cores, decoders, tones
from qr_codes.blueprint import Blueprint
from qr_codes.colors import Palette, recolour
from qr_codes.encoding import encode
from qr_codes.finishing import finish, weakness
from qr_codes.layout import worst_block_damage
from qr_codes.logo import BUDGET, Logo
from qr_codes.tones import rescaled

CODE = encode("https://example.org/menu?table=12")
BLUEPRINT = Blueprint.of(CODE)


def orange_clouds(pull=0.0):
    """Artwork that follows the code only as far as `pull`."""
    noise = np.random.default_rng(0).normal(0, 40, (CODE.side * 2, CODE.side * 2, 3)).astype(np.float32)
    pattern = tones.rescaled(BLUEPRINT.signs, CODE.side * 16)[..., None]
    picture = tones.rescaled(noise, CODE.side * 16) + np.array([180, 115, 60]) + 255 * pull * pattern
    return picture.clip(0, 255).astype(np.uint8)


def pixels(modules):
    """The marked modules' pixels, short of their soft outline."""
    return cv2.erode(modules.repeat(16, 0).repeat(16, 1).astype(np.uint8), np.ones((5, 5))) > 0


def test_split_and_join_lose_nothing():
    picture = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
    assert np.abs(tones.join(*tones.split(picture)).astype(int) - picture).max() <= 1


def test_anchors_and_quiet_zone_are_solid_yet_tinted_and_textured():
    picture = finish(orange_clouds(), BLUEPRINT)
    grey = decoders.to_grey(picture)
    dark, light = (pixels(BLUEPRINT.solid & (BLUEPRINT.signs == sign)) for sign in (-1, 1))
    assert grey[dark].max() < 80 and grey[light].min() > 140
    for area in (dark, light):
        red, _, blue = picture[area].mean(0)
        assert red > blue + 30
        assert grey[area].std() > 1


def test_repair_makes_unrelated_artwork_scan():
    assert checking.check(finish(orange_clouds(), BLUEPRINT, 0), CODE).failure
    assert checking.check(finish(orange_clouds(), BLUEPRINT, 1.5), CODE, thorough=True).failure is None


def test_repair_touches_only_weak_modules(monkeypatch):
    monkeypatch.setattr(cores, "RADIUS", -1)  # cores have tests of their own
    artwork = CODE.plain(16) // 2 + 64
    artwork[18 * 16 : 19 * 16, 18 * 16 : 19 * 16] ^= 255
    assert weakness(artwork, BLUEPRINT)[18, 18] > 0.2
    repaired = finish(artwork, BLUEPRINT)
    assert weakness(repaired, BLUEPRINT)[18, 18] < 0.02
    changed = np.abs(repaired.astype(int) - finish(artwork, BLUEPRINT, 0)).max(2) > 16
    # Beside the paper, this grey is weak too.
    changed &= pixels(np.pad(np.ones((CODE.side - 16,) * 2, bool), 8))
    assert np.abs(np.argwhere(changed) / 16 - 18.5).max() < 1.5


def test_a_speck_on_a_timing_pattern_is_removed():
    artwork = CODE.plain(16)
    row, column = np.argwhere(BLUEPRINT.timing & (BLUEPRINT.signs > 0))[1] * 16 + (8, 8)
    artwork[row, column] = 0
    assert finish(artwork, BLUEPRINT)[row, column].min() > 140


@pytest.mark.parametrize("capture", captures.FULL, ids=lambda capture: capture.name)
def test_captures_are_repeatable_and_fair_to_a_plain_code(capture):
    grey = decoders.to_grey(CODE.plain(16))
    seen = capture.take(grey, CODE.side)
    assert np.array_equal(seen, capture.take(grey, CODE.side))
    assert decoders.read_all(seen)["zxing"] == CODE.message


def test_check_wants_the_exact_text():
    assert "zxing cannot read" in checking.check(encode(CODE.message + " ").plain(16), CODE).failure


def test_check_refuses_a_file_that_reads_but_would_not_survive_a_camera():
    faint = CODE.plain(16) // 11 + 110
    assert decoders.read_all(faint)["zxing"] == CODE.message
    assert "cannot read it" in checking.check(faint, CODE).failure


def test_a_decoder_that_fails_the_plain_code_does_not_count(monkeypatch):
    working = decoders.installed()["zxing"]
    monkeypatch.setattr(decoders, "installed", lambda: {"zxing": working, "opencv": lambda grey: None})
    scans = checking.check(CODE.plain(16), CODE)
    assert scans.failure is None
    assert scans.results["file"] == {
        "zxing": checking.READ,
        "opencv": checking.EXCUSED,
        checking.BY_BLOCKS: checking.READ,
    }
    monkeypatch.setattr(decoders, "installed", lambda: {"opencv": lambda grey: None})
    monkeypatch.setattr(decoders, "zxing_by_blocks", lambda grey: None)
    assert "no decoder" in checking.check(CODE.plain(16), CODE).failure


def palette_of(names):
    return Palette.of(parse_colours([names]))


def test_an_added_dark_is_deep_and_muted_and_not_brown():
    (ink,) = palette_of("ffd9a0 cde7f8").added
    hue, saturation, _ = colorsys.rgb_to_hsv(*ink)
    assert ink @ LUMA < 0.25 and 0.2 < saturation < 0.4 and hue == pytest.approx(0.566, abs=0.01)


@pytest.mark.parametrize("names", ["f6e7c1 0a3d62", "f7cad0 cde7d8 e6dcf5 white", "e30613 f6b93b", "2a9d8f"])
def test_every_brand_colour_appears_as_itself_and_anchors_take_the_darkest(names):
    palette = palette_of(names)
    picture = finish(recolour(orange_clouds(0.2), BLUEPRINT, palette), BLUEPRINT, palette=palette)
    symbol = picture[64:-64, 64:-64] / 255
    for colour in parse_colours([names]):
        assert (np.abs(symbol - colour).max(-1) < 0.07).mean() > 0.05
    assert np.median(picture[pixels(BLUEPRINT.solid & (BLUEPRINT.signs < 0))], 0) == pytest.approx(
        255 * palette.ink, abs=12
    )
    assert checking.check(rescaled(picture, 15 * CODE.side), CODE).failure is None


def stamped(logo, code):
    image = Image.fromarray(code.plain(12))
    logo.stamp(image, logo.fit(code.version, code.error_correction), np.zeros(3), np.ones(3))
    return np.asarray(image)


@pytest.mark.parametrize("size", [(50, 50), (200, 40), (1, 300)])
@pytest.mark.parametrize("length", [1, 40, 86, 150])
def test_a_logo_stays_within_budget_and_near_the_smallest_version(size, length):
    logo = Logo(Image.new("RGB", size, "red"))
    code = logo.encode("x" * length, "M", hold_level=False)
    hidden = logo.fit(code.version, code.error_correction).hidden
    assert code.version <= max(encode(code.message).version + 2, 3)
    assert 0 < worst_block_damage(hidden, code.version, code.error_correction) <= BUDGET
    picture = stamped(logo, code)
    centres = picture[6::12, 6::12][4:-4, 4:-4]
    assert (
        not ((centres != code.plain(1)[4:-4, 4:-4]).any(-1) & ~hidden).any()
        and not (hidden & code.anchors).any()
    )
    assert (picture == (255, 0, 0)).all(2).any()
    assert checking.check(picture, code).failure is None


def disc(*colours):
    picture = Image.new("RGBA", (200, 200))
    for place, colour in enumerate(colours):
        ImageDraw.Draw(picture).pieslice((0, 0, 199, 199), 360 * place / len(colours), 360, colour)
    return picture


def test_a_plate_follows_the_logo_and_its_size():
    logo = Logo(disc("red"), 0.3)
    code = logo.encode("a", "M", hold_level=False)
    hidden = logo.fit(code.version, code.error_correction).hidden
    assert hidden.sum() < 0.9 * hidden.any(0).sum() ** 2
    red = (stamped(logo, code) == (255, 0, 0)).all(2)
    assert red.any(0).sum() == pytest.approx(0.3 * 12 * len(code.modules), abs=3)


@pytest.mark.parametrize(
    ("colours", "least", "most"), [(["navy"], 1, 1), (["white"], 0, 0), (["white", "black"], 0.4, 0.8)]
)
def test_a_plate_sets_off_every_part_of_the_logo(colours, least, most):
    assert least <= Logo(disc(*colours)).plate_colour(np.zeros(3), np.ones(3))[0] <= most


def test_an_empty_logo_is_refused():
    with pytest.raises(InputError, match="transparent"):
        Logo(Image.new("RGBA", (40, 40)))
