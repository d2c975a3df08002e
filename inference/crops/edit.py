"""`infer.py --infer_type edit`: another word in the place of one in a photograph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from dataset_utils.files.output_folder import OutputFolder
from dataset_utils.files.pictures import MAX_PIXELS, encoded, read_rgba
from dataset_utils.user_input import NOTICES, InputError, seed_or_fresh
from inference.crops.crop import Crop
from inference.crops.domain import no_higher
from inference.crops.erasing import erase
from inference.crops.scribe import Scribe
from inference.crops.survey import Survey, close_up, survey
from inference.crops.traces import band_of, misread, spells
from inference.crops.typefaces import bank_of
from inference.crops.writing import Touch, write
from inference.words.artist import word_rng
from inference.words.checks import ink_stands_out
from inference.words.kit import shipped_reader
from inference.words.typesetting import with_plain_spaces
from inference.words.word import Word

LEAST_SIDE = 8
MOST_HEIGHT, MOST_ASPECT = 256, 40  # a higher box is worked on at this height
NARROWEST = 0.65  # letters that would be squeezed further get smaller instead
LEAST_SIZE = 0.35
CLEAR_INK = 0.5  # the ink finder's mean belief in the letters
MOST_DOUBT = 0.6  # ASTER's cross-entropy for each character of the old word
LEAST_FILLING = 0.1  # the word's share of the height
# From the most faithful to the plainest: the spread of typefaces, and the share of blur and of the rim.
MANNERS = ((0.002, 1.0, 1.0), (0.01, 0.85, 1.0), (0.02, 0.7, 0.6), (0.04, 0.5, 0.0))
SURE_LOSS = 0.25  # ASTER's cross-entropy, below which no plainer manner is tried


@dataclass(frozen=True, kw_only=True)
class EditOptions:
    """The fields are named after the flags."""

    text: str | None = None
    box: Sequence[int] | None = None  # x, y, width and height
    seed: int | None = None
    model: Path | None = None
    fonts: Path | None = None
    faces: Sequence[str] = ()
    language: str | None = None


@dataclass(frozen=True, kw_only=True)
class EditRequest(EditOptions):
    picture: Path | None = None
    output_dir: Path = Path("output/edits")


def read_photograph(path: Path) -> Image.Image:
    """At its own size."""
    if path.suffix.lower() == ".svg":
        raise InputError(f"{path} is a drawing: change its text in the file, or give --picture a photograph")
    return read_rgba(path, MAX_PIXELS)


def pixels_of(photograph: Image.Image) -> np.ndarray:
    """RGB bytes, or RGBA where any of it is transparent."""
    pixels = np.array(photograph.convert("RGBA"))
    return pixels if pixels[..., 3].min() < 255 else np.ascontiguousarray(pixels[..., :3])


def _window(box: Sequence[int] | None, rows: int, columns: int) -> tuple[slice, slice]:
    if box is not None and len(box) != 4:
        raise InputError("--box takes four numbers: X Y W H")
    x, y, width, height = (0, 0, columns, rows) if box is None else box
    if min(x, y) < 0 or x + width > columns or y + height > rows:
        raise InputError(
            f"--box {x} {y} {width} {height} is not inside the picture of {columns} x {rows} pixels"
        )
    if min(width, height) < LEAST_SIDE or width > MOST_ASPECT * height:
        raise InputError(
            f"{'the picture' if box is None else '--box'} is {width} x {height} pixels: it must be "
            f"{LEAST_SIDE} or more each way, and at most {MOST_ASPECT} times as wide as high"
        )
    return slice(y, y + height), slice(x, x + width)


def _shows_a_word(found: Survey, boxed: bool) -> bool:
    """Some line is found in any picture. In a box, clear ink is enough, since it may be in any script."""
    if boxed and found.cover[found.ink >= min(found.ink.max(), 0.45)].mean() > CLEAR_INK:
        return True
    reader, view = shipped_reader(), close_up(found.picture, found.line, found.ink)
    (reading,) = reader.read([view])
    if not reading or not reader.can_read(reading) or found.line.size < LEAST_FILLING * len(found.picture):
        return False
    return bool(reader.losses([view], [reading])[0] < MOST_DOUBT * len(reading))


class _Edit:
    def __init__(self, text: str, options: EditOptions) -> None:
        self._text, self._seed = text, seed_or_fresh(options.seed)
        self._scribe = Scribe.chosen(options)
        self._scribe.require_drawable(text)
        self._boxed = options.box is not None

    def _tries(self, crop: Crop) -> Iterator[Word]:
        for attempt, (spread, blur, rim) in enumerate(MANNERS):
            rng = word_rng(self._text, self._seed, attempt)
            (setting,) = self._scribe.set_lines([self._text], [crop], [rng], spread)
            size = min(crop.length / setting.length / NARROWEST, 1.0)
            if size < LEAST_SIZE:
                raise InputError(f"{self._text!r} is too long for the place of the old word")
            yield write(crop, self._text, setting, Touch(size=size, blur=blur, rim=rim), rng)

    def _checked(self, crop: Crop, line_is_sure: bool) -> Iterator[tuple[float, Word]]:
        """The tries that read as the new text, each with how doubtful that is.

        Small print may spoil the whole box's reading. But the line alone is no proof where it may be the
        wrong one, with the old word still beside it.
        """
        reader, text = shipped_reader(), with_plain_spaces(self._text)
        if not reader.can_read(text):
            if not misread(self._scribe.kit, [crop])[0]:
                yield from ((0.0, word) for word in self._tries(crop) if word.is_visible())
            return
        for word in self._tries(crop):
            views = [word.picture, band_of(crop, word.picture)] if line_is_sure else [word.picture]
            losses = reader.losses(views, [text] * len(views))
            if ink_stands_out(word.picture, word.mask) and any(
                spells(reading, text) for reading in reader.read(views)
            ):
                yield float(losses[0] + losses.min()) / 2, word

    def of(self, picture: np.ndarray) -> Word:
        (found,) = survey(self._scribe.kit, [picture], [None])
        if found is None or not _shows_a_word(found, self._boxed):
            raise InputError("no word was found: give a --box that fits closely round one")
        if found.is_vertical:
            raise InputError("the word must run across the picture: turn it, or give a closer --box")
        line_is_sure = sum(one.sure and one.character.isalnum() for one in found.letters) >= 3
        passed: list[tuple[float, Word]] = []
        for thorough in (False, True):
            if erased := erase(found, thorough):
                for doubt, word in self._checked(
                    Crop.of(found, erased, bank_of(self._scribe.kit)), line_is_sure
                ):
                    if doubt < SURE_LOSS:
                        return word
                    passed.append((doubt + SURE_LOSS * len(passed), word))
        if not passed:
            raise InputError("the word cannot be replaced legibly: give a --box that fits closely round it")
        return min(passed, key=lambda one: one[0])[1]


def edit(picture: np.ndarray, options: EditOptions) -> Word:
    """`picture`, of RGB or RGBA bytes, with the new text. The mask and boxes are those of its ink."""
    if options.text is None:
        raise InputError("an edit needs --text")
    window = _window(options.box, *picture.shape[:2])
    job, own = _Edit(options.text, options), picture[window]
    opacity = own[..., 3:] if own.shape[2] == 4 else None
    if opacity is not None and opacity.min() < 255:
        raise InputError("the picture is transparent where the word is: flatten it first")
    before = no_higher(np.ascontiguousarray(own[..., :3]), MOST_HEIGHT)
    word = job.of(before)
    size = own.shape[1::-1]
    changed = cv2.resize((word.picture != before).any(-1).astype(np.float32), size)[..., None]
    word = word.seen_as(cv2.resize(word.picture, size, interpolation=cv2.INTER_CUBIC))
    result, mask = picture.copy(), np.zeros(picture.shape[:2], np.uint8)
    result[window][..., :3] = np.rint(own[..., :3] * (1 - changed) + word.picture * changed)
    mask[window] = word.mask
    return Word(
        word.text, result, mask, word.boxes + np.array([window[1].start, window[0].start], np.float32)
    )


def write_edit(request: EditRequest) -> None:
    """As a new PNG, since JPEG would change every pixel."""
    if request.picture is None:
        raise InputError("an edit needs --picture")
    photograph, seed = read_photograph(request.picture), seed_or_fresh(request.seed)
    word = edit(pixels_of(photograph), replace(request, seed=seed))
    profile = photograph.info.get("icc_profile") or b""
    # Without its profile, a phone's picture would change colour. A grey or CMYK one no longer applies.
    kept: dict[str, Any] = {"icc_profile": profile} if profile[16:19] == b"RGB" else {}
    with OutputFolder(request.output_dir) as folder:
        name = folder.claim(f"{request.picture.stem}-{word.text}", ".png")
        folder.write(name, encoded(word.picture, "PNG", **kept))
    NOTICES.info(f"Seed: {seed}")
    NOTICES.info(f"Wrote {folder.path / name}")
