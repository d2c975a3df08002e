"""A code that shows a picture as it is, at any size: anchors, crisp dots, and a smooth change of tone."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from config import QUIET_ZONE
from plumbing.pictures import LUMA
from qr_codes import cores, tones
from qr_codes.arranging import FACE, SUBJECT_WEIGHT, Arrangement, Canvas
from qr_codes.colors import Palette
from qr_codes.subject import Subject
from qr_codes.thresholds import MODULE_PX, Thresholds
from qr_codes.toning import toning

DOT_RADIUS, INK_GAIN = 0.4, 0.03  # modules: ink spreads, so light dots are drawn larger than dark ones
FINE_RADIUS = 0.31  # on a face
DOT_CONTRAST = 0.45  # the luma between a dot and the threshold around it
DOT_NEED = 0.16  # a module that lacks more luma than this gets a dot: toning alone would smudge it
GROUND_LEAD = 0.2  # by which a plain ground must be on a module's side of mid-grey, to stand for it
FIRMEST_ON_GROUND = 1.25  # beyond this, the ground is toned too
BAND_ROWS = 256


@dataclass(frozen=True, eq=False)
class _Marks:
    """Anchors and dots, which are laid over the picture."""

    solid: np.ndarray
    radii: np.ndarray
    lumas: np.ndarray

    def over(self, luma: np.ndarray, top: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """For rows from `top`: the marked luma, and where it is solid."""
        module_px = luma.shape[1] / len(self.solid)
        (solid, radii, lumas), distances = tones.module_pixels(
            (self.solid, self.radii, self.lumas), luma.shape, top
        )
        cover = np.maximum(((radii - distances) * module_px + 0.5).clip(0, 1) * (radii > 0), solid)
        return luma + cover * (lumas - luma), solid


@lru_cache(2)
def _marked(
    canvas: Canvas, arrangement: Arrangement, palette: Palette, firmness: float
) -> tuple[_Marks, np.ndarray, np.ndarray, np.ndarray]:
    """Choose the dots. Also returns the pixels that may be toned, the bare modules, and a first change."""
    raster, solid, signs = firmness * arrangement.raster, arrangement.solid, arrangement.code.signs
    leads = Thresholds(canvas.luma).leads(canvas.luma)[0]
    threshold = tones.module_tones(canvas.luma, len(signs))[0] - leads[[1, 4]].mean(0)
    # A drawing's ground stays as it is, so its dots have the anchors' full contrast.
    lumas = np.where(
        solid | canvas.plain,
        np.where(signs > 0, palette.light @ LUMA, palette.ink @ LUMA),
        (threshold + signs * DOT_CONTRAST * firmness**0.5).clip(0.04, 0.99),
    )
    kept = canvas.plain & (firmness <= FIRMEST_ON_GROUND)
    free = (1 - tones.blocky(solid, len(canvas.luma))) * (
        1 - cv2.blur(tones.blocky(kept, len(canvas.luma)), (5, 5))
    )
    dotted = np.where(
        canvas.plain, signs * leads[4] < GROUND_LEAD, arrangement.strays & (signs * leads[1] < 0)
    )

    on_face = tones.rescaled(canvas.weights, len(signs)) > FACE
    radius = np.where(on_face & (firmness < FIRMEST_ON_GROUND), FINE_RADIUS, DOT_RADIUS)

    def marked(dotted: np.ndarray) -> _Marks:
        radii = (dotted & (raster != 0)) * (radius + np.where(canvas.plain, 0.06, INK_GAIN * signs))
        return _Marks(*(plane.astype(np.float32) for plane in (solid, radii, lumas)))

    trial = toning(marked(dotted).over(canvas.luma)[0], raster, free, canvas.weights, 30)
    pattern = trial - cv2.GaussianBlur(trial, (0, 0), 1.2 * MODULE_PX)
    # On the subject such modules are its own eyes and outlines, which deeper tones suit better than dots.
    beside_subject = tones.rescaled(canvas.weights, len(signs)) < SUBJECT_WEIGHT
    marks = marked(
        dotted | (beside_subject & (signs * tones.module_tones(pattern, len(signs))[0] > DOT_NEED))
    )
    return marks, free, kept, trial - pattern


def photographed(
    subject: Subject,
    canvas: Canvas,
    arrangement: Arrangement,
    palette: Palette,
    firmness: float,
    size_px: int,
    extra: float = 1.0,
) -> np.ndarray:
    """Draw RGB bytes, whose quiet zone has the palette's light colour.

    `subject` may be any frame of the clip that `canvas` was made for: neither it nor `extra` firmness moves
    the dots.
    """
    marks, free, kept, start = _marked(canvas, arrangement, palette, firmness)
    firmness, signs = firmness * extra, arrangement.code.signs
    raster, luma = firmness * arrangement.raster, marks.over(canvas.luma_of(subject))[0]
    push = _push(toning(luma, raster, free, canvas.weights, 70, start), marks, luma)
    preview = tones.split(_padded(subject, cores.MODULE_PX * len(signs), len(signs)))[0]
    near = cores.near_cores(_toned(preview, marks, push, 0)[0], signs * (raster != 0) * ~kept, firmness)
    return _rendered(_padded(subject, size_px, len(signs)), marks, push, near, palette)


def _padded(subject: Subject, size_px: int, side: int) -> np.ndarray:
    margin = round(QUIET_ZONE * size_px / side)
    return cv2.copyMakeBorder(subject.pixels(size_px - 2 * margin), *(margin,) * 4, cv2.BORDER_REPLICATE)


def _push(change: np.ndarray, marks: _Marks, luma: np.ndarray) -> np.ndarray:
    """Turn the change into a push, and carry it on under the anchors, or it would fade beside them."""
    free = 1 - tones.blocky(marks.solid, len(change))
    push = tones.as_push(change, luma)
    return push + (1 - free) * cv2.blur(push, (3, 3)) / np.maximum(cv2.blur(free, (3, 3)), 0.1)


def _toned(luma: np.ndarray, marks: _Marks, push: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
    """Mark and push the rows of luma that start at `top`. Also returns where they are solid."""
    scale = len(push) / luma.shape[1]
    view = np.array([[scale, 0, scale / 2 - 0.5], [0, scale, scale * (top + 0.5) - 0.5]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    pushes = cv2.warpAffine(push, view, luma.shape[::-1], None, flags, cv2.BORDER_REPLICATE)
    marked, solid = marks.over(luma, top)
    return tones.pushed(marked.clip(0, 1), (1 - solid) * pushes), solid


def _rendered(
    picture: np.ndarray, marks: _Marks, push: np.ndarray, near: cores.Cores, palette: Palette
) -> np.ndarray:
    """Draw the code over `picture` in bands of rows, since a poster's planes would not fit in memory."""
    for top in range(0, len(picture), BAND_ROWS):
        band = picture[top : top + BAND_ROWS]
        luma, chroma = tones.split(band)
        toned, solid = _toned(luma, marks, push, top)
        toned = near.over(toned, top).clip(0, 1)
        if palette.colours is None:
            # Lifted shadows keep their colour.
            chroma *= np.minimum(np.sqrt((toned + 0.1) / (luma + 0.1)), 1.6)
            band[:] = tones.join(toned, chroma)
        else:
            band[:] = palette.by_luma(toned)
        for colour, pixels in ((palette.ink, toned < 0.5), (palette.light, toned >= 0.5)):
            band[pixels & (solid > 0)] = np.rint(255 * colour)
    return picture
