"""One interface to recognisers: the shipped ASTER, or a CTC recogniser in an ONNX file."""

import os
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np


@dataclass(frozen=True, eq=False)
class Reading:
    """A text in a picture. The arrays have a number for each of its characters."""

    text: str
    certainties: np.ndarray  # from 0 to 1
    places: np.ndarray  # in shares of the picture's width
    confidence: float  # the probability of the whole text


@dataclass(frozen=True)
class Constraint:
    """What the texts may be."""

    characters: frozenset[str]
    allows: Callable[[str, bool], bool]  # given a text, and whether more may follow it

    def folded(self, character: str) -> str | None:
        """Give a letter the alphabet's case and accents, or None if it has no such letter.

        Other marks vanish.
        """
        bare = unicodedata.normalize("NFKD", character)[:1]
        forms = (character, character.swapcase(), bare, bare.swapcase())
        return next((form for form in forms if form in self.characters), None if character.isalnum() else "")


class Reader(Protocol):
    """Pictures are RGB bytes of any size."""

    def can_read(self, text: str) -> bool: ...

    def read(self, pictures: Sequence[np.ndarray]) -> list[Reading]: ...

    def candidates(
        self, pictures: Sequence[np.ndarray], constraint: Constraint | None
    ) -> list[list[Reading]]:
        """Find each picture's likeliest texts that the constraint allows, the best first."""

    def align(self, pictures: Sequence[np.ndarray], texts: Sequence[str]) -> list[Reading]:
        """Place each given text in its picture."""


def open_reader(name: str | Path) -> Reader:
    """Open `aster`, `ppocr` or an ONNX file."""
    if str(name).lower() == "aster":
        from aster_ocr.reader import shipped_aster

        return shipped_aster()
    path = Path(name)  # its dictionary may be a file beside it
    files = [path, *path.parent.glob("*.yml"), *path.parent.glob("*.txt")] if path.is_file() else []
    states = ((one.resolve(), one.stat().st_mtime_ns, one.stat().st_size) for one in files if one.is_file())
    return _onnx_reader(name, (os.getpid(), *states))


@lru_cache(1)
def _onnx_reader(name: str | Path, state: tuple) -> Reader:
    """Keep the last one while its files stay the same, but not into a fork, where its threads are gone."""
    from models.onnx_files import find_recogniser
    from models.onnx_reader import OnnxReader

    return OnnxReader(find_recogniser(name))
