"""`infer.py --infer_type edit`: another word in the place of one in a photograph."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from inference.like.domain import Domain
from inference.like.request import EditOptions, EditRequest
from inference.like.study import Study
from inference.like.survey import Survey
from inference.like.typefaces import Typefaces
from inference.like.writing import Touch, length_of, write
from inference.words.artist import word_rng
from inference.words.checks import reads_as
from inference.words.typesetting import with_plain_spaces
from inference.words.word import DrawnWord
from models.readers import Reading, open_reader
from plumbing.crops import no_higher
from plumbing.errors import OPTION, InputError, seed_or_fresh
from plumbing.invisible import as_label
from plumbing.output_folder import OutputFolder
from plumbing.pictures import MAX_PIXELS, encoded, read_rgba
from plumbing.progress import say

LEAST_SIDE = 8
MOST_HEIGHT, MOST_ASPECT = 256, 40  # a higher box is worked on at this height
LONGEST = 4.4  # times the old word, since a longer one would be too small
MANNERS = (
    (0.15, 1.0),
    (1.0, 0.7),
    (2.0, 0.4),
    (3.0, 0.0),
)  # the variety of typefaces, and the share of the look
SURE = 0.78  # the reader's confidence, above which no plainer manner is tried


def read_photograph(path: Path) -> Image.Image:
    """At its own size."""
    if path.suffix.lower() == ".svg":
        raise InputError(
            f"{path} is a drawing: change its text in the file, or give {OPTION.picture} a photograph"
        )
    return read_rgba(path, MAX_PIXELS, keep_profile=True)


def pixels_of(photograph: Image.Image) -> np.ndarray:
    """RGB bytes, or RGBA where any of it is transparent."""
    pixels = np.array(photograph.convert("RGBA"))
    return pixels if pixels[..., 3].min() < 255 else np.ascontiguousarray(pixels[..., :3])


def _window(box: Sequence[int] | None, rows: int, columns: int) -> tuple[slice, slice]:
    x, y, width, height = (0, 0, columns, rows) if box is None else box
    if min(x, y) < 0 or x + width > columns or y + height > rows:
        raise InputError(
            f"{OPTION.box} {x} {y} {width} {height} is not inside the picture of {columns} x {rows} pixels"
        )
    if min(width, height) < LEAST_SIDE or width > MOST_ASPECT * height:
        raise InputError(
            f"{'the picture' if box is None else OPTION.box} is {width} x {height} pixels: it must be "
            f"{LEAST_SIDE} or more each way, and at most {MOST_ASPECT} times as wide as high"
        )
    return slice(y, y + height), slice(x, x + width)


def _spells(reading: Reading, text: str) -> bool:
    """Compare letters and digits only: readers take frames and dirt for punctuation."""
    return reads_as(*("".join(filter(str.isalnum, one)) for one in (reading.text, text)))


class _Edit:
    def __init__(self, text: str, options: EditOptions) -> None:
        self._text, self._seed, self._boxed = text, seed_or_fresh(options.seed), options.box is not None
        self._typefaces = Typefaces.chosen(options)
        self._typefaces.setter.require_drawable(text)
        self._reader = open_reader(options.reader)

    def _tries(self, picture: np.ndarray) -> Iterator[tuple[DrawnWord, Survey]]:
        """Write the word ever more plainly, and at last with every mark on its line erased."""
        for thorough in (False, True):
            study = Study([("", picture, None)], thorough)
            study.read(self._reader, None)
            # Some line is found in many pictures. In a box that is enough, since it may be in any script.
            if not study.usable or not (self._boxed or study.usable[0].reading):
                raise InputError(
                    f"no word was found: give a {OPTION.box} round one that runs across the picture"
                )
            domain = Domain(study, self._typefaces, None)
            for attempt, (variety, blur) in enumerate(MANNERS):
                rng, [host] = word_rng(self._text, self._seed, attempt), domain.hosts
                sorts = domain.sorts(
                    self._text,
                    0,
                    rng,
                    variety,
                    copies=not attempt and set(self._text) <= {" ", *domain.specimens.by_text},
                )
                if length_of(host, sorts) > LONGEST * host.length:
                    raise InputError(f"{self._text!r} is too long for the place of the old word")
                host = replace(host, look=host.look.plainer(blur))
                yield write(host, self._text, sorts, Touch(), rng), study.usable[0].found

    def of(self, picture: np.ndarray) -> DrawnWord:
        """Choose the first try that surely reads as the new text, or else the surest."""
        text, passed = with_plain_spaces(self._text), list[tuple[float, DrawnWord]]()
        for word, found in self._tries(picture):
            if not self._reader.can_read(text):
                return word
            line = replace(
                found,
                picture=word.picture,
                planes=np.maximum(found.planes, word.mask[..., None] / np.float32(255)),
            )
            views = [word.picture, line.close_up()]
            # Small print may spoil the whole box's reading, so the line alone is read too.
            if any(_spells(reading, text) for reading in self._reader.read(views)):
                chances = [one.confidence for one in self._reader.align(views, [text] * 2)]
                if (sureness := math.sqrt(max(chances) * max(chances[0], SURE**2 * max(chances)))) > SURE:
                    return word
                passed.append((sureness * SURE ** len(passed), word))
        if not passed:
            raise InputError(
                f"the word cannot be replaced legibly: give a {OPTION.box} that fits closely round it"
            )
        return max(passed, key=lambda one: one[0])[1]


def edit(options: EditRequest) -> tuple[DrawnWord, dict]:
    """Replace the word.

    Also returns the photograph's `info`, without whose profile its colours would change.
    """
    photograph = read_photograph(options.picture)
    picture = pixels_of(photograph)
    window = _window(options.box, *picture.shape[:2])
    job, own = _Edit(as_label(options.text), options), picture[window]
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
    boxes = word.boxes + np.array([window[1].start, window[0].start], np.float32)
    return DrawnWord(word.text, result, mask, boxes), photograph.info


def write_edit(request: EditRequest) -> Path:
    """Write the edit as a new PNG, since JPEG would change every pixel."""
    word, info = edit(replace(request, seed=(seed := seed_or_fresh(request.seed))))
    with OutputFolder(request.output_dir) as folder:
        name = folder.claim(f"{request.picture.stem}-{word.text}", ".png")
        folder.write(name, encoded(word.picture, "PNG", **info))
    say(f"Seed: {seed}\nWrote {folder.path / name}")
    return folder.path / name
