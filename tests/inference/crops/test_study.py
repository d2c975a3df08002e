"""Finding, erasing and measuring one crop's line."""

from dataclasses import replace

import numpy as np
import pytest

from inference.crops.crop import Crop
from inference.crops.erasing import erase
from inference.crops.hand import spelt
from inference.crops.letters import Letter
from inference.crops.line import Line
from inference.crops.specimens import Specimens
from inference.crops.survey import survey
from inference.crops.traces import fault_of, misread
from inference.crops.typefaces import bank_of
from inference.words.kit import open_kit
from tests.inference.crops.tags import EMBLEM, GROUND, INK, LINE_ROWS, tag, word


def studied(picture, label=None):
    (found,) = survey(open_kit(), [picture], [label])
    erased = erase(found)
    return found, erased, Crop.of(found, erased, bank_of(open_kit()))


def test_a_line_maps_places_to_points_and_back():
    line = Line(np.array([0.001, -0.1, 40]), np.array([0.02, 20]), 0.2, 200)
    along, down = np.array([20.0, 100, 180]), np.array([-1.0, 0.2, -0.5])
    assert np.allclose(line.places(*line.points(along, down)), (along, down), atol=0.02)


@pytest.mark.parametrize("slope", [0.0, 0.15])
def test_the_line_has_the_words_slope_and_height(slope):
    found, _, crop = studied(word("HAKER", size=(170, 72), slope=slope))
    assert spelt(found.letters) == "HAKER"
    assert np.polyval(np.polyder(found.line.base), 85) == pytest.approx(slope, abs=0.025)
    assert found.line.size == pytest.approx(28, abs=2)
    assert np.abs(crop.look.colours[36, 85].astype(int) - INK).max() < 25


def test_erasing_leaves_the_emblem_the_frame_and_the_small_print():
    picture = tag("HK", "247", emblem=True)
    found, erased, crop = studied(picture)
    for columns in (slice(8, 66), slice(95, 162)):
        assert np.abs(erased.ground[LINE_ROWS, columns].astype(int) - GROUND).max() <= 6
    assert np.array_equal(erased.ground[:18], picture[:18])
    assert np.array_equal(erased.ground[:, :3], picture[:, :3])
    assert tuple(erased.ground[38, 80]) == EMBLEM
    assert crop.slots[0][1] <= 71 and crop.slots[1][0] >= 89
    assert fault_of(found, erased) is None


def test_blur_and_fixed_pitch_are_measured():
    _, _, natural = studied(word("Hairline"))
    found, _, typed = studied(word("Hairline", size=(250, 64), pitch=28, blur=1.2))
    assert natural.hand.pitch is None
    assert typed.hand.pitch * found.line.size == pytest.approx(28, abs=1)
    assert natural.look.blur < 0.5 < 0.7 < typed.look.blur


def test_a_second_line_is_a_fault():
    lines = [word(text, size=(170, 44)) for text in ("HAKER", "24793")]
    assert fault_of(*studied(np.vstack(lines))[:2]) == "there is a second line"


def test_a_lone_letter_that_is_half_erased_is_a_fault():
    found, erased, _ = studied(word("2", size=(44, 56)))
    upper = np.arange(56)[:, None] < np.flatnonzero(erased.ink.max(1) > 0.45).mean()
    assert fault_of(found, erased) is None
    assert fault_of(found, replace(erased, ink=erased.ink * upper, hole=erased.hole & upper))


def test_old_letters_that_remain_are_noticed():
    picture = word("HAKER", size=(170, 56))
    crop = studied(picture)[2]
    assert misread(open_kit(), [crop, Crop(**vars(crop) | {"ground": picture})]).tolist() == [False, True]


def test_a_misread_letter_is_never_copied():
    studies = [studied(word("E2K", size=(110, 56), em=em)) for em in range(36, 41)]
    letters = [list(erased.letters) for _, erased, _ in studies]
    letters[0][1] = Letter(**vars(letters[0][1]) | {"character": "Z"})
    specimens = Specimens([crop for *_, crop in studies], letters, bank_of(open_kit()))
    assert set(specimens.for_text("ZEK", 0, np.random.default_rng(0))) == {1, 2}


def test_letters_that_were_all_misread_alike_are_not_copied():
    studies = [studied(word("QEK", size=(170, 72), em=em), "QEK") for em in range(38, 44)]
    letters = [list(erased.letters) for _, erased, _ in studies]
    for own in letters:
        own[0] = Letter(**vars(own[0]) | {"character": "0", "sure": True})
    specimens = Specimens([crop for *_, crop in studies], letters, bank_of(open_kit()))
    assert set(specimens.for_text("0EK", 0, np.random.default_rng(0))) == {1, 2}
