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

LEAST_HEIGHT = 6  # pixels
TRIAL_TEXTS = ("HE3RN7AK5T", "4PX6FUE2NH", "T9ARK3EHP5")  # of characters that are rarely confused


def _has_second_line(found: Survey, erased: Erased) -> bool:
    """Small print may stay, but not whole letters of nearly the line's own size."""
    size, down = found.line.size, found.line.grid(len(found.picture))[1]
    left = (found.cover > 0.5) & ~erased.hole & ((down < -1.05) | (down > 0.05))
    _, top, width, height, _ = cv2.connectedComponentsWithStats(left.astype(np.uint8))[2][1:].T
    whole = (top > 0) & (top + height < len(left))
    return bool(width[(height > 0.7 * size) & whole].sum() > size)


def fault_of(found: Survey, erased: Erased) -> str | None:
    if found.line.size < LEAST_HEIGHT or len(found.picture) > 2 * found.line.width:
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


def reads_more(kit: WordKit, crops: Sequence[Crop]) -> np.ndarray:
    """For each crop, whether ASTER misreads most trial texts in it: a trace reads as a further stroke."""
    rng, trials = np.random.default_rng(0), list(product(crops, TRIAL_TEXTS))
    texts = [text[: int(np.clip(crop.length / 0.7, 1, len(text)))] for crop, text in trials]
    tried = [crop for crop, _ in trials]
    settings = Scribe(kit).set_lines(texts, tried, [rng] * len(tried), 0.005)
    bands = [
        band_of(crop, write(crop, text, setting, Touch(), rng).picture)
        for crop, text, setting in zip(tried, texts, settings, strict=True)
    ]
    readings = ["".join(filter(str.isalnum, one)) for one in shipped_reader().read(bands)]
    right = np.array(list(map(reads_as, readings, texts)))
    return right.reshape(len(crops), len(TRIAL_TEXTS)).sum(1) < 1
