"""Finding a crop's main line, its ink and its letters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from inference.crops.letters import Letter, cap_height, cut_letters, through_letters
from inference.crops.line import BASE_ROW, Line, rough_line
from inference.crops.matte import grown, line_marks, line_zone, matte
from inference.crops.typefaces import GlyphBank, bank_of
from inference.words.kit import WordKit, shipped_reader

PIECE_ASPECT = 3.5  # near the ink finder's own, since print can be far narrower than signs are


@dataclass(frozen=True, eq=False)
class Survey:
    picture: np.ndarray
    line: Line
    cover: np.ndarray  # the ink finder's belief
    share: np.ndarray  # see `matte`
    zone: np.ndarray  # see `line_zone`
    ink: np.ndarray  # the share, on the line's own marks only
    reading: str = ""
    letters: Sequence[Letter] = ()

    @classmethod
    def along(cls, picture: np.ndarray, line: Line, cover: np.ndarray, reading: str | None = None) -> Self:
        """Without a reading, the line is still rough, and nothing is ruled out for lying beyond it."""
        share = matte(picture, cover, line)
        zone = line_zone(share, line, reading or "") if reading is not None else np.ones(share.shape, bool)
        marks = line_marks(share, cover, line, zone)
        ink = share * grown(marks, max(line.size / 25, 1.5)) * zone
        return cls(picture, line.upright(ink), cover, share, zone, ink, reading or "")

    @property
    def is_vertical(self) -> bool:
        """Whether the line is more likely one letter of a word that runs down the picture."""
        return len(self.picture) > max(1.5 * self.line.width, 2.5 * self.line.size)

    def with_letters(self, bank: GlyphBank, readings: Sequence[str]) -> Self:
        """By whichever reading the ink bears out best."""
        strip = self.line.strip(self.ink)
        cuts = {reading: cut_letters(strip, reading, bank) for reading in dict.fromkeys(readings)}
        reading = min(cuts, key=lambda one: cuts[one][1])
        return replace(self, reading=reading, letters=cuts[reading][0])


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


def _rough(kit: WordKit, picture: np.ndarray, cover: np.ndarray) -> Survey | None:
    if (line := rough_line(cover)) is None:
        return None
    cover = _closer_cover(kit, picture, line, cover)
    found = Survey.along(picture, rough_line(cover) or line, cover)
    return found if found.ink.any() else None


def _refined(rough: Survey, reading: str, bank: GlyphBank) -> Survey:
    strip = rough.line.strip(rough.ink)
    cap = cap_height(strip, reading, bank)
    letters = cut_letters(strip, reading, bank, cap)[0]
    line = through_letters(rough.line, letters, bank, cap)
    found = Survey.along(rough.picture, line, rough.cover, reading)
    return found if found.ink.any() else replace(rough, reading=reading)


def survey(kit: WordKit, pictures: Sequence[np.ndarray], labels: Sequence[str | None]) -> list[Survey | None]:
    """None where no line is found. ASTER reads the crops whose label is None."""
    bank, read = bank_of(kit), shipped_reader().read
    covers = kit.networks.ink_finder.covers(pictures, PIECE_ASPECT)
    found = {
        index: one
        for index, pair in enumerate(zip(pictures, covers, strict=True))
        if (one := _rough(kit, *pair))
    }
    readings = read([close_up(one.picture, one.line, one.ink) for one in found.values()])
    for (index, one), reading in zip(found.items(), readings, strict=True):
        found[index] = _refined(one, labels[index] or reading, bank)
    # The bare ink is free of the emblems and patterns that ASTER takes for characters.
    readings = read([close_up(as_print(one.ink), one.line, one.ink) for one in found.values()])
    for (index, one), reading in zip(found.items(), readings, strict=True):
        one = one.with_letters(bank, [one.reading] if labels[index] else [one.reading, reading])
        one = replace(one, line=through_letters(one.line, one.letters, bank))
        found[index] = one.with_letters(bank, [one.reading])
    return [found.get(index) for index in range(len(pictures))]


def as_print(ink: np.ndarray) -> np.ndarray:
    return np.dstack([(235 - 215 * ink).astype(np.uint8)] * 3)
