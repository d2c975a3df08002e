"""Which of the letters that were cut can be trusted.

One that was misread or badly cut looks like none of its kind.
"""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from inference.like.letters import Specimen
from inference.words.checks import reads_as
from lettering.scripts import kind_of

LEAST_CERTAINTY = 0.9, 0.8  # the second is for a character of which few are surer
WIDEST, FAINTEST = 1.2, 0.45  # beside the wider ones of its character, and its usual contrast
WITNESSES = 3, 5  # the most alike letters of other crops, for one that is labelled and one that was read
MOST_UNLIKENESS = 0.24
MOST_RIVALRY = 1.0, 0.65  # its unlikeness to those over that to any other character's, in the same two cases
RARE = 0.04  # of the crops: a script, case or sign that is read in fewer is a misreading
PLAIN_MARKS, LOOK_ALIKES = ".,:-/()%$", "O0I1l"


def _is_told_by_context(one: Specimen) -> bool:
    """An O and a 0 may look the same, and then only neighbours of their own kind bear a reading out."""
    kinds = {other.isdigit() for other in one.context if other.isalnum() and other not in LOOK_ALIKES}
    return one.letter.text not in LOOK_ALIKES or kinds == {one.letter.text.isdigit()}


def trusted(
    specimens: Sequence[Specimen], costs: np.ndarray, is_mark: Callable[[Specimen], bool]
) -> np.ndarray:
    """`costs` has each two's unlikeness, and `is_mark` tells whether punctuation has its usual form."""
    names, groups = np.unique([one.letter.text for one in specimens], return_inverse=True)
    crops, kept = np.array([one.crop for one in specimens]), np.zeros(len(specimens), bool)
    holders = Counter(kind for kind, _ in {(kind_of(one.letter.text), one.crop) for one in specimens})
    count = len(set(crops))
    for group, name in enumerate(names.tolist()):
        own = np.flatnonzero(groups == group)
        rivals = np.array(
            [other != name and not (other in LOOK_ALIKES and reads_as(other, name)) for other in names]
        )
        alike = np.sort(costs[np.ix_(own, own)] + 9 * (crops[own] == crops[own, None]), 1)
        unlike = np.sort(np.where(rivals[groups], costs[own], 1), 1)
        is_usual = name in PLAIN_MARKS or holders[kind_of(name)] >= RARE * count
        widths, strengths, certainties = np.array(
            [
                (one.width, one.strength, one.certainty)
                for one in (specimens[index].letter for index in own.tolist())
            ]
        ).T
        is_whole = (widths < WIDEST * np.quantile(widths, 0.8) + 0.05) & (
            strengths > FAINTEST * np.median(strengths)
        )
        least = LEAST_CERTAINTY[int((certainties > LEAST_CERTAINTY[0]).sum() < WITNESSES[0])]
        for index, near, far in zip(own.tolist(), alike, unlike, strict=True):
            is_read = not (one := specimens[index]).is_labelled
            witnesses = min(max(len(own) // 4, 1), WITNESSES[is_read])
            same, other = near[:witnesses].mean(), far[:witnesses].mean()
            fits = count == 1 or same < MOST_RIVALRY[is_read] * other
            if is_read:
                is_sure = is_usual and one.letter.certainty > least and _is_told_by_context(one)
                fits = (
                    fits
                    and is_sure
                    and (count == 1 or same < MOST_UNLIKENESS)
                    and (name.isalnum() or is_mark(one))
                )
            kept[index] = fits or (not is_read and len(own) <= WITNESSES[0] and other > MOST_UNLIKENESS / 2)
        kept[own] &= is_whole
    return kept
