"""QR-GAN's real pictures: whole, squared, and at times mirrored."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lettering.crops import stretched
from plumbing.errors import InputError
from plumbing.pictures import find_pictures, read_picture

MAX_PICTURES = 20_000  # about 4 GB


class WholePictures:
    def __init__(self, folders: Sequence[Path], side: int) -> None:
        files = [file for folder in folders for file in find_pictures(folder)]
        if len(files) > MAX_PICTURES:
            raise InputError(f"{len(files):,} pictures are over the limit of {MAX_PICTURES:,} for one run")
        self.pictures = [stretched(read_picture(file, 4 * side), side, side) for file in files]

    def __call__(self, rng: np.random.Generator, size: int) -> np.ndarray:
        chosen = rng.integers(len(self.pictures), size=size)
        return np.stack([self.pictures[index][:, :: rng.choice([1, -1])] for index in chosen])
