import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from config import InputError
from dataset_utils.files.pictures import read_picture
from inference.codes import CodeRequest, write_codes
from inference.studio.work import CANDIDATES, MAX_LINES, WORD_STYLES, CodeDesk, Shelf, WordDesk
from inference.words.chosen import WordsRequest, write_words
from qr_codes.decoders import installed, read_all

MESSAGE = "https://example.com/café"


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    return Shelf(tmp_path_factory.mktemp("shelf"))


@pytest.fixture(scope="module")
def painter():
    from inference.code_painter import CodePainter

    return CodePainter(None)


@pytest.fixture(scope="module")
def codes(painter, shelf):
    return CodeDesk(painter, shelf)


@pytest.fixture(scope="module")
def candidates(codes):
    return codes.candidates(MESSAGE, colors="navy gold", seed=3)


@pytest.fixture(scope="module")
def words(shelf):
    return WordDesk(None, shelf)


def scanned(file):
    return read_all(read_picture(file))["zxing"]


def test_candidates_scan_and_go_through_the_looks(codes, candidates):
    assert [scanned(candidate.file) for candidate in candidates] == [MESSAGE] * CANDIDATES
    assert {candidate.caption.split(",")[0] for candidate in candidates} == set(codes.looks)
    assert all(decoder in candidates[0].report for decoder in installed())


def test_more_like_one_keeps_it_and_varies_its_style(codes, candidates):
    first, *others = codes.more_like(candidates[2])
    assert first is candidates[2]
    assert {scanned(other.file) for other in others} == {MESSAGE}
    assert len({one.style.tobytes() for one in (first, *others)}) == 1 + len(others)


def test_a_picture_takes_the_place_of_the_look(codes, painter, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (12, 12, 3), np.uint8)
    Image.fromarray(pixels).resize((400, 400)).save(picture := tmp_path / "picture.png")
    made = codes.candidates("hello", codes.looks[0], picture, seed=1)
    assert np.array_equal(made[0].style, painter.style_of(read_picture(picture)))
    assert [scanned(one.file) for one in made] == ["hello"] * CANDIDATES


def test_the_download_is_what_the_command_line_makes_from_its_style_file(
    codes, painter, candidates, tmp_path
):
    chosen = candidates[5]
    file, report = codes.for_print(chosen, 50.8, 600, "png")
    assert Image.open(file).size == (1200, 1200)
    assert "1200 px" in report
    request = CodeRequest(
        [MESSAGE],
        output_dir=tmp_path,
        seed=chosen.seed,
        style=codes.style_file(chosen),
        colors=["navy", "gold"],
        size_mm=50.8,
        dpi=600,
    )
    assert write_codes(request, painter)[0].read_bytes() == file.read_bytes()
    tries = json.loads((tmp_path / "manifest.jsonl").read_text())["tries"]
    assert ("differs from the preview" in report) == (tries != chosen.tries)


def test_bad_input_for_codes_is_named(codes, candidates, tmp_path):
    (torn := tmp_path / "torn.png").write_bytes(candidates[0].file.read_bytes()[:500])
    with pytest.raises(InputError, match="empty"):
        codes.candidates("")
    with pytest.raises(InputError, match="not a colour"):
        codes.candidates("a", colors="blurple")
    with pytest.raises(InputError, match="cannot read the picture"):
        codes.candidates("a", picture=torn)
    with pytest.raises(InputError, match="too small to scan"):
        codes.for_print(candidates[0], 5, 300, "png")


def test_words_are_those_of_the_command_line(words, tmp_path):
    pictures, _ = words.draw(" Hello \r\n\r\nWorld", seed=100)
    request = WordsRequest(["Hello", "World"], output_dir=tmp_path, num_inferences=WORD_STYLES, seed=100)
    assert [file.read_bytes() for file, _ in pictures] == [file.read_bytes() for file in write_words(request)]


def test_words_after_a_crop_come_with_their_labels(words, tmp_path):
    crop = np.full((64, 160, 3), (250, 220, 40), np.uint8)
    crop[14:50, np.arange(160) % 20 // 5 == 2] = 10
    Image.fromarray(crop).save(tmp_path / "crop.png")
    pictures, file = words.draw("Open\nand/or\nOpen", tmp_path / "crop.png", seed=1)
    with zipfile.ZipFile(file) as archive:
        labels = dict(line.split("\t") for line in archive.read("labels.tsv").decode().splitlines())
        assert list(labels.values()) == [text for _, text in pictures] == ["Open", "and/or", "Open"]
        for name in labels:
            red, _, blue = np.asarray(Image.open(io.BytesIO(archive.read(name)))).mean((0, 1))
            assert red > blue + 40


@pytest.mark.parametrize(
    ("lines", "cause"),
    [(" \n", "type something"), ("a\n" * (MAX_LINES + 1), "at most"), ("a🙂", "U\\+1F642")],
)
def test_bad_text_for_words_is_named(words, lines, cause):
    with pytest.raises(InputError, match=cause):
        words.draw(lines)


def test_the_shelf_keeps_only_the_newest_files_and_keeps_them_inside(tmp_path):
    shelf = Shelf(tmp_path / "shelf", kept=2)
    files = [shelf.put("../../same", ".txt", bytes([number])) for number in range(3)]
    assert [file.exists() for file in files] == [False, True, True]
    assert all(file.resolve().is_relative_to(tmp_path / "shelf") for file in files)
