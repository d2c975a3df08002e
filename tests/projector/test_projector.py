"""The ink finder and the projector, on signs drawn here."""

from collections import deque

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from inference.words.artist import WordArtist
from inference.words.request import WordOptions
from models.ink_finder import InkFinder
from plumbing.pictures import LUMA
from projector.search import Projector
from scangan.commands import project

LIGHT, DARK = (240, 235, 200), (30, 40, 90)


def sign(text, ink, plate, wall, bend=0):
    """A word on a narrow plate, on a wall, and the word's mask."""
    font = ImageFont.load_default(36)
    mask = Image.new("L", (round(font.getlength(text)) + 24, 80))
    ImageDraw.Draw(mask).text((12, 18), text, 255, font, stroke_width=1)
    mask = np.array(mask)
    picture = np.full((*mask.shape, 3), wall, np.uint8)
    picture[21:60] = plate
    picture[mask > 127] = ink
    rows, columns = np.indices(mask.shape, np.float32)
    rows -= bend * (4 * (columns / mask.shape[1] - 0.5) ** 2 - 0.5)
    return [
        cv2.remap(x, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE) for x in (picture, mask)
    ]


@pytest.mark.parametrize(("ink", "plate"), [(LIGHT, DARK), (DARK, LIGHT)])
def test_a_plate_is_not_taken_for_ink(ink, plate):
    signs = [sign(text, ink, plate, ink) for text in ("BAKERY", "a line far longer than one piece of it")]
    pictures, finder = [picture for picture, _ in signs], InkFinder()
    for cover, (_, mask) in zip(finder.covers(pictures), signs, strict=True):
        assert np.corrcoef(cover.ravel(), mask.ravel())[0, 1] > 0.6
    np.testing.assert_allclose(127.5 * (finder.colours(pictures) + 1), [(*ink, *plate)] * 2, atol=50)


def test_curved_and_turned_words_are_matched():
    projector, (picture, _) = Projector(), sign("HARBOUR", LIGHT, DARK, DARK, bend=28)
    for turns in (0, 1, -1):
        (result,) = deque(projector.project(np.rot90(picture, turns).copy(), "HARBOUR", 5), 1)
        assert result.target.shape[1] > len(result.target)
        assert np.corrcoef((result.picture @ LUMA).ravel(), (result.target @ LUMA).ravel())[0, 1] > 0.7


def test_projection_matches_the_photograph_and_gives_a_style(tmp_path, training_data):
    project(
        [
            "--target_image_path",
            str(training_data / "crops/Exit42.png"),
            "--text_on_the_image",
            "Exit42",
            "--output_dir",
            str(tmp_path),
            "--steps",
            "20",
        ]
    )
    target, drawn = np.split(np.asarray(Image.open(tmp_path / "step_0020.png"), float), 2)
    assert np.square(drawn - target).mean() < 0.4 * target.var((0, 1)).mean()
    style = WordArtist(WordOptions(style=tmp_path / "latents.txt")).styles.of_seed(0)
    np.testing.assert_allclose(127.5 * (style.appearance[3:6] + 1), (20, 40, 120), atol=30)
