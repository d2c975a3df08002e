"""The ways a dataset's words are photographed. Tilt, blur and loose crops come together, as on a street."""

from dataclasses import dataclass

import numpy as np

from dataset_utils.camera import letter_height, photograph
from dataset_utils.geometry import Placed
from dataset_utils.signs import on_a_plate, unevenly_lit, with_relief


@dataclass(frozen=True)
class Shot:
    share: float
    wildness: float
    looseness: float  # of the crop
    plainness: tuple[float, float]  # how far the painter's blur and grain are taken back
    harshness: float
    plates: float  # this and the rest are chances
    reliefs: float
    shades: float

    def taken(self, picture: np.ndarray, placed: Placed, rng: np.random.Generator) -> np.ndarray:
        if rng.random() < self.plates:
            picture = on_a_plate(picture, placed.boxes, rng)
        if rng.random() < self.reliefs:
            picture = with_relief(picture, placed.scene, rng)
        if rng.random() < self.shades:
            picture = unevenly_lit(picture, rng)
        return photograph(picture, letter_height(placed.boxes), rng, self.harshness)


SHOTS = (
    Shot(0.55, 0.35, 0.6, (0.3, 1.0), 0.1, 0.1, 0.2, 0.2),  # close up
    Shot(0.45, 1.0, 1.0, (0.0, 0.4), 0.25, 0.3, 0.1, 0.25),  # in passing
)


def random_shot(rng: np.random.Generator) -> Shot:
    return SHOTS[rng.choice(len(SHOTS), p=[shot.share for shot in SHOTS])]
