"""A code that shows a picture as it is, at any size: anchors, crisp dots, and a smooth change of tone."""

from dataclasses import dataclass

import cv2
import numpy as np

from config import QUIET_ZONE
from dataset_utils.files.pictures import LUMA
from qr_codes import tones
from qr_codes.arranging import SUBJECT_WEIGHT, Arrangement, Canvas
from qr_codes.colors import Palette
from qr_codes.subject import Subject
from qr_codes.thresholds import MODULE_PX, Thresholds
from qr_codes.toning import toning

DOT_RADIUS, INK_GAIN = 0.4, 0.03  # modules: ink spreads, so light dots are drawn larger than dark ones
DOT_CONTRAST = 0.45  # the luma between a dot and the threshold around it
DOT_NEED = 0.16  # a module that lacks more luma than this gets a dot: toning alone would smudge it
CORE_RADIUS, CORE_DETAIL = 0.2, 0.04  # decoders sample one pixel, so fine detail must not cross the centre
GROUND_LEAD = 0.2  # by which a plain ground must be on a module's side of mid-grey, to stand for it
FIRMEST_ON_GROUND = 1.25  # beyond this, the ground is toned too
BAND_ROWS = 256


@dataclass(frozen=True, eq=False)
class _Marks:
    """Anchors and dots, which are laid over the picture."""

    signs: np.ndarray
    solid: np.ndarray
    radii: np.ndarray
    lumas: np.ndarray

    def over(self, luma: np.ndarray, top: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For rows from `top`: the marked luma, where it is solid, and the sign near modules' centres."""
        module_px = luma.shape[1] / len(self.signs)
        rows, columns = (
            (np.arange(count, dtype=np.float32) + start + 0.5) / module_px
            for count, start in zip(luma.shape, (top, 0), strict=True)
        )
        signs, solid, radii, lumas = (
            plane[rows.astype(int)].take(columns.astype(int), 1)
            for plane in (self.signs, self.solid, self.radii, self.lumas)
        )
        distances = np.sqrt((rows % 1 - 0.5)[:, None] ** 2 + (columns % 1 - 0.5) ** 2)
        cover = np.maximum(((radii - distances) * module_px + 0.5).clip(0, 1) * (radii > 0), solid)
        cores = signs * (2 - distances / (0.7 * CORE_RADIUS)).clip(0, 1)
        return luma + cover * (lumas - luma), solid, cores


def photographed(
    subject: Subject,
    canvas: Canvas,
    arrangement: Arrangement,
    palette: Palette,
    firmness: float,
    size_px: int,
) -> np.ndarray:
    """RGB bytes, whose quiet zone has the palette's light colour."""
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

    def marked(dotted: np.ndarray) -> _Marks:
        radii = (dotted & (raster != 0)) * (DOT_RADIUS + np.where(canvas.plain, 0.06, INK_GAIN * signs))
        return _Marks(signs * (raster != 0), *(plane.astype(np.float32) for plane in (solid, radii, lumas)))

    trial = toning(marked(dotted).over(canvas.luma)[0], raster, free, canvas.weights, 30)
    pattern = trial - cv2.GaussianBlur(trial, (0, 0), 1.2 * MODULE_PX)
    # On the subject such modules are its own eyes and outlines, which deeper tones suit better than dots.
    beside_subject = tones.rescaled(canvas.weights, len(signs)) < SUBJECT_WEIGHT
    marks = marked(
        dotted | (beside_subject & (signs * tones.module_tones(pattern, len(signs))[0] > DOT_NEED))
    )
    change = toning(marks.over(canvas.luma)[0], raster, free, canvas.weights, 70, trial - pattern)
    return _rendered(subject, canvas, marks, change, palette, size_px)


def _rendered(
    subject: Subject, canvas: Canvas, marks: _Marks, change: np.ndarray, palette: Palette, size_px: int
) -> np.ndarray:
    """In bands of rows, since a poster's planes would not fit in memory."""
    margin = round(QUIET_ZONE * size_px / len(marks.signs))
    picture = cv2.copyMakeBorder(subject.pixels(size_px - 2 * margin), *(margin,) * 4, cv2.BORDER_REPLICATE)
    inner = QUIET_ZONE * MODULE_PX
    coarse = cv2.GaussianBlur(np.pad(canvas.luma[inner:-inner, inner:-inner], inner, "edge"), (0, 0), 1)
    # Carried on under the anchors, where it is zero, or it would fade beside them.
    free = 1 - tones.blocky(marks.solid, len(change))
    push = tones.as_push(change, marks.over(canvas.luma)[0])
    push += (1 - free) * cv2.blur(push, (3, 3)) / np.maximum(cv2.blur(free, (3, 3)), 0.1)
    scale = len(change) / size_px
    for top in range(0, size_px, BAND_ROWS):
        band = picture[top : top + BAND_ROWS]
        view = np.array([[scale, 0, scale / 2 - 0.5], [0, scale, scale * (top + 0.5) - 0.5]])
        smooth, pushes = (
            cv2.warpAffine(
                plane,
                view,
                band.shape[1::-1],
                None,
                cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
                cv2.BORDER_REPLICATE,
            )
            for plane in (coarse, push)
        )
        luma, chroma = tones.split(band)
        _, _, cores = marks.over(luma, top)
        calmed = luma + cores * (np.sign(cores) * (smooth - luma) - CORE_DETAIL).clip(0)
        toned, solid, _ = marks.over(calmed, top)
        toned = tones.pushed(toned.clip(0, 1), (1 - solid) * pushes)
        if palette.colours is None:
            # Lifted shadows keep their colour.
            chroma *= np.minimum(np.sqrt((toned + 0.1) / (luma + 0.1)), 1.6)
            band[:] = tones.join(toned, chroma)
        else:
            band[:] = palette.by_luma(toned)
        for colour, pixels in ((palette.ink, toned < 0.5), (palette.light, toned >= 0.5)):
            band[pixels & (solid > 0)] = np.rint(255 * colour)
    return picture
