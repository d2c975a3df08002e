"""The trusted letters of a study, and which of them suit a crop."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from inference.like.letters import Letter, Specimen, extents, unlikeness
from inference.like.study import Studied
from inference.like.trust import MOST_UNLIKENESS, trusted

MOST_LETTERS = 6000  # that are compared with one another
MISMATCH, JOINED, END = (
    0.3,
    6.0,
    1.5,
)  # the costs of another neighbour: any, one that it touched, a word's end


def _narrowness(crops: Sequence[Studied]) -> np.ndarray:
    """Measure each crop's letters against the usual widths of the same characters."""
    tall, widths = [[one for one in crop.letters if not one.is_small] for crop in crops], defaultdict(list)
    for one in (one for own in tall for one in own):
        widths[one.text].append(one.width)
    overall = np.median([one.width for own in tall for one in own])
    usual = {text: np.median([*own, overall]) if text else overall for text, own in widths.items()}
    ratios = [[np.log((one.width + 0.1) / (usual[one.text] + 0.1)) for one in own] for own in tall]
    return np.exp([1.15 * np.median(own) * len(own) / (len(own) + 0.5) for own in ratios]).clip(0.55, 1.8)


def _in_context(index: int, crop: Studied) -> list[Specimen]:
    spacing, letters = crop.spacing, crop.letters
    lefts, rights, befores, afters = [0.0], [], [" "], []
    for before, after, room in zip(letters, letters[1:], spacing.spaces, strict=False):
        gap = after.box[0] - before.box[2]
        extra = 0 if room else min(gap - spacing.gap, 0.3)
        rights.append(extra if gap < 0 and before.text.islower() else extra / 2)  # an overhang is its own
        lefts.append(extra - rights[-1])
        befores.append(" " if room else before.text or " ")
        afters.append(" " if room else after.text or " ")
    rows = zip(letters, befores, [*afters, " "], lefts, [*rights, 0], strict=True)
    return [Specimen(one, index, bool(crop.label), (a, b), (c, d)) for one, a, b, c, d in rows if one.text]


class Specimens:
    """Making this also fills in each crop's `trusted` letters."""

    def __init__(self, crops: Sequence[Studied], is_mark: Callable[[Letter], bool]) -> None:
        self.narrowness = _narrowness(crops)
        found = [one for index, crop in enumerate(crops) for one in _in_context(index, crop)][:MOST_LETTERS]
        places, costs = defaultdict[str, list[int]](list), np.zeros((0, 0))
        if found:
            thumbs, sizes = (
                np.stack([one.letter.thumb for one in found]),
                extents([one.letter for one in found]),
            )
            sizes[:, 2] /= self.narrowness[[one.crop for one in found]]
            costs = unlikeness(thumbs, sizes, thumbs, sizes)
            kept = trusted(found, costs, lambda one: is_mark(one.letter))
            self._forms = thumbs[kept], sizes[kept]
            for place in np.flatnonzero(kept).tolist():
                places[found[place].letter.text].append(place)
                crops[found[place].crop].trusted.add(found[place].letter)
        self.by_text = {text: _levelled([found[place] for place in own]) for text, own in places.items()}
        # Lettering differs by its traits, and by the shapes of the characters that both crops show.
        traits = np.c_[[crop.look.traits for crop in crops], np.log(self.narrowness)]
        spread = np.subtract(*np.quantile(traits, (0.84, 0.16), axis=0)) / 2 + 0.03
        sums, counts = np.zeros((2, len(crops), len(crops)))
        for own in (own for text, own in places.items() if text.isalnum()):
            owners, first = np.unique([found[place].crop for place in own], return_index=True)
            between = costs[np.ix_(*[np.array(own)[first]] * 2)]
            sums[np.ix_(owners, owners)] += between / (np.median(between) + 0.01) - 1
            counts[np.ix_(owners, owners)] += 1
        apart = np.minimum(np.square((traits[:, None] - traits) / spread), 9).mean(-1) + 3 * sums / (
            counts + 1
        )
        self._apart = {
            text: apart[:, [one.crop for one in own]].astype(np.float32) for text, own in self.by_text.items()
        }
        self._mismatches: dict[tuple[str, int, str], np.ndarray] = {}

    def has_none_like(self, letter: Letter) -> bool:
        return bool(unlikeness(letter.thumb[None], extents([letter]), *self._forms).min() > MOST_UNLIKENESS)

    def _mismatch(self, text: str, side: int, neighbour: str) -> np.ndarray:
        """Scripts join some letters, and give others a form of their own at a word's end."""
        if (key := (text, side, neighbour)) not in self._mismatches:
            pairs = [(one.context[side], one.letter.joins[side]) for one in self.by_text[text]]
            costs = [(MISMATCH + JOINED * joins) * (own != neighbour) for own, joins in pairs]
            ends = [END * side * text.islower() * (own.isalpha() != neighbour.isalpha()) for own, _ in pairs]
            self._mismatches[key] = np.add(costs, ends, dtype=np.float32)
        return self._mismatches[key]

    def choose(
        self, context: str, crop: int, variety: float, rng: np.random.Generator
    ) -> tuple[Specimen, float]:
        """Choose a specimen of the middle one of three characters, and say how badly it suits this crop."""
        before, text, after = context[0], context[1], context[2]
        costs = self._apart[text][crop] + self._mismatch(text, 0, before) + self._mismatch(text, 1, after)
        best = int((costs + variety * np.log(rng.standard_exponential(len(costs)))).argmin())
        return self.by_text[text][best], float(costs[best])


def _levelled(alike: Sequence[Specimen]) -> list[Specimen]:
    """A crop's line is found less exactly than the usual height of a character."""
    middles = np.array([sum(one.letter.box[1::2]) / 2 for one in alike])
    drops = (np.median(middles) - middles).tolist()
    return [replace(one, letter=one.letter.lowered(drop)) for one, drop in zip(alike, drops, strict=True)]
