"""A whole batch as one PDF: rows of codes with crop marks, or a code on each pre-cut label."""

from typing import BinaryIO

import numpy as np

from inference.codes.formats import FileFormat
from inference.codes.labels import LABELS, LabelGrid, label_grid
from inference.codes.pdf import POINTS_PER_INCH, Artwork, Line, PdfWriter
from inference.codes.sizes import MM_PER_INCH
from plumbing.errors import OPTION, InputError, unknown

POINTS_PER_MM = POINTS_PER_INCH / MM_PER_INCH
PAGES_MM = {
    "a4": (210, 297),
    "a3": (297, 420),
    "letter": (215.9, 279.4),
    "tabloid": (279.4, 431.8),
    "single": None,
}
MARGIN, MARK_GAP, MARK_LENGTH = (millimetres * POINTS_PER_MM for millimetres in (6, 1, 3))
SAFE_MM = 1  # inside a label's edge, since printers feed unevenly
AROUND = MARK_GAP + MARK_LENGTH  # each code's room for its marks


def _page_points(name: str, width: float, height: float) -> tuple[float, float]:
    """A page that holds a picture of that size. With `single`, each code has a page of its own size."""
    if name.lower() not in PAGES_MM:
        raise unknown(OPTION.sheet, name, [*PAGES_MM, *LABELS])
    needed = width + 2 * (AROUND + MARGIN), height + 2 * (AROUND + MARGIN)
    if (millimetres := PAGES_MM[name.lower()]) is None:
        return needed
    page = millimetres[0] * POINTS_PER_MM, millimetres[1] * POINTS_PER_MM
    if needed[0] > page[0] or needed[1] > page[1]:
        raise InputError(
            f"a code {width / POINTS_PER_MM:.0f} mm wide does not fit {OPTION.sheet} {name}: "
            f"try {OPTION.sheet} single"
        )
    return page


def label_size_mm(name: str, band: float) -> float | None:
    """Give the width of a code that fills a label, over a caption `band` of that width high."""
    grid = label_grid(name, PAGES_MM)
    return float(min((grid.label - 2 * SAFE_MM) / (1, 1 + band))) if grid else None


def require_room(name: str, width: float, height: float, bleed: float) -> None:
    """Refuse a picture of so many points that does not fit the page or the label."""
    if not (grid := label_grid(name, PAGES_MM)):
        _page_points(name, width, height)
    elif max(np.subtract((width - 2 * bleed, height - 2 * bleed), POINTS_PER_MM * grid.label)) > 0.5:
        sizes = "{:.0f} x {:.0f} mm does not fit a label of {:g} x {:g}"
        raise InputError(
            f"a code of {sizes.format(width / POINTS_PER_MM, height / POINTS_PER_MM, *grid.label)}: "
            f"leave out {OPTION.size_mm}"
        )


def print_sheet(file: BinaryIO, file_format: FileFormat, name: str) -> MarkedSheet | LabelSheet:
    writer, grid = PdfWriter(file, file_format.profile, file_format.to_cmyk), label_grid(name, PAGES_MM)
    return LabelSheet(writer, grid) if grid else MarkedSheet(writer, name)


class LabelSheet:
    def __init__(self, writer: PdfWriter, grid: LabelGrid) -> None:
        self._writer, self._page, self._middles = (
            writer,
            POINTS_PER_MM * grid.page,
            POINTS_PER_MM * grid.middles,
        )
        self._filled = 0

    def add(self, artwork: Artwork) -> None:
        if self._filled == len(self._middles):
            self._writer.end_page(*self._page)
            self._filled = 0
        (x, y), (width, height, _) = self._middles[self._filled], artwork.points
        self._writer.place(artwork, x - width / 2, self._page[1] - y - height / 2)
        self._filled += 1

    def close(self) -> None:
        self._writer.end_page(*self._page)
        self._writer.close()


class MarkedSheet:
    def __init__(self, writer: PdfWriter, page: str) -> None:
        self._writer, self._name = writer, page
        self._marks: list[Line] = []
        self._page = (0.0, 0.0)
        self._left = self._top = self._row = 0.0  # where the next code goes, and its row's height

    def add(self, artwork: Artwork) -> None:
        width, height, bleed = artwork.points
        room = width + 2 * AROUND, height + 2 * AROUND
        if self._left + room[0] > self._page[0] - MARGIN + 1e-6:
            self._left, self._top, self._row = MARGIN, self._top - self._row, 0
        if self._top - room[1] < MARGIN - 1e-6 or room[0] > self._page[0] - 2 * MARGIN + 1e-6:
            self._end_page()
            self._page = _page_points(self._name, width, height)
            self._left, self._top, self._row = MARGIN, self._page[1] - MARGIN, 0
        left, bottom = self._left + AROUND, self._top - AROUND - height
        self._writer.place(artwork, left, bottom)
        for x, trim_x, across in ((left, left + bleed, -1), (left + width, left + width - bleed, 1)):
            for y, trim_y, up in (
                (bottom, bottom + bleed, -1),
                (bottom + height, bottom + height - bleed, 1),
            ):
                self._marks.append((x + across * MARK_GAP, trim_y, x + across * AROUND, trim_y))
                self._marks.append((trim_x, y + up * MARK_GAP, trim_x, y + up * AROUND))
        self._left, self._row = self._left + room[0], max(self._row, room[1])

    def _end_page(self) -> None:
        if self._marks:
            self._writer.end_page(*self._page, marks=self._marks)
        self._marks = []

    def close(self) -> None:
        self._end_page()
        self._writer.close()
