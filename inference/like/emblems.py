"""Emblems that were erased with the letters. Their hues give them away."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import cv2
import numpy as np

from inference.like.letters import HALO, Letter
from inference.like.matte import blurred
from inference.like.survey import Survey

OFF_COLOUR, OFF_HUE = 0.2, 0.1  # of the ink's contrast
LEAST_CONTRAST = 100  # in bytes, between colours; relief and dim ink have no colour of their own


def _columns(found: Survey, letter: Letter, margin: float = 0) -> np.ndarray:
    along, down = (line := found.lines[letter.row]).grid(len(found.picture))
    middle = (letter.box[0] + letter.box[2]) / 2
    return (np.abs(along / line.size - middle) < letter.width / 2 + margin) & (np.abs(down + 0.5) < 1)


def off_colour(found: Survey, letters: Sequence[Letter]) -> list[Letter]:
    """List those whose hue is unlike the others'. A faint mark or a worn letter is only nearer the ground."""
    weights = np.array([_columns(found, one) * found.planes[..., 1] ** 4 + 1e-9 for one in letters])
    colours, grounds = (
        np.tensordot(weights, one, 2) / weights.sum((1, 2))[:, None] for one in (found.picture, found.ground)
    )
    changes, usual = colours - np.median(colours, 0), np.median(colours, 0) - np.median(grounds, 0)
    contrast = max(float(np.linalg.norm(usual)), 1)
    apart, aside = np.linalg.norm([changes, np.cross(changes, usual / contrast)], axis=-1) / contrast
    is_painted = contrast > LEAST_CONTRAST and np.median(apart) < OFF_COLOUR / 3
    return list(compress(letters, is_painted & (apart > OFF_COLOUR) & (aside > OFF_HUE)))


def restored(found: Survey, emblems: Sequence[Letter], letters: Sequence[Letter]) -> Survey:
    """Put the emblems back into the ground, without any part of the letters beside them."""
    kept = np.any([_columns(found, one, HALO) for one in emblems], 0)
    others = np.any([_columns(found, one, HALO / 3) for one in letters], 0)
    share = blurred((kept & ~others).astype(np.float32), 0.5)
    return replace(found, ground=cv2.blendLinear(found.picture, found.ground, share, 1 - share))
