"""What `--like` learns from a folder of crops."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

import cv2
import numpy as np

from config import NOTICES, InputError
from dataset_utils.files.pictures import read_picture
from inference.crops.crop import Crop
from inference.crops.erasing import erase
from inference.crops.hand import spelt
from inference.crops.letters import Letter
from inference.crops.specimens import Specimens
from inference.crops.survey import survey
from inference.crops.texts import TextShapes, tidied
from inference.crops.traces import fault_of, reads_more
from inference.crops.typefaces import bank_of
from inference.words.kit import WordKit

MOST_HEIGHT, MOST_WIDTH = 96, 1600
BATCH = 32
LEAST_USABLE = 10
PRIOR_LETTERS = 3  # the whole folder's say in a crop's typeface, as so many of its own letters


@dataclass(frozen=True, eq=False)
class Domain:
    crops: list[Crop]
    old_texts: list[str]  # of each crop, as far as known
    specimens: Specimens
    shapes: TextShapes | None  # None where too little could be read


def no_higher(picture: np.ndarray, height: int) -> np.ndarray:
    if len(picture) <= height:
        return picture
    width = max(round(picture.shape[1] * height / len(picture)), 1)
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)


def _text(letters: list[Letter], label: str | None) -> str | None:
    """The crop's text, if it is known well enough to lend its shape."""
    seen = spelt(letters)
    if label is None:
        sure = [one.sure for one in letters if one.character.isalnum()]
        return seen if sum(sure) >= 0.8 * max(len(sure), 1) else None
    if label.isascii() and label.isupper():  # often so whatever the picture shows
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


def learn(kit: WordKit, labelled: Sequence[tuple[Path, str | None]]) -> Domain:
    NOTICES.info(f"Learning from {len(labelled):,} crops")
    crops, letters, old_texts = [], [], []
    texts: list[str] = []
    readings: list[str] = []
    faults = Counter[str]()
    for start in range(0, len(labelled), BATCH):
        paths, labels = zip(*labelled[start : start + BATCH], strict=True)
        pictures = [no_higher(read_picture(path, MOST_WIDTH), MOST_HEIGHT) for path in paths]
        made = []
        for found, label in zip(survey(kit, pictures, labels), labels, strict=True):
            erased = erase(found) if found else None
            if text := _text(erased.letters if erased else [], label):
                (texts if label else readings).append(text)
            if not found or not erased:
                faults["no line was found"] += 1
            elif fault := fault_of(found, erased):
                faults[fault] += 1
            else:
                made.append((Crop.of(found, erased, bank_of(kit)), erased, label or spelt(erased.letters)))
        for (crop, erased, text), spoilt in zip(made, reads_more(kit, [one[0] for one in made]), strict=True):
            if spoilt:
                faults["new text is misread"] += 1
            else:
                crops.append(crop)
                letters.append(erased.letters)
                old_texts.append(text)
    reasons = "; ".join(f"in {count:,}, {fault}" for fault, count in faults.most_common())
    if len(crops) < LEAST_USABLE:
        raise InputError(
            f"only {len(crops)} of the crops of --like can be erased cleanly, and {LEAST_USABLE} are needed "
            f"({reasons}): give crops that each show one level line of text"
        )
    NOTICES.info(f"Left out {faults.total():,} that cannot be erased cleanly" + f": {reasons}" * bool(faults))
    known = texts + tidied(readings)
    shapes = TextShapes(known) if len(known) >= len(labelled) / 4 else None
    return Domain(_with_prior(crops), old_texts, Specimens(crops, letters), shapes)
