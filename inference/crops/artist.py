"""`--like`: a dataset's texts, written into the user's own crops."""

import threading
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from dataset_utils.files.labels import read_labelled
from dataset_utils.files.pictures import find_pictures
from dataset_utils.lettering.geometry import TALLEST
from dataset_utils.user_input import InputError
from inference.crops.crop import Crop
from inference.crops.domain import Domain, learn
from inference.crops.proofing import Written, spoilt
from inference.crops.scribe import Scribe
from inference.crops.setting import Setting
from inference.crops.writing import Touch, write
from inference.words.artist import word_rng
from inference.words.checks import ink_is_inside
from inference.words.options import SceneOptions
from inference.words.scenes import LOWEST
from inference.words.typesetting import is_drawable
from inference.words.word import Word

LEAST_CROPS, MOST_CROPS = 50, 500
HONOURED = ("like", "seed", "model", "fonts", "faces", "language", "height")
TRIES = 24
READ_TRIES = 4  # after these, a text is set by the pen alone and not read back
WIDEST = 16_000  # pixels
FACE_SPREAD = 0.012
COPIED = 0.6  # the share of pictures that take letters from the crops
# Erasing loses a crop's wear, and few worn letters are copied. So the rougher its ink, the more often new
# ink is worn: from never to mostly over this range of grain.
WORN_GRAIN, MOST_WORN = (0.04, 0.07), 0.8


def _crop_files(folder: Path) -> list[tuple[Path, str | None]]:
    """Evenly spread pictures, each with its label if it has one."""
    paths = find_pictures(folder)
    has_labels = any((folder / name).is_file() for name in ("labels.tsv", "gt.txt"))
    labels = dict(read_labelled(folder)) if has_labels else {}
    if len(paths) < LEAST_CROPS:
        raise InputError(f"--like needs {LEAST_CROPS} or more crops, and {folder} holds {len(paths)}")
    chosen = np.linspace(0, len(paths) - 1, min(len(paths), MOST_CROPS)).astype(int)
    return [(paths[index], labels.get(paths[index])) for index in chosen]


def _require_honoured(options: SceneOptions) -> None:
    for field in fields(SceneOptions):
        given = getattr(options, field.name)
        is_usual = given is None if field.default is None else given in (field.default, [], {})
        if not is_usual and field.name not in HONOURED:
            raise InputError(
                f"--{field.name} does not apply with --like, which takes its look from the crops"
            )
    if options.height is not None and not LOWEST <= options.height <= TALLEST:
        raise InputError(f"--height must be from {LOWEST} to {TALLEST}, not {options.height}")


class LikeArtist:
    """Making one only checks the input. It learns at its first text, and a pickled copy need not again."""

    def __init__(self, options: SceneOptions) -> None:
        assert options.like is not None
        _require_honoured(options)
        self._files, self._options = _crop_files(options.like), options
        self._scribe = Scribe.chosen(options)
        self._domain: Domain | None = None
        self._learning = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_domain": self.domain, "_learning": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _learning=threading.Lock())

    @property
    def domain(self) -> Domain:
        with self._learning:
            self._domain = self._domain or learn(self._scribe.kit, self._files)
        return self._domain

    def settings(self) -> dict[str, float | str | None]:
        """What decides the pictures, besides the texts, the seed, and the files that options name."""
        options = self._options
        return {
            "height": options.height,
            "faces": ", ".join(options.faces) or None,
            "language": options.language,
        }

    def require_drawable(self, text: str) -> None:
        self._scribe.require_drawable(text)

    def can_draw(self, text: str) -> bool:
        return is_drawable(self.require_drawable, text)

    def random_text(self, rng: np.random.Generator) -> str:
        if self.domain.shapes is None:
            raise InputError("too few of the crops of --like can be read: give their labels, or --words_file")
        return self.domain.shapes.random_text(rng)

    def _crop_for(self, text: str, rng: np.random.Generator) -> int:
        """Mostly one whose old text was about as long, and parted by an emblem only if this one can be."""
        crops = self.domain.crops
        faults = np.abs(np.log((self.domain.counts + 1) / (len(text) + 1))) / 0.14
        faults += np.array([len(crop.slots) > 1 for crop in crops]) * (
            -0.5 if " " in text else 1 if len(text) > 3 else 9
        )
        return int(np.argmax(rng.gumbel(size=len(crops)) - faults))

    def _settings(
        self, texts: Sequence[str], chosen: Sequence[int], rngs: Sequence[np.random.Generator], copied: float
    ) -> list[Setting]:
        copies = [
            self.domain.specimens.for_text(text, index, rng) if rng.random() < copied else {}
            for text, index, rng in zip(texts, chosen, rngs, strict=True)
        ]
        crops = [self.domain.crops[index] for index in chosen]
        return self._scribe.set_lines(texts, crops, rngs, FACE_SPREAD, copies)

    def _written(self, crop: Crop, text: str, setting: Setting, rng: np.random.Generator) -> Written | None:
        """None where the ink is not seen."""
        needed = crop.stretch_for(setting.length * np.exp(rng.normal(0, 0.05)))
        if needed * crop.line.width > WIDEST:
            return None
        margins = np.rint(rng.normal(0, 0.035, 4).clip(-0.08, 0.08) * crop.line.size).astype(int)
        tilt = rng.normal(0, 0.05) / max(setting.length, 2)
        crop = crop.reshaped(needed, margins.tolist(), tilt)
        word = write(crop, text, setting, _touch(crop, rng), rng)
        if height := self._options.height:
            rows, columns = word.mask.shape
            method = cv2.INTER_AREA if rows > height else cv2.INTER_CUBIC
            size = max(round(columns * height / rows), 1), height
            word = word.seen_as(cv2.resize(word.picture, size, interpolation=method))
        is_seen = ink_is_inside(word.mask) and word.is_visible()
        return Written(word, crop, setting.copied_characters) if is_seen else None

    def draw_scenes(self, texts: Sequence[str], seeds: Sequence[int]) -> list[Word]:
        done: dict[int, Word] = {}
        for attempt in range(TRIES):
            pending = [index for index in range(len(texts)) if index not in done]
            own = [texts[index] for index in pending]
            rngs = [word_rng(texts[index], seeds[index], attempt) for index in pending]
            chosen = list(map(self._crop_for, own, rngs))
            crops = [self.domain.crops[index] for index in chosen]
            settings = self._settings(own, chosen, rngs, COPIED * (attempt < READ_TRIES))
            written = zip(pending, map(self._written, crops, own, settings, rngs), strict=True)
            visible = {index: one for index, one in written if one}
            refused = spoilt(visible) if attempt < READ_TRIES else set()
            done |= {index: one.word for index, one in visible.items() if index not in refused}
            if len(done) == len(texts):
                return [done[index] for index in range(len(texts))]
        lost = next(text for index, text in enumerate(texts) if index not in done)
        advice = ": try a greater --height" if self._options.height else ""
        raise InputError(f"{lost!r} does not stand out in the crops of --like{advice}")


def _touch(crop: Crop, rng: np.random.Generator) -> Touch:
    return Touch(
        size=rng.normal(1, 0.04),
        length=1 - abs(rng.normal(0, 0.03)),
        slide=rng.beta(2, 2),
        drop=rng.normal(0, 0.03),
        strength=rng.uniform(0.8, 1.1),
        blur=np.exp(rng.normal(0, 0.25)),
        rim=rng.uniform(0.5, 1.1),
        worn=rng.random() < float(np.interp(crop.look.grain, WORN_GRAIN, (0, MOST_WORN))),
    )
