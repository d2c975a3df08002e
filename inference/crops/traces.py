"""Whether anything is left in an erased crop that would make a new label wrong."""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np

from inference.crops.crop import Crop
from inference.crops.erasing import Erased
from inference.crops.line import BASE_ROW, UNIT
from inference.crops.matte import grown
from inference.crops.scribe import Scribe
from inference.crops.survey import Survey
from inference.crops.writing import Touch, write
from inference.words.checks import reads_as
from inference.words.kit import WordKit, shipped_reader

LEAST_HEIGHT = 7  # pixels
TRIAL_TEXTS = ("HE3RN7AK", "Ptare6hn", "T9ARX3EP")  # of characters that are rarely confused


def _has_second_line(found: Survey, erased: Erased) -> bool:
    """Small print may stay, but not whole letters of nearly the line's own size."""
    size, down = found.line.size, found.line.grid(len(found.picture))[1]
    left = (found.cover > 0.5) & ~erased.hole & ((down < -1.05) | (down > 0.05))
    _, top, width, height, _ = cv2.connectedComponentsWithStats(left.astype(np.uint8))[2][1:].T
    whole = (top > 0) & (top + height < len(left))
    return bool(width[(height > 0.7 * size) & whole].sum() > size)


def _is_part_of_a_letter(found: Survey, erased: Erased) -> bool:
    """A lone letter gives no line to go by, and half of it can pass for one."""
    taken, left = erased.ink > 0.45, (found.cover > 0.5) & ~erased.hole
    return bool(taken.any(0).sum() < 1.5 * found.line.size and left.sum() > taken.sum() / 2)


def fault_of(found: Survey, erased: Erased) -> str | None:
    if found.line.size < LEAST_HEIGHT or found.is_vertical or _is_part_of_a_letter(found, erased):
        return "no line was found"
    if _has_second_line(found, erased):
        return "there is a second line"
    down = found.line.grid(len(found.picture))[1]
    band = (down > -1) & (down < 0) & (erased.ink > 0.45).any(0)
    if band.sum() < 20 or np.corrcoef(found.cover[band], grown(erased.ink > 0.45, 0.5)[band])[0, 1] < 0.4:
        return "the ink is unclear"
    return None


def band_of(crop: Crop, picture: np.ndarray) -> np.ndarray:
    """The line's rows, level, and a little further on each side than the old letters went."""
    left, right = np.array([crop.slots[0][0], crop.slots[-1][1]]) * UNIT / crop.line.size
    strip = crop.line.strip(picture, cv2.BORDER_REPLICATE)
    return strip[BASE_ROW - UNIT - 5 : BASE_ROW + 6, max(int(left) - UNIT // 2, 0) : int(right) + UNIT // 2]


def misread(kit: WordKit, crops: Sequence[Crop]) -> np.ndarray:
    """For each crop, whether ASTER misreads most trial texts in it, for a trace or for illegible ink."""
    rng, trials = np.random.default_rng(0), list(product(crops, TRIAL_TEXTS))
    texts = [text[: max(round(crop.length / 0.65), 3)] for crop, text in trials]
    settings = Scribe(kit).set_lines(texts, [crop for crop, _ in trials], [rng] * len(trials), 0.005)
    bands = []
    for (crop, _), text, setting in zip(trials, texts, settings, strict=True):
        crop = crop.reshaped(crop.stretch_for(setting.length))
        bands.append(band_of(crop, write(crop, text, setting, Touch(), rng).picture))
    right = np.array(list(map(spells, shipped_reader().read(bands), texts)))
    return right.reshape(len(crops), len(TRIAL_TEXTS)).mean(1) < 0.5


def spells(reading: str, text: str) -> bool:
    """In letters and digits: ASTER takes frames and dirt for punctuation."""
    return reads_as(*("".join(filter(str.isalnum, one)) for one in (reading, text)))
