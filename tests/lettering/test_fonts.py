"""A font never draws anything but its label."""

import logging
import string

import numpy as np
import pytest
from fontTools.ttLib import TTCollection
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable

from lettering.atlas import render_atlas
from lettering.font_ink import font_ink, line_of_text
from lettering.fonts import find_faces, named_faces
from lettering.layout import Pieces, laid_out
from lettering.shaping import shape
from plumbing.errors import InputError
from tests.odd_fonts import LATIN, built, name_of, saved, variable

CHINESE = dict(zip("银行门口", "ABCD", strict=True))
HEBREW = dict(zip("דירהקומ", "TIRHKLM", strict=True))


def ink(text, path, language=None, flow="natural"):
    return font_ink(text, shape(text, find_faces(path), language, flow), flow=flow)


def same(first, second):
    return np.array_equal(first.pixels, second.pixels)


@pytest.mark.parametrize("false_shape", [" ", "#"], ids=["empty", "notdef"])
def test_a_listed_glyph_that_is_not_there_is_refused_or_lent(tmp_path, false_shape):
    broken = saved(tmp_path / "A.ttf", CHINESE | {"银": false_shape})
    with pytest.raises(InputError, match=r"U\+94F6.*empty or a placeholder"):
        ink("银行门口", broken)
    whole = saved(tmp_path / "B.ttf", CHINESE)
    assert same(ink("银行门口", tmp_path), ink("银行门口", whole))


def test_one_glyph_for_many_letters_is_a_placeholder(tmp_path):
    builder = built()
    for table in builder.font["cmap"].tables:
        table.cmap |= dict.fromkeys(range(0x4E00, 0x4E20), name_of("("))
    builder.save(tmp_path / "demo.ttf")
    with pytest.raises(InputError, match="placeholder"):
        ink("一丁", tmp_path)


@pytest.mark.parametrize("size", [1, 0.75], ids=["capitals", "small capitals"])
def test_capitals_are_never_drawn_for_small_letters(tmp_path, size):
    small = {letter: (letter.upper(), (size, 0, 0, size, 0, 0)) for letter in string.ascii_lowercase}
    capitals = saved(tmp_path / "A.ttf", LATIN | small)
    assert len(ink("ROOM 12", capitals).boxes) == 7
    with pytest.raises(InputError, match=r"'o'.*only capitals"):
        ink("Room 12b", capitals)
    assert render_atlas(str(capitals), "Aa").coverage.tolist() == [[True, False]]
    plain = saved(tmp_path / "B.ttf")
    assert same(ink("Room 12b", tmp_path), ink("Room 12b", plain))


def test_small_letters_are_never_drawn_for_capitals(tmp_path):
    font = saved(tmp_path / "A.ttf", LATIN | {letter: letter.lower() for letter in string.ascii_uppercase})
    with pytest.raises(InputError, match="only small letters"):
        ink("Room", font)


def test_a_collection_gives_each_language_its_own_forms(tmp_path):
    collection = TTCollection()
    forms = {"JP": "J", "SC": "S", "TC": "T"}
    collection.fonts = [
        built({"门": form, "骨": form, "の": "o"}, f"Han {region}").font for region, form in forms.items()
    ]
    collection.save(tmp_path / "han.ttc")
    faces = find_faces(tmp_path)

    def region(text, language=None, among=faces):
        return list(forms)[shape(text, among, language)[0].font.face.index]

    assert [region("门"), region("骨の"), region("骨", "ja"), region("骨", "zh-TW")] == [
        "SC",
        "JP",
        "JP",
        "TC",
    ]
    assert region("骨", among=named_faces(faces, ["jp"])) == "JP"
    with pytest.raises(InputError, match=r"faces 'KR'.*Han JP, Han SC, Han TC"):
        named_faces(faces, ["KR"])


def test_a_language_chooses_a_fonts_local_forms(tmp_path):
    rule = f"script cyrl; language SRB; sub {name_of('б')} by {name_of('d')};"
    font = saved(tmp_path / "A.ttf", LATIN | {"б": "6"}, f"feature locl {{ {rule} }} locl;")
    assert same(ink("б", font), ink("6", font)) and same(ink("б", font, "sr"), ink("d", font))


def test_a_variable_font_gives_all_its_named_weights(tmp_path):
    faces = find_faces(variable(tmp_path / "vario.ttf"))
    widths = {face.name: font_ink("open", shape("open", [face])).pixels.shape[1] for face in faces}
    thin = widths["Vario Thin"]
    assert widths == pytest.approx(
        {"Vario Thin": thin, "Vario Medium": 1.5 * thin, "Vario Black": 2 * thin}, 0.03
    )


def with_map(path, platform, encoding, offset):
    builder, table = built(name=path.stem), CmapSubtable.newSubtable(4 if offset else 0)
    table.platformID, table.platEncID, table.language = platform, encoding, 0
    table.cmap = {offset + ord(character): name_of(character) for character in LATIN}
    builder.font["cmap"].tables = [table]
    builder.save(path)
    return path


def test_old_character_maps_are_drawn_or_named(tmp_path):
    plain = ink("0123456789X", saved(tmp_path / "plain.ttf"))
    assert same(ink("0123456789X", with_map(tmp_path / "mac.ttf", 1, 0, 0)), plain)
    with pytest.raises(InputError, match="symbol font, by its character map"):
        find_faces(with_map(tmp_path / "symbol.ttf", 3, 0, 0xF000))


def test_unusable_files_are_left_out_and_counted(tmp_path, caplog):
    saved(tmp_path / "Plain.ttf")
    for step in (7, 11):
        jumbled = zip(string.ascii_letters, np.roll(list(string.ascii_letters), step), strict=True)
        saved(tmp_path / f"Dingbats{step}.ttf", dict(jumbled))
    emoji = built({"\U0001f600": "O"}, "Emoji")
    emoji.setupCOLR({name_of("\U0001f600"): [(".notdef", 0)]})
    emoji.save(tmp_path / "Emoji.ttf")
    (tmp_path / "Torn.otf").write_bytes(b"OTTO")
    with caplog.at_level(logging.INFO, "scangan"):
        assert [face.name for face in find_faces(tmp_path)] == ["Plain"]
    assert sorted(message.split(" font file")[0] for message in caplog.messages) == [
        f"Left out {n}" for n in (1, 1, 2)
    ]
    assert "(Emoji.ttf): a colour emoji" in caplog.text


def test_boxes_follow_both_directions(tmp_path):
    text, font = "דירה 37 (קומה 2)", saved(tmp_path / "A.ttf", LATIN | HEBREW)
    drawn = ink(text, font)
    seen = "".join(text[index] for index in np.argsort(drawn.boxes[:, :, 0].mean(1)))
    assert seen == ")2 המוק( 37 הריד"
    for place, looks_like in ((5, "3"), (6, "7"), (8, ")"), (0, "T")):
        (left, top), _, (right, bottom), _ = drawn.boxes[place].round().astype(int)
        assert drawn.pixels[top:bottom, left:right].sum() == pytest.approx(
            ink(looks_like, font).pixels.sum(), 0.06
        )
    assert drawn.pixels[:, int(drawn.boxes[8, 1, 0]) - 3].nonzero()[0].std() < 15  # it bulges to the right


def test_a_vowel_that_is_written_first_and_a_mark_get_their_own_boxes(tmp_path):
    shapes = {"क": "K", "ि": "f", "ं": ("o", (0.3, 0, 0, 0.3, -400, 800))}
    consonant, vowel, mark = ink("किं", saved(tmp_path / "A.ttf", shapes)).boxes
    assert vowel[1, 0] <= consonant[0, 0] < mark[0, 0] < mark[1, 0] - 5 < consonant[1, 0]
    assert mark[3, 1] < consonant[0, 1]


def test_a_ligature_is_divided_between_its_letters(tmp_path):
    rule = f"sub {name_of('ל')} {name_of('א')} by {name_of('W')};"
    font = saved(tmp_path / "A.ttf", LATIN | {"ל": "L", "א": "A"}, f"feature rlig {{ {rule} }} rlig;")
    first, second = ink("לא", font).boxes
    assert same(ink("לא", font), ink("W", font)) and second[0, 0] < second[1, 0] == first[0, 0] < first[1, 0]


def test_fonts_lend_each_other_what_no_one_has(tmp_path):
    saved(tmp_path / "parts/A.ttf", HEBREW), saved(tmp_path / "parts/B.ttf")
    whole = saved(tmp_path / "whole.ttf", LATIN | HEBREW)
    assert ink("דירה 37", tmp_path / "parts").boxes == pytest.approx(ink("דירה 37", whole).boxes, abs=3)


def test_stacked_text_takes_the_vertical_forms(tmp_path):
    rule = f"sub {name_of('ー')} by {name_of('I')};"
    font = saved(tmp_path / "A.ttf", LATIN | {"コ": "C", "ー": "-"}, f"feature vert {{ {rule} }} vert;")
    first, bar = ink("コー", font, flow="stacked").boxes
    assert first[3, 1] < bar[0, 1] and np.ptp(bar[:, 1]) > 4 * np.ptp(bar[:, 0])


def test_a_line_of_text_has_the_height_asked_for(tmp_path):
    font = saved(tmp_path / "A.ttf")
    line = line_of_text("HELLO", find_faces(font), 40)
    assert len(line) == 40 and line.max() == 255 and 19 <= (line > 127).any(1).sum() <= 21
    with pytest.raises(InputError, match="no font has it"):
        line_of_text("你", find_faces(font), 40)


def test_marks_that_a_font_prints_over_each_other_are_refused_or_lent(tmp_path):
    def thai(name, rise):
        marks = {"ี": ("E", (0.5, 0, 0, 0.3, -400, 600)), "่": ("F", (0.5, 0, 0, 0.3, -400, 600 + rise))}
        return saved(tmp_path / name, {"ท": "n"} | marks)

    with pytest.raises(InputError, match="marks apart"):
        ink("ที่", thai("A.ttf", 0))
    stacking = thai("B.ttf", 300)
    assert same(ink("ที่", tmp_path), ink("ที่", stacking))


def test_fixed_cells_keep_a_point_between_them_and_give_a_space_its_own():
    def lefts(text):
        shapes = {"1": (0.6, -1, 0.72, 0), ".": (-0.05, -0.1, 0.05, 0), " ": (0, -1, 0.2, 0)}
        advances = np.array([{"1": 0.8, ".": 0, " ": 0.2}[one] for one in text])
        edges = laid_out(
            Pieces(list(text), np.array([shapes[one] for one in text]), advances, 0.8), 0.1, "fixed"
        )
        return np.diff(edges[np.array(list(text)) == "1", 0])

    assert [*lefts("111.1"), *lefts("1111")] == pytest.approx([0.9] * 6)
    assert lefts("1 1") == pytest.approx([1.8])
