"""What a run of `adapt` learns from, and what it keeps back to measure with."""

import hashlib
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from adaptation.request import AdaptRequest
from adaptation.scores import letters_and_digits
from plumbing.crops import find_crops, read_crops
from plumbing.errors import NOTICES, OPTION, InputError, counted
from plumbing.fingerprints import fingerprint
from plumbing.labels import read_tsv

LEAST_CROPS, MOST_CROPS = 10, 20_000
TO_LABEL = "to_label"
HELD_SHARE, LEAST_HELD = 0.2, 2


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    picture: np.ndarray
    label: str | None


class Material:
    """The crops that can be used: `labelled` and `unlabelled` ones to learn from, and `held` ones."""

    def __init__(self, request: AdaptRequest) -> None:
        crops = find_crops(request.crops, [*_filled_lists(request.output_dir), *request.labels])
        if len(crops) > MOST_CROPS:
            raise InputError(f"{OPTION.crops} holds {len(crops):,} crops, and the limit is {MOST_CROPS:,}")
        pairs = list(zip(crops, read_crops(crops), strict=True))
        self.samples = [Sample(crop.name, one, crop.label) for crop, one in pairs if not isinstance(one, str)]
        for reason, count in Counter(one for _, one in pairs if isinstance(one, str)).items():
            first = next(crop.name for crop, one in pairs if one is reason)
            NOTICES.info("Left out %s, such as %s: %s", counted(count, "crop"), first, reason)
        if len(self.samples) < LEAST_CROPS:
            raise InputError(f"{OPTION.crops} needs {LEAST_CROPS} or more crops, and has {len(self.samples)}")
        self.held = _held([one for one in self.samples if one.label])
        kept_back = {id(one) for one in self.held}
        self.labelled = [one for one in self.samples if one.label and id(one) not in kept_back]
        self.unlabelled = [one for one in self.samples if not one.label]

    @property
    def fingerprint(self) -> str:
        return fingerprint(part for one in self.samples for part in (one.picture.tobytes(), one.label or ""))


def _filled_lists(folder: Path) -> list[Path]:
    """Find the lists that earlier runs wrote here and in which the user has typed labels, oldest first."""
    lists = sorted(folder.glob(f"{TO_LABEL}*.tsv"), key=lambda path: (len(path.name), path.name))
    filled = [path for path in lists if read_tsv(path)]
    for path in filled:
        NOTICES.info("Using the labels in %s", path)
    return filled


def _held(labelled: list[Sample]) -> list[Sample]:
    """Choose the crops to measure with. Equal texts stay together, and the choice depends on no seed."""

    def lot(sample: Sample) -> bytes:
        return hashlib.sha256(letters_and_digits(sample.label or "").encode()).digest()

    wanted = int(min(HELD_SHARE * len(labelled), 2 * math.sqrt(len(labelled))))
    counts, lots = Counter(map(lot, labelled)), set[bytes]()
    for one in sorted(counts):
        if counts[one] <= wanted and wanted >= LEAST_HELD - bool(lots):
            lots.add(one)
            wanted -= counts[one]
    return [sample for sample in labelled if lot(sample) in lots]
