"""The shipped enlarger, and the shipped painter's guide."""

import cv2
import numpy as np
from PIL import Image

import scangan
from inference import enlarger
from qr_codes.decoders import to_grey
from qr_codes.subject import framed_subject
from qr_codes.tones import rescaled
from tests.inference.codes.test_pictures import emblem


def test_the_enlarger_sharpens_edges_keeps_tones_and_shows_no_seams(monkeypatch):
    real = np.full((256, 256, 3), (40, 60, 120), np.uint8)
    cv2.circle(real, (128, 128), 80, (230, 200, 90), -1, cv2.LINE_AA)
    small = rescaled(real, 64)
    whole = enlarger.shipped_enlarger().enlarge(small)
    assert cv2.norm(whole, real) < 0.85 * cv2.norm(rescaled(small, 256), real)
    assert np.abs(rescaled(whole, 16).astype(int) - rescaled(real, 16)).max() <= 4
    monkeypatch.setattr(enlarger, "TILE", 24)
    assert np.abs(enlarger.shipped_enlarger().enlarge(small).astype(int) - whole).max() <= 3


def test_a_picture_painted_in_a_look_shows_its_subject_in_the_looks_colours(tmp_path):
    picture = emblem("black").resize((400, 400))
    picture.save(tmp_path / "ring.png")
    code = scangan.code("https://example.org", picture=tmp_path / "ring.png", look="flowers", seed=1)
    symbol = np.asarray(code.image)[64:-64, 64:-64]
    ring = framed_subject(picture, np.ones(3)).pixels(len(symbol))
    painted, wanted = (rescaled(to_grey(one), 41)[7:-7, 7:-7].ravel() for one in (symbol, ring))
    assert np.corrcoef(painted, wanted)[0, 1] > 0.7
    assert np.asarray(Image.fromarray(symbol).convert("HSV"))[..., 1].mean() > 30
