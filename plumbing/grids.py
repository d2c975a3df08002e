"""Rows of cells, from delimited text. What they mean is for `tables` to say."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from plumbing.errors import InputError

DELIMITERS = "\t,;|"
WHOLE_LINES = "\0"  # a delimiter that no text holds
HEAD_ROWS = 50
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
DESTROYED_VALUE = re.compile(
    r"#(N/A|N/D|NV|N/B|GETTING_DATA|[¡¿]?[^\Wa-z\d_]{3,}(/0)?[!?])|#{5,}|Err:\d{3}|[-+]?\d([.,]\d+)?E\+\d\d+"
)
_CELL = r'(?<![^\t\r\n]) *+"((?:[^"{}]|"")*+)"(?=[\t\r\n]|\Z)'
QUOTED_CELL, QUOTED_ON_ONE_LINE = re.compile(_CELL.format("")), re.compile(_CELL.format(r"\r\n"))


class Row(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Grid:
    """Rows that hold something, without the spaces around their cells."""

    place: str  # with a row's number after it, this names the row

    def rows(self) -> Iterator[Row]:
        raise NotImplementedError

    @cached_property
    def head(self) -> list[Row]:
        """The first rows, up to any fault. Reading all the rows reports that."""
        head: list[Row] = []
        with suppress(InputError):
            head.extend(islice(self.rows(), HEAD_ROWS))
        return head

    def shown(self, row: Row, column: int) -> str:
        """The text that the user sees in the cell."""
        return row.cell(column)

    def roughly(self, row: Row, column: int) -> str:
        """The same where that is known, and otherwise what is stored. Good enough for a name."""
        try:
            return self.shown(row, column)
        except InputError:
            return str(row.cell(column))

    def link(self, row: Row, column: int) -> str | None:
        """Where a click on the cell leads."""
        return None

    def value(self, row: Row, column: int) -> str:
        """What is shown, unless a spreadsheet has put an error or a rounded number there."""
        text = self.shown(row, column)
        if DESTROYED_VALUE.fullmatch(text):
            raise InputError(
                f"{self.place} {row.number} holds {text}, so a spreadsheet has destroyed its value: "
                "mend the cell, and format the column as text"
            )
        return text


@dataclass
class TextGrid(Grid):
    text: str
    place: str
    delimiter: str
    quoted: bool

    def rows(self) -> Iterator[Row]:
        lines = (line[0] for line in LINE.finditer(self.text))
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        reader = csv.reader(
            lines, delimiter=self.delimiter, quoting=quoting, skipinitialspace=True, strict=True
        )
        number = 1
        try:
            for cells in reader:
                if any(cells := [cell.strip() for cell in cells]) and not self._is_fence(cells):
                    yield Row(number, cells)
                number = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{self.place} {number} is not valid CSV ({error}): check its quotes") from None

    def _is_fence(self, cells: list[str]) -> bool:
        """Markdown's, around a table that was copied from a chat."""
        return cells[0].startswith("```") and self.text.startswith("```")

    @property
    def split_share(self) -> float:
        """The share of the first rows that the delimiter splits."""
        return sum(len(row.cells) > 1 for row in self.head) / max(1, len(self.head))


def quotes_are_paired(text: str) -> bool:
    """Whether every tab-delimited cell that opens with a quote is quoted as a spreadsheet would do it."""
    return not re.search(r'(?<![^\t\r\n]) *+"', QUOTED_CELL.sub("x", text))


def quoted_by_a_spreadsheet(text: str, likely: bool) -> bool:
    """For tab-delimited lines whose quotes are normally part of the text.

    A spreadsheet leaves no quote bare, and quotes either every cell or only those that need it.
    That leaves cells like "1,000", which only `likely` can decide.
    """
    if '"' not in text or '"' in QUOTED_ON_ONE_LINE.sub("", text):
        return False
    if '"\t' in text:
        return True
    cells = QUOTED_ON_ONE_LINE.findall(text)
    return all(re.search(r'[,;"\t]', cell) for cell in cells) and (likely or any('"' in c for c in cells))
