"""`--like`: a dataset's texts, written into the user's own crops."""

import json
import threading
from collections import Counter
from collections.abc import Sequence
from typing import Any, ClassVar

import cv2
import numpy as np

from dataset_utils.sources.patterns import Patterns
from inference.datasets.request import DatasetOptions
from inference.like.domain import Domain
from inference.like.sheet import study_sheet
from inference.like.study import LEAST_USABLE, Study, spread
from inference.like.typefaces import Typefaces
from inference.resuming import settings_of
from inference.words.artist import word_rng
from inference.words.typesetting import is_drawable
from inference.words.word import DrawnWord
from lettering.scripts import is_cuttable
from models.readers import open_reader
from plumbing.crops import find_crops, read_crops
from plumbing.errors import NOTICES, OPTION, InputError, counted

LEAST_CROPS = 50
IGNORED = ("truncation_psi", "style", "style_image", "colors", "scene", "set")
DECIDING = (
    "like",
    "reader",
    "pattern",
    "model",
    "fonts",
    "faces",
    "language",
)  # the options that a study depends on


class LikeArtist:
    """Making one only checks the input. It learns at its first text, and a pickled copy need not again."""

    _last: ClassVar[dict[str, tuple[Study, Domain | None]]] = {}  # a preview and its dataset share a study
    _learning = threading.Lock()

    def __init__(self, options: DatasetOptions) -> None:
        assert options.like is not None
        for name in IGNORED:
            if np.any(getattr(options, name) != getattr(DatasetOptions, name)):
                raise InputError(
                    f"{OPTION[name]} does not apply with {OPTION.like}, which takes its look from the crops"
                )
        if len(crops := find_crops(options.like)) < LEAST_CROPS:
            raise InputError(
                f"{OPTION.like} needs {LEAST_CROPS} or more crops, and {options.like} holds {len(crops)}"
            )
        self._crops, self._options, self._typefaces = spread(crops), options, Typefaces.chosen(options)
        self._domain: Domain | None = None
        labels = [one.label for one in self._crops if one.label]
        self._labelled = {one for label in labels if is_cuttable(label) for one in label}
        joined = [label for label in labels if not is_cuttable(label) and not self.can_draw(label)]
        if 2 * len(joined) > len(labels) and not (options.words_file or options.pattern):
            self.require_drawable(joined[0])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_domain": self.domain, "_crops": []}

    def _studied(self) -> tuple[Study, Domain | None]:
        settings = settings_of(self._options)
        with self._learning:
            if (key := json.dumps([settings[name] for name in DECIDING])) not in self._last:
                self._last.clear()
                self._last[key] = self._study()
            return self._last[key]

    def _study(self) -> tuple[Study, Domain | None]:
        crops, reader = self._crops, open_reader(self._options.reader)
        patterns = Patterns(self._options.pattern) if self._options.pattern else None
        NOTICES.info(f"Learning from {len(crops):,} crops")
        study = Study([(one.name, own, one.label) for one, own in zip(crops, read_crops(crops), strict=True)])
        study.read(reader, patterns, twice=True)
        return study, Domain(study, self._typefaces, patterns) if len(study.usable) >= LEAST_USABLE else None

    def _announce(self, study: Study, domain: Domain) -> None:
        NOTICES.info(
            f"Cut {sum(len(one.trusted) for one in study.crops):,} letters. {_left_out(study)}".strip()
        )
        if lost := sorted(one for one in self._labelled if not one.isspace() and not domain.can_draw(one)):
            NOTICES.info(
                f"No text will have {''.join(lost[:40])!r} of the labels: "
                f"give {OPTION.fonts} that can draw them"
            )

    @property
    def domain(self) -> Domain:
        if self._domain is None:
            study, self._domain = self._studied()
            if self._domain is None:
                raise InputError(
                    f"fewer than {LEAST_USABLE} of the crops of {OPTION.like} can be used. "
                    f"{_left_out(study)} "
                    "Give crops of the text alone, or the photographs with their boxes."
                )
            self._announce(study, self._domain)
        return self._domain

    def sheet(self) -> str:
        return study_sheet(self._studied()[0])

    def settings(self) -> dict[str, float | str | None]:
        """Tell what decides the pictures, besides the texts, the seed, and the files that options name."""
        options = self._options
        return {
            "height": options.height,
            "faces": ", ".join(options.faces) or None,
            "language": options.language,
        }

    def require_drawable(self, text: str) -> None:
        """Refuse what no typeface has, without a study unless the labels show that the crops may have it."""
        if not self._typefaces.can_draw(text):
            lacking = {one for one in text if not one.isspace() and not self._typefaces.can_draw(one)}
            if not (lacking and (self._domain or lacking <= self._labelled) and self.domain.can_draw(text)):
                self._typefaces.setter.require_drawable(text)

    def can_draw(self, text: str) -> bool:
        return is_drawable(self.require_drawable, text)

    def random_text(self, rng: np.random.Generator) -> str:
        if not self.domain.shapes:
            raise InputError(
                f"too few of the crops of {OPTION.like} can be read: give their labels, a {OPTION.reader} "
                f"that knows their script, a {OPTION.pattern}, or {OPTION.words_file}"
            )
        return self.domain.shapes.random_text(rng)

    def _drawn(self, text: str, seed: int) -> DrawnWord:
        word = self.domain.draw(text, word_rng(text, seed, 0), height := self._options.height, broad=True)
        if not height:
            return word
        rows, columns = word.mask.shape
        method = cv2.INTER_AREA if rows > height else cv2.INTER_CUBIC
        return word.seen_as(
            cv2.resize(word.picture, (max(round(columns * height / rows), 1), height), interpolation=method)
        )

    def draw_scenes(self, texts: Sequence[str], seeds: Sequence[int]) -> list[DrawnWord]:
        return list(map(self._drawn, texts, seeds, strict=True))


def _left_out(study: Study) -> str:
    faults = Counter([fault for _, fault in study.refused] + [one.fault for one in study.crops if one.fault])
    reasons = "; ".join(f"in {count:,}, {fault}" for fault, count in faults.most_common())
    return f"Left out {counted(faults.total(), 'crop')}: {reasons}." * bool(faults)
