"""One face of one font file, as HarfBuzz reads and draws it."""

import io
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import uharfbuzz as hb

EM_PER_CAP = 1.43
MOST_SHARING = 12  # a glyph that stands for more letters and digits than this is a placeholder
MOST_OVERPRINT = 0.2
LARGEST_GLYPH = 16  # in ems
UNSEEN_MARKS = ("VARIATION SELECTOR", "GRAPHEME JOINER")


@dataclass(frozen=True)
class Font:
    path: Path
    index: int = 0  # in a collection
    axes: tuple[tuple[str, float], ...] = ()  # of a variable font's instance


class Drawn(NamedTuple):
    pixels: np.ndarray  # bytes, without a margin
    left: int  # of the top left corner, from the start of the baseline
    top: int


def is_unseen(character: str) -> bool:
    """Spaces, joiners and selectors, which leave no ink."""
    kind = unicodedata.category(character)
    return kind in ("Zs", "Cf") or (
        kind == "Mn" and any(name in unicodedata.name(character, "") for name in UNSEEN_MARKS)
    )


@lru_cache(2048)
def _blob(path: Path, modified: int) -> hb.Blob:
    if path.suffix.lower() not in (".woff", ".woff2"):
        return hb.Blob.from_file_path(path)
    from fontTools.ttLib import TTFont

    unpacked = io.BytesIO()
    with TTFont(path, recalcBBoxes=False) as font:
        font.flavor = None
        font.save(unpacked, reorderTables=None)
    return hb.Blob(unpacked.getvalue())


class Outlines:
    """Threads may share one."""

    def __init__(self, font: Font, modified: int) -> None:
        self.face = hb.Face(_blob(font.path, modified), font.index)
        self.shaper = hb.Font(self.face)
        self.shaper.set_variations(dict(font.axes))
        self.em: int = self.face.upem
        self._faults: dict[int, str] = {}

    def glyph(self, character: str) -> int:
        """0 where the font has none."""
        return self.shaper.get_nominal_glyph(ord(character)) or 0

    def edges(self, glyph: int) -> tuple[int, int, int, int] | None:
        """Left, top, right and bottom of the ink, in font units with y downwards."""
        box = self.shaper.get_glyph_extents(glyph)
        if box is None or not (box.width and box.height):
            return None
        return box.x_bearing, -box.y_bearing, box.x_bearing + box.width, -box.y_bearing - box.height

    def draw(self, glyphs: list[tuple[int, int, int]], em: float) -> Drawn:
        """Glyphs at (x, y) in font units, with `em` pixels to the em."""
        raster, scale = hb.RasterDraw(), em / self.em
        for glyph, x, y in glyphs:
            raster.transform = (scale, 0, 0, -scale, scale * x, scale * y)
            raster.draw_glyph(self.shaper, glyph)
        image = raster.render()
        frame = image.extents
        pixels = np.frombuffer(image.buffer or b"", np.uint8).reshape(frame.height, frame.stride)
        rows, columns = (np.flatnonzero(pixels[:, : frame.width].any(axis)) for axis in (1, 0))
        if not len(rows):
            return Drawn(np.zeros((0, 0), np.uint8), 0, 0)
        inked = pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return Drawn(inked, frame.x_origin + int(columns[0]), frame.y_origin + int(rows[0]))

    def draw_character(self, character: str, em: float) -> Drawn:
        return self.draw([(self.glyph(character), 0, 0)], em)

    @cached_property
    def cell(self) -> int:
        """The advance that narrow and wide characters share in a font of fixed cells, and 0 in any other."""
        advances = {self.shaper.get_glyph_h_advance(self.glyph(one)) for one in "01IMim" if self.has(one)}
        return advances.pop() if len(advances) == 1 and self.has("1") else 0

    @cached_property
    def _uses(self) -> Counter[int]:
        """How many characters the character map gives each glyph."""
        return Counter(map(self.shaper.get_nominal_glyph, self.face.unicodes))

    def _is_placeholder(self, glyph: int) -> bool:
        if self._uses[glyph] <= MOST_SHARING:
            return False
        sharing = (one for one in map(chr, self.face.unicodes) if self.glyph(one) == glyph and one.isalnum())
        return len({unicodedata.normalize("NFKD", one)[0].casefold() for one in sharing}) > MOST_SHARING

    def _fault(self, glyph: int) -> str:
        edges = self.edges(glyph)
        if glyph == 0 or (edges and max(map(abs, edges)) > LARGEST_GLYPH * self.em):
            return "false"
        if edges is None or not (pixels := self.draw([(glyph, 0, 0)], 24).pixels).size:
            return "empty" if glyph in self._uses else ""  # shaping may use blanks of its own
        is_box = edges == self.edges(0) and np.array_equal(pixels, self.draw([(0, 0, 0)], 24).pixels)
        return "false" if is_box or self._is_placeholder(glyph) else ""

    def shows(self, glyph: int, character: str) -> bool:
        """Character maps also list glyphs that are empty, or that are the box for a missing glyph."""
        if glyph not in self._faults:
            self._faults[glyph] = self._fault(glyph)
        return self._faults[glyph] == "" or (self._faults[glyph] == "empty" and is_unseen(character))

    def overprints(self, first: tuple[int, int, int], second: tuple[int, int, int]) -> bool:
        """Whether much of one placed glyph's ink is lost under the other's."""
        inks = [int(self.draw(glyphs, 48).pixels.sum()) for glyphs in ([first], [second], [first, second])]
        return inks[0] + inks[1] - inks[2] > MOST_OVERPRINT * min(inks[:2])

    def has(self, character: str) -> bool:
        return self.shows(self.glyph(character), character)


_outlines = lru_cache(4096)(Outlines)


def outlines(font: Font) -> Outlines:
    """The same object for as long as the file stays the same."""
    return _outlines(font, font.path.stat().st_mtime_ns)
