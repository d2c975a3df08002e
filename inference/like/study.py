"""Studying a folder of crops: their lines, their texts and their letters."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dataset_utils.sources.patterns import Patterns
from inference.like.host import Look
from inference.like.letters import Letter, cut_letters
from inference.like.spacing import Spacing, as_shown
from inference.like.survey import Survey, survey
from inference.transcripts import transcribe
from lettering.scripts import kind_of
from models.readers import Reader, Reading

LEAST_UNIT, MOST_UNIT = 28, 56  # pixels to a height, at which letters are kept
OVERSAMPLING = 1.2
LEAST_USABLE, MOST_CROPS = 10, 500
LEAST_CONFIDENCE, SURE = 0.3, 0.8
USUAL_EVENNESS = -0.04  # most lettering has no fixed pitch

Source = tuple[str, np.ndarray | str, str | None]  # a name, a picture or why there is none, and a label


@dataclass(eq=False)
class Studied:
    name: str
    label: str | None
    found: Survey
    look: Look
    fault: str = ""  # why it is left out
    reading: Reading | None = None
    letters: list[Letter] = field(default_factory=list)
    trusted: set[Letter] = field(default_factory=set)
    spacing: Spacing = field(init=False)

    def text(self, known: Collection[str]) -> str:
        """Spell it in the case that it shows. Of a reading, only `known` marks and kinds are believed."""
        texts = [one.text for one in self.letters]
        if self.label:
            shown = filter(None, texts)
            return "".join(one if one.isspace() else next(shown, one) for one in self.label)
        if 2 * len(self.trusted) <= sum(map(str.isalnum, texts)) and _sureness(self.reading) < SURE:
            return ""
        kinds = set(map(kind_of, known))
        believed = (one in known or (one.isalnum() and kind_of(one) in kinds) for one in texts)
        return self.spacing.spelt([one * is_so for one, is_so in zip(texts, believed, strict=True)])


class Study:
    """The crops are surveyed once, and may be read again by a better reader. `thorough` is `survey`'s."""

    def __init__(self, sources: Sequence[Source], thorough: bool = True) -> None:
        pairs = [(one, one[1] if isinstance(one[1], str) else survey(one[1], thorough)) for one in sources]
        self.refused = [(source, found) for source, found in pairs if isinstance(found, str)]
        self.other_labels = [label for (_, _, label), _ in self.refused if label]
        surveyed = [(name, label, found) for (name, _, label), found in pairs if isinstance(found, Survey)]
        size = OVERSAMPLING * np.median([found.size for _, _, found in surveyed] or [0])
        self.unit = 2 * round(np.clip(size, LEAST_UNIT, MOST_UNIT if len(sources) > 1 else None) / 2)
        self.crops = [Studied(name, label, found, Look.of(found)) for name, label, found in surveyed]

    def read(self, reader: Reader, patterns: Patterns | None, twice: bool = False) -> None:
        """Cut the letters, and name them by their labels or else by what the reader makes of their lines.

        With `twice`, a line that leaves the reader unsure is also shown to it as bare ink.
        """
        unlabelled = [crop for crop in self.crops if not crop.label]
        labelled = [crop for crop in self.crops if crop.label and not crop.reading]
        readings = transcribe(reader, [crop.found.close_up() for crop in unlabelled], patterns)
        unsure = [place for place, one in enumerate(readings) if twice and _sureness(one) < SURE]
        inks = [unlabelled[place].found.as_print().close_up() for place in unsure]
        for place, second in zip(unsure, transcribe(reader, inks, patterns), strict=True):
            readings[place] = max(readings[place], second, key=_sureness)
        readings += reader.align(
            [one.found.close_up() for one in labelled], [str(one.label) for one in labelled]
        )
        for crop, reading in zip(unlabelled + labelled, readings, strict=True):
            crop.reading = reading if crop.label or reading.confidence > LEAST_CONFIDENCE else None
        for crop in self.crops:
            letters = cut_letters(crop.found, crop.reading, self.unit)
            crop.letters, crop.trusted = as_shown(letters) if letters else [], set()
            crop.fault = "no line was found" * all(one.is_small for one in letters)
        self.usable = [crop for crop in self.crops if not crop.fault]
        self.evenness = float(
            np.mean([*(Spacing.of(one.letters).evenness for one in self.usable), USUAL_EVENNESS])
        )
        for crop in self.usable:
            crop.spacing = Spacing.of(crop.letters, self.evenness)


def _sureness(reading: Reading | None) -> float:
    return reading.confidence * float(reading.certainties.prod()) if reading else 0


def spread(crops: Sequence[Any]) -> list[Any]:
    """Choose at most MOST_CROPS, evenly, and those with labels first."""
    chosen: list[Any] = []
    for group in ([one for one in crops if one.label], [one for one in crops if not one.label]):
        count = min(len(group), MOST_CROPS - len(chosen))
        chosen += [group[place] for place in np.linspace(0, len(group) - 1, count).astype(int)]
    return chosen
