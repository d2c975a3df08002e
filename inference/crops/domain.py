"""What `--like` learns from a folder of crops."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import repeat
from pathlib import Path

import cv2
import numpy as np

from dataset_utils.files.pictures import read_picture
from dataset_utils.user_input import NOTICES, InputError
from inference.crops.crop import Crop
from inference.crops.erasing import erase
from inference.crops.hand import spelt
from inference.crops.letters import Letter
from inference.crops.specimens import Specimens
from inference.crops.survey import Survey, survey
from inference.crops.texts import TextShapes, tidied
from inference.crops.traces import fault_of, misread
from inference.crops.typefaces import GlyphBank, bank_of
from inference.words.kit import WordKit

MOST_HEIGHT, MOST_WIDTH = 96, 1600
BATCH = 32
LEAST_USABLE = 10
LEAST_READ = 0.35  # of the crops: ASTER sees Latin letters in a few of any script
USUAL_ADVANCE = 0.7  # in heights
PRIOR_LETTERS = 3  # the whole folder's say in a crop's typeface, as so many of its own letters


@dataclass(frozen=True, eq=False)
class Domain:
    crops: list[Crop]
    counts: np.ndarray  # of the characters that each crop held
    specimens: Specimens
    shapes: TextShapes | None  # None where too little could be read


def no_higher(picture: np.ndarray, height: int) -> np.ndarray:
    if len(picture) <= height:
        return picture
    width = max(round(picture.shape[1] * height / len(picture)), 1)
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)


def _is_sure(letters: Sequence[Letter]) -> bool:
    """Whether the reading is good enough to lend its shape."""
    sure = [one.sure for one in letters if one.character.isalnum()]
    return sum(sure) >= 0.8 * max(len(sure), 1)


def _as_shown(label: str, seen: str) -> str:
    """Labels are often in capitals whatever the picture shows."""
    if label.isascii() and label.isupper():
        cased = list(label)
        for start, theirs, size in SequenceMatcher(None, label, seen.upper()).get_matching_blocks():
            cased[start : start + size] = seen[theirs : theirs + size]
        if sum(map(str.islower, cased)) > 1:
            return "".join(cased)
    return label


def _with_prior(crops: list[Crop]) -> list[Crop]:
    """A few letters say little about the rest of their typeface, and unread ones nothing."""
    hands = [crop.hand for crop in crops if crop.hand.letters]
    if not hands:
        return crops
    usual = np.quantile([hand.costs - hand.costs.min() for hand in hands], 0.3, axis=0)
    shares = [PRIOR_LETTERS / (PRIOR_LETTERS + crop.hand.letters) for crop in crops]
    return [
        replace(crop, hand=replace(crop.hand, costs=(1 - share) * crop.hand.costs + share * usual))
        for crop, share in zip(crops, shares, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class _Studied:
    """One picture: a crop, or why it gives none."""

    label: str | None
    letters: Sequence[Letter] = ()
    crop: Crop | None = None
    fault: str | None = "no line was found"

    @property
    def is_read(self) -> bool:
        return self.sure_share >= 0.5

    @property
    def sure_share(self) -> float:
        return sum(one.sure for one in self.letters) / max(len(self.letters), 1)


def _study(found: Survey | None, label: str | None, bank: GlyphBank) -> _Studied:
    if not found or not (erased := erase(found)):
        return _Studied(label)
    fault = fault_of(found, erased)
    return _Studied(label, erased.letters, None if fault else Crop.of(found, erased, bank), fault)


def _studies(kit: WordKit, labelled: Sequence[tuple[Path, str | None]]) -> Iterator[_Studied]:
    for start in range(0, len(labelled), BATCH):
        paths, labels = zip(*labelled[start : start + BATCH], strict=True)
        pictures = [no_higher(read_picture(path, MOST_WIDTH), MOST_HEIGHT) for path in paths]
        studies = list(map(_study, survey(kit, pictures, labels), labels, repeat(bank_of(kit))))
        spoilt = iter(misread(kit, [one.crop for one in studies if one.crop]))
        for one in studies:
            yield replace(one, crop=None, fault="new text is misread") if one.crop and next(spoilt) else one


def _shapes(studies: Sequence[_Studied]) -> TextShapes | None:
    labels = [_as_shown(one.label, spelt(one.letters)) for one in studies if one.label]
    readings = tidied([spelt(one.letters) for one in studies if not one.label and _is_sure(one.letters)])
    return TextShapes(labels + readings) if labels or len(readings) >= LEAST_READ * len(studies) else None


def learn(kit: WordKit, labelled: Sequence[tuple[Path, str | None]]) -> Domain:
    NOTICES.info(f"Learning from {len(labelled):,} crops")
    studies = list(_studies(kit, labelled))
    if 2 * sum(one.is_read for one in studies) > len(studies):  # else they are in another script
        studies = [
            replace(one, crop=None, fault="the letters are unclear")
            if one.crop and one.sure_share < 0.3
            else one
            for one in studies
        ]
    crops, kept = [one.crop for one in studies if one.crop], [one for one in studies if one.crop]
    faults = Counter(one.fault for one in studies if not one.crop)
    reasons = "; ".join(f"in {count:,}, {fault}" for fault, count in faults.most_common())
    if len(crops) < LEAST_USABLE:
        raise InputError(
            f"only {len(crops)} of the crops of --like can be erased cleanly, and {LEAST_USABLE} are needed "
            f"({reasons}): give crops that each show one line of text"
        )
    NOTICES.info(f"Left out {faults.total():,} that cannot be erased cleanly" + f": {reasons}" * bool(faults))
    counts = [
        len(one.label or (spelt(one.letters) if one.is_read else "")) or crop.length / USUAL_ADVANCE
        for one, crop in zip(kept, crops, strict=True)
    ]
    specimens = Specimens(crops, [one.letters for one in kept], bank_of(kit))
    return Domain(_with_prior(crops), np.array(counts), specimens, _shapes(studies))
