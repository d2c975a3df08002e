"""Finding a crop's main line, its ink and its letters."""

from dataclasses import dataclass

import cv2
import numpy as np

from inference.crops.letters import Letter, cap_height, cut_letters, through_letters
from inference.crops.line import BASE_ROW, UNIT, Line, rough_line
from inference.crops.matte import grown, line_marks, matte
from inference.crops.typefaces import bank_of
from inference.words.kit import WordKit, shipped_reader

PIECE_ASPECT = 3.5  # near the ink finder's own, since print can be far narrower than signs are


@dataclass(frozen=True, eq=False)
class Survey:
    picture: np.ndarray
    line: Line
    cover: np.ndarray  # the ink finder's belief
    share: np.ndarray  # see `matte`
    marks: np.ndarray  # see `line_marks`
    letters: list[Letter]

    @property
    def ink(self) -> np.ndarray:
        return _ink(self.share, self.marks)


def _ink(share: np.ndarray, marks: np.ndarray) -> np.ndarray:
    return share * grown(marks > 0, max(len(marks) / 40, 1.5))


def close_up(picture: np.ndarray, line: Line, ink: np.ndarray) -> np.ndarray:
    """The line alone and level, as a reader expects a word."""
    found = line.strip(ink) > 0.4
    strip = line.strip(picture, cv2.BORDER_REPLICATE)
    if not found.any():
        return strip
    rows, columns = np.flatnonzero(found.any(1)), np.flatnonzero(found.any(0))
    return strip[max(rows[0] - 4, 0) : rows[-1] + 5, max(columns[0] - 5, 0) : columns[-1] + 6]


def _closer_cover(kit: WordKit, picture: np.ndarray, line: Line, cover: np.ndarray) -> np.ndarray:
    """A line that is small in its crop is looked at again, by itself."""
    if line.size > 0.62 * len(picture):
        return cover
    strip, rows = line.strip(picture, cv2.BORDER_REPLICATE), slice(BASE_ROW - 40, BASE_ROW + 8)
    found = np.zeros((*strip.shape[:2], 2), np.float32)
    found[rows, :, 0] = kit.networks.ink_finder.covers([strip[rows]], PIECE_ASPECT)[0]
    found[rows, :, 1] = 1
    closer, seen = np.moveaxis(line.from_strip(found, len(picture)), 2, 0)
    return cover + 0.7 * (closer - seen * cover)


def survey(kit: WordKit, pictures: list[np.ndarray], labels: list[str | None]) -> list[Survey | None]:
    """None where no line is found. A label of None is read by ASTER."""
    found = {}
    for index, cover in enumerate(kit.networks.ink_finder.covers(pictures, PIECE_ASPECT)):
        picture = pictures[index]
        if (line := rough_line(cover)) is None:
            continue
        cover = _closer_cover(kit, picture, line, cover)
        line = rough_line(cover) or line
        share = matte(picture, cover, line)
        marks = line_marks(share, cover, line)
        if marks.any():
            found[index] = Survey(picture, line.upright(_ink(share, marks)), cover, share, marks, [])
    readings = shipped_reader().read([close_up(one.picture, one.line, one.ink) for one in found.values()])
    for (index, one), reading in zip(found.items(), readings, strict=True):
        found[index] = _lettered(kit, one, labels[index] or reading)
    return [found.get(index) for index in range(len(pictures))]


def _lettered(kit: WordKit, rough: Survey, reading: str) -> Survey:
    bank, ink = bank_of(kit), rough.ink
    strip = rough.line.strip(ink)
    cap = cap_height(strip, reading, bank)
    line = through_letters(rough.line, cut_letters(strip, reading, bank, cap), bank, cap)
    letters = cut_letters(line.strip(ink), reading, bank)
    return Survey(rough.picture, line, rough.cover, rough.share, rough.marks, letters)
