"""Reading `--like` pictures back."""

from collections.abc import Callable
from difflib import SequenceMatcher
from typing import NamedTuple

import cv2
import numpy as np

from inference.crops.crop import Crop
from inference.crops.survey import as_print
from inference.crops.traces import band_of, spells
from inference.words.checks import folded
from inference.words.kit import shipped_reader
from inference.words.typesetting import with_plain_spaces
from inference.words.word import Word


class Written(NamedTuple):
    word: Word
    crop: Crop  # as it was reshaped for this word
    copied: str  # the characters that were cut from crops

    def band(self, picture: np.ndarray) -> np.ndarray:
        """The line alone and level, from a picture of the word's size."""
        size = self.crop.ground.shape[1::-1]
        return band_of(self.crop, cv2.resize(picture, size, interpolation=cv2.INTER_AREA))

    def has_misread_copy(self, reading: str) -> bool:
        text = folded(self.word.text)
        return any(
            change == "replace" and set(text[start:end]) & set(folded(self.copied))
            for change, start, end, _, _ in SequenceMatcher(None, text, folded(reading)).get_opcodes()
        )


def _misreadings(written: dict[int, Written], view: Callable[[Word], np.ndarray]) -> dict[int, str]:
    readings = shipped_reader().read([one.band(view(one.word)) for one in written.values()])
    pairs = zip(written.items(), readings, strict=True)
    return {index: reading for (index, one), reading in pairs if not spells(reading, one.word.text)}


def spoilt(written: dict[int, Written]) -> set[int]:
    """Those in which ASTER takes a copied letter for another, or loses what it reads in the bare ink.

    It misreads many long lines even as bare ink. Dropping those would only make the dataset easier.
    """
    can_read = shipped_reader().can_read
    readable = {index: one for index, one in written.items() if can_read(with_plain_spaces(one.word.text))}
    misread = _misreadings(readable, lambda word: word.picture)
    beyond = _misreadings(
        {index: written[index] for index in misread}, lambda word: as_print(word.mask / 255)
    )
    return {
        index
        for index, reading in misread.items()
        if index not in beyond or written[index].has_misread_copy(reading)
    }
