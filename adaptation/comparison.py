"""What a recogniser reads before and after fine-tuning, and whether that is a gain."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from adaptation.material import Material, Sample
from adaptation.scores import Score, chance_of_luck, is_worse, letters_and_digits
from dataset_utils.sources.texts import random_text
from inference.words.scenes import SceneArtist
from models.readers import Reader, Reading

ORDINARY_WORDS, MOST_UNLABELLED = 150, 600
LUCK = 0.05


@dataclass(frozen=True, eq=False)
class Pair:
    sample: Sample
    before: Reading
    after: Reading

    def is_right(self, reading: Reading) -> bool:
        return letters_and_digits(reading.text) == letters_and_digits(self.sample.label or "")


def scores(pairs: Sequence[Pair]) -> tuple[Score, Score]:
    labels = [str(pair.sample.label) for pair in pairs]
    return Score.of(labels, [one.before.text for one in pairs]), Score.of(
        labels, [one.after.text for one in pairs]
    )


@dataclass(frozen=True)
class Comparison:
    held: list[Pair]
    unlabelled: list[Pair]
    ordinary: list[Pair]

    @property
    def is_worse(self) -> bool:
        return bool(self.held) and is_worse(*scores(self.held)[::-1])

    @property
    def verdict(self) -> str:
        if not self.held:
            return (
                "Whether it reads better cannot be known without labels: label ten or more crops to find out."
            )
        before, after = scores(self.held)
        if self.is_worse:
            return "No gain was measured, so the recogniser that is handed over is the original, unchanged."
        if after.right == before.right:
            return "No gain was measured: both recognisers read as many of the kept-back crops right."
        mended = sum(pair.is_right(pair.after) > pair.is_right(pair.before) for pair in self.held)
        broken = mended - (after.right - before.right)
        sureness = (
            "Luck is unlikely to explain that."
            if chance_of_luck(mended, broken) < LUCK
            else "With so few crops that may be luck: label more to be sure."
        )
        return f"It mended {mended} of the kept-back crops, and broke {broken}. {sureness}"


class Baseline:
    """The original recogniser's readings of kept-back crops, unlabelled crops and ordinary words."""

    def __init__(self, reader: Reader, material: Material) -> None:
        artist, rng = SceneArtist(), np.random.default_rng(0)
        texts = list(filter(artist.can_draw, (random_text(rng) for _ in range(ORDINARY_WORDS))))
        words = [Sample("", word.picture, word.text) for word in artist.draw_scenes(texts, range(len(texts)))]
        unlabelled = material.unlabelled[:: len(material.unlabelled) // MOST_UNLABELLED + 1]
        self._groups = [material.held, unlabelled, words]
        self._readings = self._read(reader)

    def _read(self, reader: Reader) -> list[list[Reading]]:
        return [reader.read([sample.picture for sample in group]) for group in self._groups]

    def is_better_than(self, reader: Reader) -> bool:
        """Compare on the kept-back crops alone, which is quick."""
        held = self._groups[0]
        pairs = map(Pair, held, self._readings[0], reader.read([one.picture for one in held]), strict=True)
        return Comparison(list(pairs), [], []).is_worse

    def compared_with(self, reader: Reader) -> Comparison:
        groups = zip(self._groups, self._readings, self._read(reader), strict=True)
        return Comparison(*(list(map(Pair, *group, strict=True)) for group in groups))
