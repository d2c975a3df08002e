"""A whole batch as one PDF: rows of codes on pages, each with crop marks."""

from typing import BinaryIO

from dataset_utils.user_input import InputError, unknown
from inference.codes.pdf import POINTS_PER_INCH, Artwork, Line, PdfWriter
from inference.codes.sizes import MM_PER_INCH

POINTS_PER_MM = POINTS_PER_INCH / MM_PER_INCH
PAGES_MM = {
    "a4": (210, 297),
    "a3": (297, 420),
    "letter": (215.9, 279.4),
    "tabloid": (279.4, 431.8),
    "single": None,
}
MARGIN, MARK_GAP, MARK_LENGTH = (millimetres * POINTS_PER_MM for millimetres in (6, 1, 3))
AROUND = MARK_GAP + MARK_LENGTH  # each code's room for its marks


def page_points(name: str, width: float, height: float) -> tuple[float, float]:
    """A page that holds a picture of that size. With `single`, each code has a page of its own size."""
    if name.lower() not in PAGES_MM:
        raise unknown("--sheet", name, PAGES_MM)
    needed = width + 2 * (AROUND + MARGIN), height + 2 * (AROUND + MARGIN)
    if (millimetres := PAGES_MM[name.lower()]) is None:
        return needed
    page = millimetres[0] * POINTS_PER_MM, millimetres[1] * POINTS_PER_MM
    if needed[0] > page[0] or needed[1] > page[1]:
        raise InputError(
            f"a code {width / POINTS_PER_MM:.0f} mm wide does not fit --sheet {name}: try --sheet single"
        )
    return page


class PrintSheet:
    def __init__(self, file: BinaryIO, icc_profile: bytes, page: str) -> None:
        self._writer, self._name = PdfWriter(file, icc_profile), page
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
            self._page = page_points(self._name, width, height)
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
