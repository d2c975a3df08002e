"""Words from the shipped weights."""

import logging

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from aster_ocr.reader import shipped_aster
from config import ALPHABET, ASCII
from inference.words.artist import WordArtist
from inference.words.checks import ink_is_inside, ink_stands_out, reads_as
from inference.words.chosen import ChosenWords, WordsRequest
from inference.words.request import WordOptions
from inference.words.scenes import SceneArtist
from inference.words.straight import draw_unchecked, draw_words
from lettering.geometry import place
from lettering.glyphs import CAP_HEIGHT
from lettering.scene import SCENES
from lettering.signs import on_a_plate
from plumbing.errors import InputError
from plumbing.labels import read_labelled
from plumbing.pictures import LUMA, read_picture
from scangan.commands import infer

AWKWARD = ["I", "internationalisation", "A*B=C?", '"quoted"', "New York", "żółć", "€20", "../up", "CON"]
AWKWARD += ["hello", "HELLO", "Il1|O0", ".", "W" * 64]


@pytest.fixture(scope="module")
def artist():
    return SceneArtist()


def draw(artist, texts, seeds):
    return draw_words(artist, texts, seeds, [artist.styles.of_seed(seed) for seed in seeds])


def words(folder, *arguments):
    infer(["--infer_type", "chosen_words", "--output_dir", str(folder), *map(str, arguments)])
    return read_labelled(folder)


def test_awkward_words_each_get_a_file_and_their_exact_label(tmp_path):
    rows = words(tmp_path / "out", "--words_to_generate", *AWKWARD, "--num_inferences", 3, "--seed", 0)
    assert [text for _, text in rows] == 3 * AWKWARD
    assert len({path.name.lower() for path, _ in rows}) == len(rows)
    assert all(path.parent == tmp_path / "out" and len(read_picture(path, 9000)) == 64 for path, _ in rows)
    assert {"0_I_image.png", "2_latents.txt", "contact_sheet.jpg"} <= {
        path.name for path in (tmp_path / "out").iterdir()
    }


def test_a_picture_depends_only_on_its_text_and_seed(artist):
    texts, seeds = ["Market", "x", "A much longer line", "Market", "Basket"], [3, 3, 4, 5, 6]
    together, scenes = draw(artist, texts, seeds), artist.draw_scenes(texts, seeds)
    other = SceneArtist()
    for index in (3, 0):
        np.testing.assert_array_equal(
            draw(other, ["Market"], [seeds[index]])[0].picture, together[index].picture
        )
        np.testing.assert_array_equal(
            other.draw_scenes(["Market"], [seeds[index]])[0].picture, scenes[index].picture
        )
    assert not np.array_equal(together[0].picture, together[3].picture)


def test_the_words_of_one_inference_share_their_colours(artist):
    def grounds(text):
        return np.array(
            [np.median(word.picture[word.mask == 0], 0) for word in draw(artist, [text] * 8, range(8))]
        )

    first, second = grounds("Hello"), grounds("World")
    assert np.abs(first - second).mean() < 12 < 30 < np.abs(first - np.roll(second, 1, 0)).mean()


def test_first_attempts_are_read_and_typefaces_differ(artist):
    texts = ["Harbour", "quickly", "JAZZ", "Vowel", "2048"] * 8
    readings = shipped_aster().texts(draw_unchecked(artist, texts, range(40)))
    assert np.mean([reading == text for reading, text in zip(readings, texts, strict=True)]) >= 0.9
    inks = artist.setter.inks(
        ["Harbour"] * 20, [artist.styles.of_seed(seed) for seed in range(20)], [0] * 20, range(20)
    )
    assert len({ink.pixels.shape for ink in inks}) > 15


def test_the_pen_knows_its_whole_alphabet_in_hundreds_of_typefaces(artist):
    assert set(artist.generator.tables.places) == set(ALPHABET)
    assert artist.generator.tables.dependable.sum() >= 300


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.text(ALPHABET, min_size=1, max_size=64).filter(lambda text: text == text.strip()),
    st.integers(0, 10**6),
)
def test_any_text_stays_whole_in_its_scene(artist, text, seed):
    (word,) = artist.draw_scenes([text], [seed])
    assert word.mask.shape == word.picture.shape[:2] and word.boxes.shape == (len(text), 4, 2)
    assert (word.boxes >= 0).all() and (word.boxes <= word.mask.shape[::-1]).all()


def test_a_saved_style_draws_the_same_word_again(tmp_path):
    ((first, _),) = words(
        tmp_path / "a", "--words_to_generate", "Good", "day", "--sentence", "--num_inferences", 1, "--seed", 9
    )
    assert first.name == "0_sentence_image.png"
    ((again, _),) = words(
        tmp_path / "b",
        "--words_to_generate",
        "Good day",
        "--num_inferences",
        1,
        "--seed",
        9,
        "--style",
        tmp_path / "a/0_latents.txt",
    )
    assert first.read_bytes() == again.read_bytes()


def test_a_typeface_that_cannot_be_read_is_an_error_that_names_the_word(artist, monkeypatch):
    style = artist.styles.of_seed(0)
    strange = artist.generator.tables.of_vector(style.vector * 1.01)
    honest = artist.generator.networks.glyphs

    def scrambled(keys):
        wrong = strange.typeface.tobytes()
        return honest([(ASCII.index("#") if face == wrong else place, face) for place, face in keys])

    monkeypatch.setattr(artist.generator.networks, "glyphs", scrambled)
    with pytest.raises(InputError, match="'Hello' was not legible"):
        draw_words(artist, ["Hello"], [0], [strange])


@pytest.mark.parametrize(("name", "dark_ink"), [("Market", True), ("OPEN", False)])
def test_a_photograph_gives_its_polarity(artist, training_data, name, dark_ink):
    photograph = read_picture(training_data / "crops" / f"{name}.png")
    ink, ground = artist.generator.networks.ink_finder.colours([photograph]).reshape(2, 3) @ LUMA
    assert (ink < ground) == dark_ink
    (word,) = draw_words(artist, ["Other"], [0], [artist.styles.of_picture(photograph)])
    luma = word.picture @ LUMA
    assert (luma[word.mask > 128].mean() < luma[word.mask == 0].mean()) == dark_ink


def test_fonts_replace_the_pen(training_data):
    artist = WordArtist(WordOptions(fonts=training_data / "fonts"))
    (word,) = draw(artist, ["Market"], [1])
    assert shipped_aster().texts([word.picture]) == ["Market"]
    with pytest.raises(InputError, match=r"U\+4F60.*no font has it"):
        artist.require_drawable("你")


def test_blots_are_refused_whatever_the_text(artist, monkeypatch):
    honest = artist.generator.networks.glyphs
    monkeypatch.setattr(
        artist.generator.networks,
        "glyphs",
        lambda keys: [(0 * square + 255, box) for square, box in honest(keys)],
    )
    for text in ("Hello", "żółć", "Il1|O0"):
        with pytest.raises(InputError, match="was not legible"):
            draw(artist, [text], [0])


def test_pictures_that_the_reader_cannot_judge_are_counted(caplog):
    texts = ["Hello", "żółć", "long " * 39 + "lines", "12\xa0500 kg"]
    with caplog.at_level(logging.INFO, "scangan"):
        drawn = [
            word for word, _ in ChosenWords(WordsRequest(words_to_generate=texts, num_inferences=1, seed=0))
        ]
    assert [(word.text, word.judged) for word in drawn] == list(
        zip(texts, (True, False, False, True), strict=True)
    )
    assert "could not judge 2 of the 4 pictures" in caplog.text


def test_words_add_to_their_own_labels_but_never_to_a_datasets(tmp_path):
    arguments = ("--words_to_generate", "a", "--num_inferences", 1)
    words(tmp_path, *arguments)
    assert len(words(tmp_path, *arguments)) == 2
    (tmp_path / "labels.tsv").write_text("images/000000000.jpg\tmine\n")
    with pytest.raises(InputError, match="holds a dataset"):
        words(tmp_path, *arguments)
    assert (tmp_path / "labels.tsv").read_text() == "images/000000000.jpg\tmine\n"


def test_words_come_from_a_named_column(tmp_path):
    (tmp_path / "list.csv").write_bytes("id,sign\n1,café\n".encode("cp1252"))
    flags = ("--words_file", tmp_path / "list.csv", "--column", "sign", "--encoding", "cp1252")
    assert [text for _, text in words(tmp_path / "out", *flags, "--num_inferences", 1)] == ["café"]


def test_a_style_picture_may_be_white_on_transparent_but_not_blank(tmp_path):
    picture = Image.new("RGBA", (200, 64))
    picture.save(tmp_path / "blank.png")
    with pytest.raises(InputError, match="is blank"):
        WordArtist(WordOptions(style_image=tmp_path / "blank.png"))
    ImageDraw.Draw(picture).text((10, 5), "Market", "white", ImageFont.load_default(48))
    picture.save(tmp_path / "logo.png")
    (word,) = draw(WordArtist(WordOptions(style_image=tmp_path / "logo.png")), ["Other"], [0])
    luma = word.picture @ LUMA
    assert luma[word.mask > 200].mean() > luma[word.mask == 0].mean() + 120


@pytest.mark.parametrize("spacing", [-0.04, 0.25])
def test_spaces_are_wider_than_any_gap_in_a_word(artist, spacing):
    tables = artist.generator.tables
    styles = [tables.of_face(face, tables.appearances[0]) for face in range(0, len(tables.typefaces), 12)]
    for ink in artist.setter.inks(
        ["McDonald a b"] * len(styles), styles, [spacing] * len(styles), [0] * len(styles)
    ):
        letters = np.delete(ink.boxes, [8, 10], 0)
        gaps = (letters[1:, 0, 0] - letters[:-1, 1, 0]) / CAP_HEIGHT
        assert gaps[:7].max() < min(0.36, max(np.median(gaps[:7]), 0) + 0.18)
        assert gaps[7:].min() > max(0.42, gaps[:7].max() + 0.22)


def test_checks_refuse_cut_and_invisible_ink(artist):
    (ink,) = artist.setter.inks(["Hello"], [artist.styles.of_seed(0)], [0], [0])
    mask = place(ink, np.random.default_rng(0)).word
    assert ink_is_inside(mask) and not ink_is_inside(mask[:40]) and not ink_is_inside(0 * mask)
    picture = mask[..., None].repeat(3, 2)
    assert ink_stands_out(picture // 8, mask) and not ink_stands_out(picture // 40, mask)
    assert not ink_stands_out(np.random.default_rng(0).integers(200, size=picture.shape) + picture // 8, mask)
    (accented,) = artist.setter.inks(["niño"], [artist.styles.of_seed(0)], [0], [0])
    mask = place(accented, np.random.default_rng(0)).word
    bare = mask[..., None].repeat(3, 2)
    bare[:22, mask.shape[1] // 2 :] = 0
    assert ink_stands_out(mask[..., None].repeat(3, 2), mask) and not ink_stands_out(bare, mask)
    assert reads_as("he1|O", "Hello") and not reads_as("Hallo", "Hello")


def test_the_gaps_between_words_hold_no_strokes(artist):
    for word in draw(artist, ["far     apart"] * 20, range(20)):
        luma = cv2.blur(word.picture @ LUMA, (3, 3))
        gaps = cv2.dilate(word.mask, np.ones((9, 9), np.uint8)) == 0
        ink, ground = np.median(luma[word.mask > 200]), np.median(luma[gaps])
        assert np.quantile((luma[gaps] - ground) / (ink - ground), 0.995) < 0.35


def test_a_plate_leaves_the_letters_alone(artist):
    rng, (ink,) = (
        np.random.default_rng(0),
        artist.setter.inks(["Harbour"], [artist.styles.of_seed(0)], [0], [0]),
    )
    changes = []
    for _ in range(40):
        placed = place(ink, rng, SCENES["street"].calmer(2))
        picture = placed.word[..., None].repeat(3, 2)
        changes.append(
            np.abs(on_a_plate(picture, placed.boxes, np.array([200, 60, 0]), rng) - picture.astype(int)).max(
                -1
            )
        )
        assert changes[-1][placed.word > 127].mean() < 4  # its edge is soft
    assert np.mean([change.max() > 30 for change in changes]) > 0.3
