"""`--infer_type edit` and `scangan.edit`."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms

import scangan
from aster_ocr.reader import shipped_aster
from inference.like.edit import EditRequest, write_edit
from plumbing.errors import InputError
from scangan.commands import infer
from tests.inference.like.tags import GROUND, INK, word

BOX = (60, 100, 170, 72)
INSIDE = np.s_[100:172, 60:230]


def scenery():
    coarse = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
    return cv2.resize(coarse, (320, 240), interpolation=cv2.INTER_CUBIC)


def photograph(slope=0.0):
    picture = scenery()
    picture[INSIDE] = word("HAKER", size=BOX[2:], slope=slope)
    return picture


def test_only_the_word_changes_and_it_keeps_its_slope_and_colour():
    before = photograph(slope=0.15)
    edited = scangan.edit(Image.fromarray(before), "TUNES", box=BOX, seed=0)
    after, mask = np.asarray(edited.image), np.asarray(edited.mask)
    assert shipped_aster().texts([after[INSIDE]]) == ["TUNES"]
    inks = (mask > 0) | np.pad((before[INSIDE] != GROUND).any(-1), ((100, 68), (60, 90)))
    assert not (after != before)[cv2.dilate(inks.astype(np.uint8), np.ones((13, 13))) == 0].any()
    assert np.polyfit(*edited.boxes.mean(1).T, 1)[0] == pytest.approx(0.15, abs=0.03)
    assert np.abs(np.median(after[mask > 240], 0) - INK).max() < 30


def test_a_large_word_needs_no_box_in_its_own_crop():
    before = word("HAKER", size=(900, 360), em=240)
    after = np.asarray(scangan.edit(Image.fromarray(before), "Tunes", seed=0).image)
    assert shipped_aster().texts([after]) == ["Tunes"]
    assert after.shape == before.shape and np.array_equal(after[:30], before[:30])


def test_the_command_writes_new_files_with_the_profile_and_transparency(tmp_path):
    before = np.dstack([photograph(), np.full((240, 320), 255, np.uint8)])
    before[:20, :, 3] = 9
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    original = tmp_path / "shop.png"
    Image.fromarray(before).save(original, icc_profile=profile)
    content = original.read_bytes()
    flags = ["--infer_type", "edit", "--picture", original, "--text", "A/B 24", "--output_dir", tmp_path]
    for _ in range(2):
        infer([*map(str, [*flags, "--seed", 1, "--box", *BOX])])
    assert original.read_bytes() == content
    first, second = (Image.open(tmp_path / name) for name in ("shop-A_B_24.png", "shop-A_B_24-2.png"))
    assert first.info["icc_profile"] == profile and np.array_equal(first, second)
    changed = (np.asarray(first) != before).any(-1)
    assert changed.sum() == changed[INSIDE].sum() > 0


@pytest.mark.parametrize(
    ("text", "box", "cause"),
    [
        ("New", (200, 100, 170, 72), "not inside the picture of 320 x 240"),
        ("New", (60, 100, 170, 0), "8 or more"),
        ("New", (1, 2, 3), "4 numbers"),
        ("", BOX, "empty"),
        ("Жук", BOX, "give fonts"),
        ("far too long for so short a place as this one", BOX, "too long"),
        ("New", (62, 101, 60, 14), "no word was found"),
        ("New", (0, 0, 300, 90), "no word was found"),
    ],
)
def test_bad_input_is_refused(text, box, cause):
    with pytest.raises(InputError, match=cause):
        scangan.edit(Image.fromarray(photograph()), text, box=box)


def test_a_picture_without_a_word_is_refused_and_nothing_is_written(tmp_path):
    Image.fromarray(scenery()).save(tmp_path / "view.png")
    with pytest.raises(InputError, match="no word was found: give a box"):
        write_edit(EditRequest(picture=tmp_path / "view.png", text="New", output_dir=tmp_path / "out"))
    assert not (tmp_path / "out").exists()
