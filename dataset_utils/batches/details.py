"""Squares of pictures at their full sharpness, each with a small copy for the enlarger to start from."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from plumbing.errors import InputError
from plumbing.pictures import find_pictures, read_picture

SIDE = 128
MAX_PICTURES = 2000
GRID_SHARE = 0.12  # of the squares, that get the straight edges of a code's anchors


class DetailBatches:
    def __init__(self, folders: Sequence[Path], factor: int) -> None:
        self._factor, self._folders = factor, []
        for folder in folders:
            paths = find_pictures(folder)
            paths = paths[:: len(paths) * len(folders) // MAX_PICTURES + 1]
            pictures = [one for path in paths if min((one := read_picture(path, 1024)).shape[:2]) >= 2 * SIDE]
            if not pictures:
                raise InputError(f"{folder} has no picture of at least {2 * SIDE} px a side")
            self._folders.append(pictures)

    def _square(self, rng: np.random.Generator) -> np.ndarray:
        """A little reduced, which sharpens it and hides its compression."""
        pictures = self._folders[rng.integers(len(self._folders))]
        picture, side = pictures[rng.integers(len(pictures))], int(rng.integers(6 * SIDE // 5, 2 * SIDE))
        top, left = (rng.integers(length - side + 1) for length in picture.shape[:2])
        square = cv2.resize(
            picture[top : top + side, left : left + side], (SIDE, SIDE), interpolation=cv2.INTER_AREA
        )
        if rng.random() < GRID_SHARE:
            cells = (rng.random((3, 3)) < 0.5).repeat(SIDE // 2, 0).repeat(SIDE // 2, 1)
            start = self._factor * rng.integers(SIDE // 2 // self._factor)
            square = square // 5 + 190 * cells[start : start + SIDE, start : start + SIDE, None].astype(
                np.uint8
            )
        return np.ascontiguousarray(np.rot90(square, int(rng.integers(4))))

    def __call__(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        squares = [self._square(rng) for _ in range(size)]
        small = (SIDE // self._factor,) * 2
        # Paintings are softer than reduced photographs.
        softened = (cv2.GaussianBlur(square, (0, 0), 0.2 + 1.2 * rng.random() ** 2) for square in squares)
        return {
            "large": np.stack(squares),
            "small": np.stack(
                [cv2.resize(square, small, interpolation=cv2.INTER_AREA) for square in softened]
            ),
        }
