"""Profiles, CSS colours, animations and drawings that would stop the renderer."""

from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageCms

from plumbing import svg
from plumbing.errors import InputError
from plumbing.pictures import read_picture, read_rgba


@cache
def swapped_profile():
    """sRGB with its red and green primaries exchanged."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"tXYZ").replace(b"gXYZ", b"rXYZ").replace(b"tXYZ", b"gXYZ")


def drawing(folder, body):
    path = folder / "logo.svg"
    path.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8">{body}</svg>')
    return path


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.webp"])
def test_a_profile_is_applied_and_transparency_kept(tmp_path, name):
    Image.new("RGBA", (9, 9), (200, 30, 40, 128)).save(
        tmp_path / name, icc_profile=swapped_profile(), lossless=True
    )
    assert read_rgba(tmp_path / name).getpixel((4, 4)) == pytest.approx((30, 200, 40, 128), abs=2)
    kept = read_rgba(tmp_path / name, keep_profile=True)
    assert (kept.getpixel((4, 4)), kept.info) == ((200, 30, 40, 128), {"icc_profile": swapped_profile()})


@pytest.mark.parametrize(
    ("body", "colour"),
    [
        ('<rect width="8" height="8" style="fill:#e00;fill:color(display-p3 0.85 0.1 0.1)"/>', (237, 0, 3)),
        (
            '<style>:root{--a:var(--b);--b:#102030}rect{fill:var(--a)}</style><rect width="8" height="8"/>',
            (16, 32, 48),
        ),
        ('<rect width="8" height="8" fill="var(--unset, rgb(0 128 255))"/>', (0, 128, 255)),
        ('<rect width="8" height="8" fill="oklch(0.628 0.2577 29.23)"/>', (255, 0, 0)),
    ],
)
def test_css_colours_are_not_black(tmp_path, body, colour):
    assert read_picture(drawing(tmp_path, body), 8)[4, 4] == pytest.approx(colour, abs=4)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('<rect fill="var(--brand)"/>', "var.--brand"),
        ('<rect fill="color(--mine 1 0 0)"/>', "color.--mine"),
        ("<g>" * 300 + "</g>" * 300, "over 100 groups"),
        ('<g opacity=".9">' * 60 + "</g>" * 60, "over 12 opacities"),
    ],
)
def test_a_drawing_that_would_go_wrong_is_refused(tmp_path, body, cause):
    with pytest.raises(InputError, match=cause):
        read_rgba(drawing(tmp_path, body))


def test_a_slow_drawing_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(svg, "MAX_SECONDS", 0.001)
    with pytest.raises(InputError, match="to draw"):
        read_rgba(drawing(tmp_path, '<rect width="8" height="8"/>'))


def test_a_blank_first_frame_is_passed_over(tmp_path, caplog):
    blank, logo = Image.new("RGB", (20, 20), "white"), Image.new("RGB", (20, 20), "white")
    logo.paste("red", (5, 5, 15, 15))
    blank.save(tmp_path / "a.gif", save_all=True, append_images=[logo])
    with caplog.at_level("INFO", "scangan"):
        assert np.array_equal(read_picture(tmp_path / "a.gif"), logo)
    assert "frame 2" in caplog.text
