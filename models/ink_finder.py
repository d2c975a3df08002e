"""Finding the ink, and so the two colours, of photographed words."""

from collections.abc import Sequence
from itertools import batched, islice
from pathlib import Path

import cv2
import numpy as np

from lettering.crops import stretched, two_colours
from models.chunks import in_chunks
from models.graphs import Graph
from models.model_files import read_model

CHUNK = 16
PIECE_ASPECT = 7  # a longer picture is seen in pieces, so that its letters are not squeezed away


class InkFinder:
    """Pictures are RGB bytes of any size."""

    def __init__(self, model: Path | None = None) -> None:
        stored = read_model(model, "ink")
        self._size, self._find = stored.config.input_size, Graph(stored, "ink")

    def covers(self, pictures: Sequence[np.ndarray], aspect: float = PIECE_ASPECT) -> list[np.ndarray]:
        """For each picture, and at its size, the share of each pixel that is ink."""
        split = [np.array_split(one, int(one.shape[1] / (aspect * len(one))) + 1, 1) for one in pictures]
        inputs = np.stack([stretched(piece, *self._size) for pieces in split for piece in pieces])
        found = iter(in_chunks(self._find, CHUNK, inputs))
        return [
            cv2.resize(np.hstack(list(islice(found, len(pieces)))), picture.shape[1::-1])
            for picture, pieces in zip(pictures, split, strict=True)
        ]

    def colours(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        """[pictures, 6]: see `two_colours`."""
        parts = batched(pictures, CHUNK, strict=False)
        return np.stack(
            [two_colours(*pair) for part in parts for pair in zip(part, self.covers(part), strict=True)]
        )
