"""Inks, posters and loops in the Codes tab."""

import io

import numpy as np
from PIL import Image, ImageSequence

from qr_codes.shapes import rendered
from tests.scangan.studio.test_reach import require_all_in_reach
from tests.scangan.studio.visitor import pixels, scanned


def test_inks_download_as_svg_and_as_a_loop(visitor):
    visitor.unfold("Flat inks")
    visitor.field("Inks").fill("light blue; Brand Navy=0a3d62")
    visitor.field("Format").select_option("svg")
    visitor.make_codes("inks")
    svg = visitor.download().decode()
    assert 'label="Brand Navy"' in svg and "#add8e6" in svg and 'width="36mm"' in svg
    assert scanned(np.asarray(rendered(svg, width=400).convert("RGB"))) == "inks"
    visitor.field("Format").select_option("gif")
    visitor.field("Frames of a loop").fill("3")
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(visitor.download())))
    assert [scanned(np.asarray(frame.convert("RGB"))) for frame in frames] == ["inks"] * 3


def test_a_box_is_dragged_on_a_poster(visitor, tmp_path):
    Image.new("RGB", (600, 400), (20, 30, 70)).save(tmp_path / "poster.png")
    visitor.unfold("Grow it in a poster")
    visitor.choose("Poster", tmp_path / "poster.png")
    visitor.sees("#poster img")
    x, y, side, down = visitor.drag("#poster img", (250, 60, 330, 300), 600)
    assert np.allclose((x, y, side), (250, 60, 300), atol=3) and side == down
    visitor.field("Monet").check()
    visitor.make_codes("poster")
    file = pixels(visitor.download()).copy()
    assert scanned(file) == "poster"
    file[y : y + side, x : x + side] = 20, 30, 70
    assert file.shape == (400, 600, 3) and (file == (20, 30, 70)).all()
    require_all_in_reach(visitor)
