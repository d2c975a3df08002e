"""Finding, erasing and cutting crops' lines."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from aster_ocr.reader import shipped_aster
from inference.like.domain import Domain
from inference.like.emblems import off_colour
from inference.like.specimens import Specimens
from inference.like.study import Study
from inference.like.survey import survey
from inference.like.typefaces import Typefaces
from inference.words.generator import open_generator
from inference.words.typesetting import PenSetter
from tests.inference.like.tags import EMBLEM, GROUND, INK, LINE_ROWS, tag, word


def studied(pictures, labels):
    study = Study([("", *pair) for pair in zip(pictures, labels, strict=True)])
    study.read(shipped_aster(), None)
    return study


@pytest.mark.parametrize("slope", [0.0, 0.15])
def test_the_line_has_the_words_slope_and_height(slope):
    [crop] = studied([word("HAKER", size=(170, 72), slope=slope)], [None]).crops
    [line] = crop.found.lines
    assert "".join(one.text for one in crop.letters) == "HAKER"
    assert np.polyval(np.polyder(line.base), 85) == pytest.approx(slope, abs=0.025)
    assert line.size == pytest.approx(28, abs=2.5)
    along, down = np.array([20.0, 100, 150]), np.array([-1.0, 0.2, -0.5])
    assert np.allclose(line.places(*line.points(along, down)), (along, down), atol=0.05)


def test_erasing_leaves_the_emblem_the_frame_and_the_small_print():
    picture = tag("HK", "247", emblem=True)
    ground = survey(picture).ground
    for columns in (slice(8, 66), slice(95, 162)):
        assert np.abs(ground[LINE_ROWS, columns].astype(int) - GROUND).max() <= 8
    assert np.array_equal(ground[:18], picture[:18]) and np.array_equal(ground[:, :3], picture[:, :3])
    assert tuple(ground[38, 80]) == EMBLEM


def test_blur_and_fixed_pitch_are_measured():
    [natural] = studied([word("Hairline")], ["Hairline"]).crops
    [typed] = studied([word("Hairline", size=(250, 64), pitch=28, blur=1.2)], ["Hairline"]).crops
    assert not natural.spacing.pitch
    assert typed.spacing.pitch * typed.found.size == pytest.approx(28, abs=1.5)
    assert typed.look.blur > 1.5 * natural.look.blur


def test_two_rows_are_read_from_the_top():
    picture = np.vstack([word(text, size=(170, 44)) for text in ("HAK", "24793")])
    [crop] = studied([picture], ["HAK24793"]).crops
    rows = ["".join(one.text for one in crop.letters if one.row == row) for row in (0, 1)]
    assert rows == ["HAK", "24793"]


def test_a_wrongly_labelled_letter_is_never_copied():
    pictures = [word("E2KZ", size=(150, 56), em=em) for em in range(35, 43)]
    crops = studied(pictures, ["EZKZ"] + ["E2KZ"] * 7).crops
    specimens = Specimens(crops, lambda letter: False)
    assert crops[0].letters[1] not in crops[0].trusted and crops[0].letters[0] in crops[0].trusted
    assert set(specimens.by_text) == set("E2KZ")


def test_text_that_is_a_small_part_of_a_photograph_is_left_out():
    picture = np.full((300, 400, 3), GROUND, np.uint8)
    picture[140:164, 160:240] = word("HK247", size=(80, 24), em=18)
    assert isinstance(survey(picture), str)


def test_an_emblem_that_passes_for_a_letter_is_put_back_by_its_colour():
    plain = [tag(left, right) for left in ("HK", "KH") for right in ("247", "742", "427")]
    marked = Image.fromarray(tag("HK", "247", emblem=True))
    draw = ImageDraw.Draw(marked)
    draw.rectangle((68, 22, 92, 54), GROUND)
    draw.line([(80, 25), (87, 50), (70, 34), (90, 34), (73, 50), (80, 25)], EMBLEM, 3)  # a star
    study = studied([*plain, np.array(marked)], [None] * 7)
    generator = open_generator()
    host = Domain(study, Typefaces(generator, PenSetter(generator)), None).hosts[-1]
    emblem = np.s_[26:50, 70:90]
    erased, kept = (
        np.abs(one[emblem] - np.array(marked, int)[emblem]).mean()
        for one in (study.crops[-1].found.ground, host.ground)
    )
    assert kept < 2 < 10 < erased and [run.letters for run in host.runs] == [2, 3]
    assert np.abs(host.ground[LINE_ROWS, 8:62].astype(int) - GROUND).max() <= 8


def test_a_faint_mark_is_no_emblem():
    picture = Image.fromarray(tag("HK", "247", emblem=True))
    draw = ImageDraw.Draw(picture)
    draw.rectangle((68, 22, 92, 54), GROUND)
    draw.text(
        (80, 50), "#", tuple((np.add(INK, GROUND) // 2).tolist()), ImageFont.load_default(33), anchor="ms"
    )
    [crop] = studied([np.array(picture)], [None]).crops
    assert len(crop.letters) >= 6 and off_colour(crop.found, crop.letters) == []
