"""Finding a crop's main lines: their ink, their bands, and the middles of their characters."""

from functools import cache

import cv2
import numpy as np

from models.graphs import Graph
from models.model_files import read_model

WIDENING = 1.15  # it learned from letters that are a little wider than most print
LEAST_WIDTH, MOST_WIDTH, STRIDE = 96, 2400, 16


class LineFinder:
    def __init__(self) -> None:
        stored = read_model(None, "line")
        self._height, self._find = stored.config.input_size[0], Graph(stored, "ink", (2,))

    def planes(self, picture: np.ndarray) -> np.ndarray:
        """Compute beliefs [height, width, (ink, band, middles)] for RGB bytes of any size."""
        natural = WIDENING * self._height * picture.shape[1] / len(picture)
        width = STRIDE * round(min(max(natural, LEAST_WIDTH), MOST_WIDTH) / STRIDE)
        method = cv2.INTER_AREA if len(picture) > self._height else cv2.INTER_LINEAR
        seen = cv2.resize(picture, (width, self._height), interpolation=method)
        return cv2.resize(self._find(seen[None])[0], picture.shape[1::-1])


line_finder = cache(LineFinder)
