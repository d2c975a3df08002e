"""Letters cut from the crops, which carry what no typeface of the pen's has: dots, slashes and wear."""

from collections.abc import Sequence

import cv2
import numpy as np

from dataset_utils.lettering.glyphs import BORDER, SIDE
from inference.crops.crop import Crop
from inference.crops.letters import Letter, forms_of
from inference.crops.setting import Glyph
from inference.crops.typefaces import GlyphBank
from inference.words.checks import reads_as

WITNESSES = 3  # the most alike letters of other crops, which must all have been read as the same character
MOST_COST = 0.14  # between a letter and the least alike of those
NEAR = 1.0  # see `_distances`
CHOICES = 5
MOST_OVERHANG = 0.11  # in heights, beyond its like: more is dirt, which could make a 0 a Q
MOST_RIVALRY = 0.55  # its cost as its likest witness, over that as the likest letter that was read otherwise
BLOT = 0.3  # of full ink, at any one place, that all the witnesses lack or have
# Its cost as the pen's own character, over that as the likest other one: without a blot, and with one.
MOST_DOUBT = 0.7, 0.5


def _glyph(letter: Letter) -> Glyph:
    ink = np.minimum(letter.ink / np.quantile(letter.ink[letter.ink > 0.45], 0.7), 1)
    square = cv2.resize(ink, (SIDE - 2 * BORDER,) * 2, interpolation=cv2.INTER_CUBIC).clip(0, 1)
    left, top, right, bottom = letter.box
    metrics = np.array([0, top, np.log(right - left), np.log(bottom - top), right - left], np.float32)
    return np.pad(np.rint(255 * square).astype(np.uint8), BORDER), metrics


def _are_rivals(one: str, other: str) -> bool:
    return one.isalnum() and other.isalnum() and not reads_as(one, other)


def _vouched(letters: list[Letter], owners: np.ndarray) -> dict[int, bool]:
    """For each that other crops bear out, whether it has a blot. A misread one looks like their rivals."""
    if len(letters) <= WITNESSES:
        return {}
    forms = forms_of([one.ink for one in letters], np.array([one.box for one in letters]))
    names = np.array([one.character for one in letters])
    rivals = {name: np.array([_are_rivals(name, other) for other in names]) for name in set(names)}
    kept = {}
    for index, one in enumerate(letters):
        costs = forms_of([one.ink], one.box[None]).costs(forms)[0] + (owners == owners[index])
        nearest, is_alike = np.argpartition(costs, WITNESSES)[:WITNESSES], names == one.character
        overhang = np.abs(forms.extents[index, :2] - np.median(forms.extents[is_alike, :2], 0)).max()
        if (
            is_alike[nearest].all()
            and costs[nearest].max() < MOST_COST
            and costs.min() < MOST_RIVALRY * costs[rivals[one.character]].min(initial=1)
            and overhang < MOST_OVERHANG
        ):
            thumb, others = forms.thumbs[index], forms.thumbs[nearest]
            kept[index] = bool(
                np.maximum(thumb - others.max(0), others.min(0) - thumb).max() > BLOT * np.ptp(thumb)
            )
    return kept


def _doubt(letter: Letter, crop: Crop, bank: GlyphBank) -> float:
    """Letters that were misread alike vouch for one another, so the pen's glyphs are asked too."""
    costs = bank.character_costs(forms_of([letter.ink], letter.box[None]), np.median(crop.hand.stretches))[0]
    rivals = [_are_rivals(letter.character, other) for other in bank.characters]
    return float(costs[bank.characters.index(letter.character)] / costs[rivals].min(initial=1))


def _distances(crops: Sequence[Crop]) -> np.ndarray:
    """Between each two crops' letters: under 1 where they could stand in one line."""
    typical = np.median([crop.hand.stretches for crop in crops], 0)
    traits = np.log(
        [
            (np.median(one.hand.stretches / typical), one.look.stroke, (one.look.blur + 0.7) / one.line.size)
            for one in crops
        ]
    ) / (0.16, 0.25, 0.45)
    tastes = np.array([crop.hand.costs for crop in crops])
    tastes -= tastes.mean(1, keepdims=True)
    tastes /= np.linalg.norm(tastes, axis=1, keepdims=True) + 1e-6
    return np.square(traits[:, None] - traits[None]).sum(-1) / 2 + 1.5 * (1 - tastes @ tastes.T)


class Specimens:
    def __init__(self, crops: Sequence[Crop], letters: Sequence[Sequence[Letter]], bank: GlyphBank) -> None:
        sure = [(owner, one) for owner, own in enumerate(letters) for one in own if one.sure]
        self._by_character: dict[str, list[tuple[int, Glyph]]] = {}
        vouched = _vouched([one for _, one in sure], np.array([owner for owner, _ in sure]))
        for index, is_blotted in vouched.items():
            owner, one = sure[index]
            if _doubt(one, crops[owner], bank) < MOST_DOUBT[is_blotted]:
                self._by_character.setdefault(one.character, []).append((owner, _glyph(one)))
        self._distances = _distances(crops).astype(np.float32)

    def for_text(self, text: str, crop: int, rng: np.random.Generator) -> dict[int, Glyph]:
        """By place in the text, letters from this crop and from those in a like hand."""
        copies = {}
        for place, character in enumerate(text):
            held = self._by_character.get(character, [])
            distances = self._distances[crop, [owner for owner, _ in held]]
            if near := [index for index in np.argsort(distances)[:CHOICES] if distances[index] < NEAR]:
                copies[place] = held[near[rng.integers(len(near))]][1]
        return copies
