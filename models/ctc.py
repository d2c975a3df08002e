"""Decoding a CTC recogniser's probabilities [frames, classes], where class 0 is the blank."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.readers import Constraint, Reading

BEAM = 12
FAINTEST = 2e-4  # a class that never reaches this probability in a picture is not considered there
RIVALRY = 1e-3  # nor is a text that is this much less likely than the best
FLOOR = 1e-7


@dataclass(frozen=True, eq=False)
class Frames:
    """One picture's probabilities, for the classes that occur in it."""

    characters: list[str]  # "" is the blank, and comes first
    probabilities: np.ndarray
    share: float  # of the picture's width, that a frame covers

    @classmethod
    def of(cls, probabilities: np.ndarray, characters: Sequence[str], share: float) -> Frames:
        kept = np.union1d([0], np.flatnonzero(probabilities.max(0) > FAINTEST))
        return cls([characters[one] for one in kept.tolist()], probabilities[:, kept], share)

    def within(self, constraint: Constraint) -> Frames:
        """Fold the classes onto the constraint's characters."""
        columns: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(self.probabilities), np.float32))
        for character, column in zip(self.characters, self.probabilities.T, strict=True):
            if (form := character and constraint.folded(character)) is not None:
                columns[form] += column
        return Frames(list(columns), np.stack(list(columns.values()), 1), self.share)

    def greedy(self) -> Reading:
        best = self.probabilities.argmax(1)
        starts = np.flatnonzero((best > 0) & (best != np.r_[0, best[:-1]]))
        return self.aligned("".join(self.characters[one] for one in best[starts]).strip())

    def aligned(self, text: str) -> Reading:
        """Place a text by the forward-backward algorithm. An unknown character matches any but the blank."""
        count, columns = (
            len(self.probabilities),
            dict(zip(self.characters, self.probabilities.T, strict=True)),
        )
        blank = self.probabilities[:, 0].astype(float)
        emitted = np.tile(blank[:, None], 2 * len(text) + 1)
        for place, character in enumerate(text):
            emitted[:, 2 * place + 1] = columns.get(character, 0) + FAINTEST / 10 * (1 - blank)
        emitted += FLOOR
        skips = np.zeros(emitted.shape[1])
        skips[3::2] = [first != second for first, second in zip(text, text[1:], strict=False)]  # noqa: RUF007
        forward, scales = _forward(emitted, skips)
        backward = _forward(emitted[::-1, ::-1], np.r_[0, 0, skips[:1:-1]][: len(skips)])[0][::-1, ::-1]
        occupancy = (forward * backward / emitted)[:, 1::2] + 1e-300
        occupancy /= occupancy.sum(0)
        confidence = math.exp(np.log(scales).sum()) * forward[-1, -2:].sum()
        certainties = (emitted[:, 1::2] * (occupancy > 0.05)).max(0, initial=0).clip(0, 1)
        return Reading(
            text, certainties, (np.arange(count) + 0.5) @ occupancy * self.share, min(confidence, 1)
        )

    def likeliest(self, constraint: Constraint | None) -> list[str]:
        """Search for the likeliest texts, a prefix at a time."""
        allows = constraint.allows if constraint else lambda text, goes_on: True
        beams = {"": [1.0, 0.0]}  # each prefix's probability, ending in a blank and in its last character
        for frame in self.probabilities.tolist():
            choices = [
                (self.characters[one], chance)
                for one, chance in enumerate(frame)
                if one and chance > FAINTEST
            ]
            grown: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
            for text, (ended, running) in beams.items():
                grown[text][0] += (ended + running) * (frame[0] + FLOOR)
                for character, chance in choices:
                    is_repeat = text.endswith(character)
                    grown[text][1] += running * chance * is_repeat
                    if allows(text + character, True):
                        grown[text + character][1] += (ended + running * (not is_repeat)) * chance
            beams = dict(sorted(grown.items(), key=lambda beam: -sum(beam[1]))[:BEAM])
        whole = [
            (text.strip(), sum(chances)) for text, chances in beams.items() if allows(text.strip(), False)
        ]
        return list(dict.fromkeys(text for text, chance in whole if chance >= RIVALRY * whole[0][1]))


def _forward(emitted: np.ndarray, skips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compute each frame's probabilities over the states, scaled to sum to 1, and the scales."""
    rows, scales, before = np.empty_like(emitted), np.empty(len(emitted)), np.zeros(emitted.shape[1] + 2)
    before[2] = 1
    for frame, own in enumerate(emitted):
        row = (before[2:] + before[1:-1] + before[:-2] * skips) * own
        scales[frame] = row.sum()
        rows[frame] = before[2:] = row / scales[frame]
    return rows, scales
