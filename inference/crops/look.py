"""How a crop's ink looks: its colours, weight, blur, grain and rim."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from inference.crops.erasing import Erased
from inference.crops.line import Line
from inference.crops.matte import disc, local_mean

PIXEL_BLUR = 0.5  # what `edge_blur` gives for a sharp edge, from the pixels alone
RIM = 0.055  # of the line's height


def _slopes(ink: np.ndarray) -> np.ndarray:
    return np.hypot(np.diff(ink, axis=0, append=0), np.diff(ink, axis=1, append=0))


def stroke_width(ink: np.ndarray) -> float:
    """Twice the area over the outline, in pixels."""
    return float(2 * ink.sum() / (_slopes(ink).sum() + 1e-6))


def edge_blur(ink: np.ndarray) -> float:
    """The deviation of the Gaussian that would give edges as steep as these."""
    slopes = _slopes(ink)
    return float(slopes.sum() / (2 * np.sqrt(np.pi) * np.square(slopes).sum() + 1e-6))


def _rims(ink: np.ndarray, size: float) -> np.ndarray:
    """[rows, columns, 6]: two outlines and four shadows, which mix into halos and relief too."""
    reach = max(round(RIM * size), 1)
    layers = [cv2.dilate(ink, disc(radius)) for radius in (reach, 2 * reach)]
    padded, (rows, columns) = np.pad(ink, reach), ink.shape
    layers += [padded[y : y + rows, x : x + columns] for y in (0, 2 * reach) for x in (0, 2 * reach)]
    soft = cv2.GaussianBlur(np.dstack(layers), (0, 0), 0.4 * reach) if reach > 1 else np.dstack(layers)
    return np.maximum(soft - ink[..., None], 0)


@dataclass(frozen=True, eq=False)
class Look:
    colours: np.ndarray  # RGB bytes: the ink's colour at each pixel, wherever a stroke may fall
    stroke: float  # in the line's heights
    blur: float  # in pixels
    grain: float  # the deviation of the ink's strength
    rim: np.ndarray  # [6, RGB]

    @classmethod
    def of(cls, picture: np.ndarray, erased: Erased, line: Line) -> Self:
        ink, size = erased.ink.astype(np.float32), line.size
        ridge = (ink > 0.45) & (ink >= 0.88 * cv2.dilate(ink, np.ones((3, 3))))
        colours = local_mean(picture, ridge * ink**2, 0.7 * size, 0.3 * size)
        way, seen = colours - erased.ground, picture.astype(np.float32) - erased.ground
        strength = (seen * way).sum(-1) / (np.square(way).sum(-1) + 9)
        ink = (strength.clip(0, 1) * (ink > 0)).astype(np.float32)
        rims, left = _rims(ink, size)[erased.hole], (seen - ink[..., None] * way)[erased.hole]
        rim = np.linalg.solve(rims.T @ rims + 0.004 * len(rims) * np.eye(6), rims.T @ left)
        blur = np.sqrt(max(edge_blur(ink) ** 2 - PIXEL_BLUR**2, 0))
        grain = 1.3 * float(
            np.median(np.abs(strength - local_mean(strength[..., None], ridge, 3, 3)[..., 0])[ridge])
        )
        return cls(
            colours.clip(0, 255).astype(np.uint8), stroke_width(ink) / size, float(blur), min(grain, 0.2), rim
        )


def inked(
    ground: np.ndarray,
    colours: np.ndarray,
    ink: np.ndarray,
    rim: np.ndarray,
    size: float,
    strength: np.ndarray,
) -> np.ndarray:
    """The ground with this ink on it. Pixels beyond the ink's rim stay as they are."""
    change = (ink * strength)[..., None] * (colours.astype(np.float32) - ground)
    return np.rint(ground + change + _rims(ink, size) @ rim.astype(np.float32)).clip(0, 255).astype(np.uint8)
