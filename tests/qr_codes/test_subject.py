"""Framing a picture."""

import cv2
import numpy as np
import pytest
from PIL import Image

from qr_codes.arranging import FACE, FEATURES
from qr_codes.colors import WHITE
from qr_codes.subject import MAP_PX, framed_subject

SKIN = (225, 180, 150)


def portrait(x, y, radius):
    """A drawn face, and in the picture's middle something more colourful."""
    picture = np.full((600, 900, 3), (90, 120, 150), np.uint8)
    cv2.circle(picture, (450, 480), 70, (255, 0, 0), -1)
    ovals = [(0, -0.15, 1.05, 1.3, (60, 40, 30)), (0, 0.05, 0.9, 1.2, SKIN)]
    ovals += [(0, 0.3, 0.17, 0.06, (150, 105, 90)), (0, 0.62, 0.33, 0.07, (140, 70, 70))]
    for side in (-0.4, 0.4):
        ovals += [(side, -0.22, 0.28, 0.17, (160, 120, 100)), (side, -0.2, 0.14, 0.08, (40, 30, 30))]
        ovals += [(side, -0.42, 0.26, 0.04, (70, 50, 40))]
    for across, down, width, height, colour in ovals:
        centre = int(x + across * radius), int(y + down * radius)
        cv2.ellipse(picture, centre, (int(width * radius), int(height * radius)), 0, 0, 360, colour, -1)
    return Image.fromarray(cv2.GaussianBlur(picture, (0, 0), radius / 25)).convert("RGBA")


def skin(subject):
    return np.abs(subject.pixels(MAP_PX).astype(int) - SKIN).max(-1) < 20


@pytest.mark.parametrize("place", [(700, 250, 80), (200, 300, 90)])
def test_a_face_at_the_side_is_brought_to_the_middle_and_weighs_most(place):
    subject = framed_subject(portrait(*place), WHITE)
    rows, columns = np.nonzero(skin(subject))
    assert abs(columns.mean() / MAP_PX - 0.5) < 0.06 and 0.35 < rows.mean() / MAP_PX < 0.55
    assert 0.2 < np.ptp(columns) / MAP_PX < 0.45  # its skin, without the blurred rim
    assert np.median(subject.weights[rows, columns]) > FACE
    assert subject.weights[round(rows.mean()), round(columns.mean())] > FEATURES


def test_a_focus_overrules_a_face():
    subject = framed_subject(portrait(780, 250, 80), WHITE, (0.2, 0.5))
    assert not skin(subject).any() and not subject.faces().any()
