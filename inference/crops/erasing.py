"""Taking a line's letters out of its picture. Emblems, frames and small print stay."""

from dataclasses import dataclass

import cv2
import numpy as np

from inference.crops.letters import Letter
from inference.crops.line import UNIT, runs
from inference.crops.matte import filled, grown
from inference.crops.survey import Survey

Span = tuple[float, float]  # along the line, in pixels
FAINT = 0.16  # of the ink's contrast
MOST_NOISE = 6.0  # in bytes: what is rougher is pattern, which noise would not mimic
SOLID = 0.7  # of its box: a blob may pass for an o, but no wide letter is so full
INKY = 0.4  # of a letter's ink, the most that an emblem may have in that colour
THICK = 2.0  # times a letter's thickest part
SETTLED = 0.035  # of the contrast: rings round the letters that differ by less are ground


@dataclass(frozen=True, eq=False)
class Erased:
    ground: np.ndarray  # RGB bytes
    hole: np.ndarray  # the pixels that were replaced
    ink: np.ndarray  # the letters' share of each pixel
    emblems: list[Span]
    letters: list[Letter]  # without what was taken for one in an emblem
    noise: float  # the ground's own deviation, in bytes


def _ink_colour(found: Survey, where: np.ndarray) -> np.ndarray:
    core = where & (found.ink > 0.75)
    return np.median(found.picture[core if core.any() else where], 0)


def _emblems(found: Survey, along: np.ndarray) -> list[Span]:
    """Marks among the letters that are surely none. A doubtful one goes, since it may spell something."""
    size = found.line.size
    sure = [one for one in found.letters if one.sure and one.character.isalnum()]
    if len(sure) < 3:
        return []

    def within(left: float, right: float) -> np.ndarray:
        return (along >= left) & (along <= right) & (found.ink > 0.45)

    inside = [where for one in sure if (where := within(*one.box[[0, 2]] * size)).any()]
    if not inside:
        return []
    colours = np.array([_ink_colour(found, where) for where in inside])
    ground = np.median(found.picture[found.share <= max(found.share.min(), 0.3)], 0)
    way = np.median(colours, 0) - ground

    def off_colour(pixels: np.ndarray) -> np.ndarray:
        """How far from any mix of the ground and the ink."""
        seen = pixels - ground
        return np.linalg.norm(seen - (seen @ way / (way @ way + 1))[..., None] * way, axis=-1)

    foreign = (
        off_colour(found.picture) > 0.1 * np.linalg.norm(way) + 2 * np.quantile(off_colour(colours), 0.75) + 8
    )
    depth = cv2.distanceTransform((found.ink > 0.45).astype(np.uint8), cv2.DIST_L2, 3)
    thickest = THICK * np.median([depth[where].max() for where in inside])

    inky = ~foreign & (np.linalg.norm(found.picture - ground - way, axis=-1) < 0.4 * np.linalg.norm(way))
    most_inky = INKY * np.median([inky[where].sum() for where in inside])
    all_found = len(sure) >= sum(map(str.isalnum, found.reading))

    def is_emblem(where: np.ndarray) -> bool:
        """Of another colour, and hiding no letter; or a blob, when no letter is missing."""
        if not where.any():
            return False
        coloured = foreign[where].mean() > 0.5 and inky[where].sum() < most_inky
        return bool(coloured or (all_found and depth[where].max() > thickest))

    other = found.line.strip(found.ink).max(0) > 0.45
    for one in found.letters:
        doubtful = not one.sure or (one.ink > 0.45).mean() > SOLID
        if one.likely and not (doubtful and is_emblem(within(*one.box[[0, 2]] * size))):
            other[round(one.box[0] * UNIT) : round(one.box[2] * UNIT)] = False
    spans = (np.array(runs(other)).reshape(-1, 2) * size / UNIT).tolist()
    return [
        (left, right) for left, right in spans if right - left > 0.3 * size and is_emblem(within(left, right))
    ]


def _reach(found: Survey, ink: np.ndarray) -> float:
    """How far blur, outlines and shadows spread from the letters."""
    picture, size = found.picture.astype(np.float32), found.line.size
    distance = cv2.distanceTransform((ink < 0.45).astype(np.uint8), cv2.DIST_L2, 3)
    step, most = max(size / 30, 1), max(0.2 * size, 2.5)
    far = filled(picture, (distance > most) * found.zone + 1e-4 * np.minimum(distance, most) ** 4 / most**4)
    stray = np.linalg.norm(picture - far, axis=-1)
    contrast = stray[ink > 0.45].mean()
    radii = np.arange(step, most + step, step)
    rings = [stray[(distance > one) & (distance <= one + step) & found.zone] for one in radii]
    levels = np.array([np.quantile(ring, 0.7) if len(ring) else 0 for ring in rings])
    settled = levels <= levels[len(levels) // 2 :].max() + SETTLED * contrast
    return float(radii[np.argmax(settled)] + 0.6 * step)


def _noise(picture: np.ndarray, bare: np.ndarray) -> float:
    grey = picture.mean(-1)
    fine = np.abs(grey - cv2.blur(grey, (3, 3)))[~grown(~bare, 1.5)]
    return min(float(2.6 * np.quantile(fine, 0.3)), MOST_NOISE) if len(fine) > 30 else 0.0


def erase(found: Survey, thorough: bool = False) -> Erased | None:
    """`thorough` clears the line's whole band, for letters that the matte has partly missed."""
    size, (along, down) = found.line.size, found.line.grid(len(found.picture))
    emblems = [] if thorough else _emblems(found, along)
    free = np.ones(along.shape, bool)
    for left, right in emblems:
        free &= (along < left - 0.5) | (along > right + 0.5)
    ink = found.ink * free
    if not (ink > 0.45).any():
        return None
    band = (down > -1.05) & (down < 0.05) & found.zone & free
    faint = (found.share > FAINT) & (found.cover > 0.15) & band
    missed = (found.cover > 0.5) & band & ~grown(ink > 0.45, 0.1 * size)
    hole = grown((ink > 0.3) | missed, _reach(found, ink)) | grown(faint, 1.5)
    if thorough:
        hole |= grown(band & (found.cover > 0.15).any(0), 0.12 * size)
    picture = found.picture.astype(np.float32)
    # Where letters fill the crop, the pixels furthest from them are all the ground there is.
    least = 1e-3 * (1 - cv2.dilate(found.share, np.ones((3, 3)))) ** 8 + 1e-9
    # Small print and frames beside the hole would bleed into it.
    trust = np.where(hole, least, np.maximum((1 - found.share) ** 6, 1e-3))
    noise = _noise(picture, ~hole & found.zone)
    grain = cv2.GaussianBlur(np.random.default_rng(0).standard_normal(hole.shape, np.float32), (0, 0), 0.6)
    grain = grain[..., None] * (noise / grain.std())
    blend = np.where(hole, np.minimum(2 * cv2.blur(hole.astype(np.float32), (3, 3)) - 0.6, 1), 0).clip(0)
    blend = np.maximum(blend, hole & (found.share > FAINT))[..., None]
    ground = picture + blend * (filled(picture, trust) + grain - picture)
    letters = [
        one
        for one in found.letters
        if not any(left < one.box[[0, 2]].mean() * size < right for left, right in emblems)
    ]
    return Erased(np.rint(ground).clip(0, 255).astype(np.uint8), hole, ink, emblems, letters, noise)
