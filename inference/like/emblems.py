"""Emblems that were erased with the letters. Their colours give them away."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from inference.like.letters import HALO, Letter
from inference.like.matte import blurred
from inference.like.survey import Survey

OFF_COLOUR = 0.2  # of the ink's contrast


def _columns(found: Survey, letter: Letter, margin: float = 0) -> np.ndarray:
    along, down = (line := found.lines[letter.row]).grid(len(found.picture))
    middle = (letter.box[0] + letter.box[2]) / 2
    return (np.abs(along / line.size - middle) < letter.width / 2 + margin) & (np.abs(down + 0.5) < 1)


def off_colour(found: Survey, letters: Sequence[Letter]) -> list[Letter]:
    """List those whose colour is unlike the others'."""
    weights = np.array([_columns(found, one) * found.planes[..., 1] ** 4 + 1e-9 for one in letters])
    colours = np.tensordot(weights, found.picture, 2) / weights.sum((1, 2))[:, None]
    apart = np.linalg.norm(colours - np.median(colours, 0), axis=1) / found.contrast
    return [one for one, distance in zip(letters, apart, strict=True) if distance > OFF_COLOUR]


def restored(found: Survey, emblems: Sequence[Letter], letters: Sequence[Letter]) -> Survey:
    """Put the emblems back into the ground, without any part of the letters beside them."""
    kept = np.any([_columns(found, one, HALO) for one in emblems], 0)
    others = np.any([_columns(found, one, HALO / 3) for one in letters], 0)
    share = blurred((kept & ~others).astype(np.float32), 0.5)
    return replace(found, ground=cv2.blendLinear(found.picture, found.ground, share, 1 - share))
