import colorsys

import cv2
import numpy as np
import pytest
from PIL import Image

from config import InputError
from qr_codes import captures, checking, decoders, tones
from qr_codes.blueprint import Blueprint
from qr_codes.colors import parse_palette, recolour
from qr_codes.encoding import encode
from qr_codes.finishing import finish, weakness
from qr_codes.layout import worst_block_damage
from qr_codes.logo import BUDGET, Logo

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


def test_repair_touches_only_weak_modules():
    artwork = CODE.plain(16) // 2 + 64
    artwork[18 * 16 : 19 * 16, 18 * 16 : 19 * 16] ^= 255
    assert weakness(artwork, BLUEPRINT)[18, 18] > 0.2
    repaired = finish(artwork, BLUEPRINT)
    assert weakness(repaired, BLUEPRINT)[18, 18] < 0.02
    changed = np.abs(repaired.astype(int) - finish(artwork, BLUEPRINT, 0)).max(2) > 16
    assert np.abs(np.argwhere(changed) / 16 - 18.5).max() < 1.5


def test_a_speck_on_a_timing_pattern_is_removed():
    artwork = CODE.plain(16)
    row, column = np.argwhere(BLUEPRINT.timing & (BLUEPRINT.signs > 0))[1] * 16 + (12, 3)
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
    assert scans.results["file"] == {"zxing": checking.READ, "opencv": checking.EXCUSED}
    monkeypatch.setattr(decoders, "installed", lambda: {"opencv": lambda grey: None})
    assert "no decoder" in checking.check(CODE.plain(16), CODE).failure


def test_a_pale_colour_is_darkened_with_its_hue_kept():
    ink, *_, paper = parse_palette(["ffd9a0"])
    assert ink @ tones.LUMA < 0.3 and paper @ tones.LUMA > 0.8
    assert colorsys.rgb_to_hsv(*ink)[0] == pytest.approx(colorsys.rgb_to_hsv(*paper)[0], abs=0.005)


def test_brand_colours_are_the_typical_dark_and_light():
    picture = recolour(orange_clouds(0.25), BLUEPRINT, parse_palette(["#f6e7c1", "0a3d62"]))[8::16, 8::16]
    for sign, colour in ((-1, (0x0A, 0x3D, 0x62)), (1, (0xF6, 0xE7, 0xC1))):
        typical = np.median(picture[~BLUEPRINT.solid & (BLUEPRINT.signs == sign)], 0)
        assert typical == pytest.approx(colour, abs=12)


def test_an_unknown_colour_is_refused():
    with pytest.raises(InputError, match="'bleu' is not a colour"):
        parse_palette(["bleu"])


@pytest.mark.parametrize("size", [(50, 50), (200, 40), (1, 300)])
@pytest.mark.parametrize("length", [1, 40, 110])
def test_a_logo_raises_the_level_and_stays_within_budget(size, length):
    logo = Logo.of(Image.new("RGB", size, "red"))
    code = logo.encode("x" * length, "L")
    assert code.error_correction != "L"
    assert 0 < worst_block_damage(logo.plate(code), code.version, code.error_correction) <= BUDGET
    assert not (logo.plate(code) & code.anchors).any()
    stamped = logo.stamp(code.plain(8), code)
    assert (stamped == (255, 0, 0)).all(2).any()
    assert checking.check(stamped, code).failure is None


def test_a_white_cutout_gets_a_dark_plate_and_an_empty_logo_is_refused():
    picture = Image.new("RGBA", (40, 40))
    with pytest.raises(InputError, match="transparent"):
        Logo.of(picture)
    picture.paste("white", (0, 0, 20, 20))
    picture.paste("white", (20, 20, 40, 40))
    assert Logo.of(picture).plate_sign == -1
