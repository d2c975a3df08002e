"""The one reader of users' lists and tables: it finds the header and the column, or refuses to guess."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from plumbing.errors import NOTICES, OPTION, InputError
from plumbing.grids import (
    DELIMITERS,
    LINE,
    WHOLE_LINES,
    Grid,
    Row,
    TextGrid,
    quoted_by_a_spreadsheet,
    quotes_are_paired,
)
from plumbing.plain import read_exact_text

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
LINK = re.compile(r"[a-z][a-z\d+.-]*://|www\.|(wifi|mailto|tel|sms|smsto|geo|begin|mecard):\S", re.IGNORECASE)
UNKNOWN_TABLE = "looks like a table, and has no heading that ScanGAN knows"
MAX_TITLE_ROWS = 4  # that only an empty row tells from data


@dataclass(frozen=True)
class Subject:
    """What a table is read for. Headings are in lower case, and in order of preference."""

    headings: tuple[str, ...]
    companions: tuple[str, ...] = ()  # other headings that show a row to be the header
    prose: bool = False  # any word may be a value, so a list needs no header and may start with "text"


@dataclass(frozen=True)
class Table:
    grid: Grid
    header: Row | None
    column: int = 0
    verbatim: bool = False  # a plain list, which no spreadsheet has touched
    alone: bool = False  # the column was taken for being the only one in the first rows

    @property
    def headings(self) -> list[str]:
        return _folded(self.header) if self.header else []

    def find(self, headings: Sequence[str]) -> int | None:
        """The column with the first of these headings that the table has, other than its main one."""
        found = (self.headings.index(heading) for heading in headings if heading in self.headings)
        return next((column for column in found if column != self.column), None)

    @property
    def sample(self) -> list[Row]:
        return [row for row in self.grid.head if not self.header or row.number > self.header.number]

    def values(self, skip_empty: bool = False) -> Iterator[tuple[Row, str]]:
        """Each row under the header, with its value in the main column."""
        grid, header = self.grid, self.header
        # A delimiter at the end of the header makes no column.
        width = max(place for place, cell in enumerate(header.cells, 1) if cell) if header else 0
        for row in grid.rows():
            if header and (row.number <= header.number or (width > 1 and row.cells == header.cells)):
                continue
            if width > self.column and isinstance(grid, TextGrid) and any(row.cells[width:]):
                raise InputError(
                    f"{grid.place} {row.number} has more cells than the header: "
                    f"quote text that holds {grid.delimiter!r}, or give every column a heading"
                )
            if skip_empty and not row.cell(self.column):
                continue
            if self.alone and len(row.filled) > 1:
                raise InputError(
                    f"{grid.place} {row.number} has a second column: choose one with {OPTION.column}"
                )
            if not (value := row.cell(self.column) if self.verbatim else grid.value(row, self.column)):
                where = (
                    f"under {header.cell(self.column)!r}"
                    if header and width > self.column
                    else f"in column {self.column + 1}"
                )
                raise InputError(f"{grid.place} {row.number} has nothing {where}")
            yield row, value


def read_table(path: Path, subject: Subject, column: str | None = None, encoding: str | None = None) -> Table:
    """`column` is a heading, or a number from 1. In a workbook, `Sheet!` may stand before it."""
    try:
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            table = _from_workbook(path, subject, column)
        else:
            advice = f"save it as UTF-8, or name its code page with {OPTION.encoding}, such as cp1252"
            table = _from_text(read_exact_text(path, encoding, advice), path, subject, column)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if table.header:
        heading = table.header.cells[table.column]
        NOTICES.info("Reading the column %r under %s %d", heading, table.grid.place, table.header.number)
    elif not table.verbatim:
        NOTICES.info("Reading column %d of %s, which has no header", table.column + 1, path)
    return table


def _from_workbook(path: Path, subject: Subject, column: str | None) -> Table:
    from plumbing.workbooks import read_sheets

    sheets = read_sheets(path)
    name, _, rest = (column or "").partition("!")
    if chosen := [sheet for sheet in sheets if rest and sheet.name.casefold() == name.casefold()]:
        sheets, column = chosen, rest
    if not sheets:
        raise InputError(f"{path} is empty")
    headed = [sheet for sheet in sheets if _find_header(sheet, subject, column)]
    if len(rivals := headed or sheets) > 1:
        raise InputError(
            f"{path} has the sheets {', '.join(repr(sheet.name) for sheet in rivals)}: choose one "
            f"and its column, as in {OPTION.column} '{rivals[0].name}!{column or subject.headings[0]}'"
        )
    if hidden := rivals[0].hidden_rows:
        more = f" and {len(hidden) - 1:,} more" * (len(hidden) > 1)
        NOTICES.info("Left out what is hidden: %s %d%s", rivals[0].place, hidden[0], more)
    return _choose_column(rivals[0], path, subject, column)


def _from_text(text: str, path: Path, subject: Subject, column: str | None) -> Table:
    suffix, place = path.suffix.lower(), f"{path}, line"
    if text.lstrip().startswith(("{\\rtf", "%PDF-")):
        raise InputError(f"{path} is a formatted document: save it as plain text or CSV")
    grids = [
        TextGrid(text, place, delimiter, delimiter != "\t" or suffix == ".csv" or quotes_are_paired(text))
        for delimiter in DELIMITERS
    ]
    tabbed = grids[0]
    is_list = suffix not in TABLE_SUFFIXES and not column
    # The delimiter is the one that parts the headings. Failing that, the one that parts most rows.
    for grid in grids:
        header = _find_header(grid, subject, column)
        doubtful = is_list and grid is not tabbed and (grid.split_share < 1 or len(grid.head) < 2)
        if header and len(header.cells) > 1 and not doubtful:
            return _choose_column(grid, path, subject, column)
    if is_list:
        for grid in grids:
            columns = range(1, len(grid.head[0].cells)) if grid.split_share == 1 else ()
            if any(_heading_over_links(grid, place) for place in columns):
                raise _which_column(grid, path, UNKNOWN_TABLE)
        return _from_list(tabbed, path, subject)
    single = replace(tabbed, delimiter=WHOLE_LINES) if suffix == ".csv" else tabbed
    likeliest = max(grids if suffix == ".csv" or column else [tabbed], key=lambda grid: grid.split_share)
    if likeliest.split_share > 0.5 and not _find_header(single, subject, column):
        return _choose_column(likeliest, path, subject, column)
    return _choose_column(single, path, subject, column)


def _from_list(tabbed: TextGrid, path: Path, subject: Subject) -> Table:
    """A text a line, exactly, unless the file shows that a spreadsheet wrote it."""
    text, head = tabbed.text, tabbed.head
    if inner_tab := re.search(r"\S *+\t[\t ]*+\S", text):
        if any(len(row.filled) > 1 for row in head):
            raise _which_column(tabbed, path, UNKNOWN_TABLE)
        number = len(LINE.findall(text, 0, inner_tab.end()))
        raise InputError(
            f"{path}, line {number} holds a tab, like a table: remove it, or give {OPTION.column}"
        )
    headed = len(head) > 1 and head[0].filled[0].casefold() in subject.headings
    quoted = quoted_by_a_spreadsheet(text, likely=headed)
    if headed and (quoted or not subject.prose):
        return _choose_column(tabbed, path, subject, None)
    return Table(replace(tabbed, delimiter=WHOLE_LINES, quoted=quoted), None, verbatim=not quoted)


def _folded(row: Row) -> list[str]:
    return [_heading(cell) for cell in row.cells]


def _heading(text: str) -> str:
    return " ".join(text.casefold().split())


def _find_header(grid: Grid, subject: Subject, column: str | None) -> Row | None:
    """A row of data can say "URL" too, so a header holds no link, and only titles stand above it."""
    known = {*subject.headings, *subject.companions}
    numbered = column is not None and column.isdecimal()
    wanted = {_heading(column)} if column and not numbered else known if numbered else set(subject.headings)
    for position, row in enumerate(grid.head):
        cells, above = set(_folded(row)), grid.head[:position]
        if not cells & wanted or any(map(LINK.match, row.cells)):
            continue
        if (
            (column and not numbered)
            or (cells & known - set(subject.headings) and len(cells & known) > 1)
            or all(len(title.filled) < len(row.filled) or _is_comment(title) for title in above)
            or (position == 1 and _groups_headings(above[0], row, subject))
            or (position <= MAX_TITLE_ROWS and _set_apart(above, row))
        ):
            return row
    return None


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith(("# ", "sep="))


def _groups_headings(first: Row, second: Row, subject: Subject) -> bool:
    return (
        subject.headings[0] in _folded(second)
        and len(second.filled) > 1
        and not set(_folded(first)) & {*subject.headings, *subject.companions}
        and not any(LINK.match(cell) or cell.isdecimal() for cell in first.cells + second.cells)
    )


def _set_apart(above: list[Row], row: Row) -> bool:
    return row.number > above[-1].number + 1 and not any(LINK.match(title.filled[0]) for title in above)


def _choose_column(grid: Grid, path: Path, subject: Subject, column: str | None) -> Table:
    header = _find_header(grid, subject, column)
    if column and column.isdecimal():
        if not 1 <= int(column[:9]) <= max((len(row.cells) for row in grid.head), default=0):
            raise _which_column(grid, path, f"has no column {column}")
        place = int(column) - 1
        header = header or _heading_over_links(grid, place)
        if header and not header.cell(place):
            raise _which_column(grid, path, f"has no heading over column {column}")
        return Table(grid, header, place)
    if header is None:
        if column:
            raise _which_column(grid, path, f"has no column {column!r}")
        return _only_column(grid, path, subject)
    headings = _folded(header)
    wanted = [
        heading for heading in ([_heading(column)] if column else subject.headings) if heading in headings
    ]
    table = Table(grid, header, headings.index(wanted[0]))
    if headings.count(wanted[0]) > 1:
        raise _which_column(grid, path, f"has two columns {wanted[0]!r}", header)
    if not column and (len(wanted) > 1 if subject.prose else _is_doubtful(table, subject)):
        raise _which_column(grid, path, "has more than one column that could be meant", header)
    return table


def _is_doubtful(table: Table, subject: Subject) -> bool:
    """A column "text" beside the links is their caption, and one that holds "URL" tells their kinds."""
    heading = table.headings[table.column]
    values = [row.cell(table.column) for row in table.sample]
    if heading == subject.headings[0] or (any(map(LINK.match, values)) and heading != "text"):
        return False
    return (
        any(value.casefold() in subject.headings for value in values)
        or any(
            LINK.match(cell) for row in table.sample for cell in row.cells if cell != row.cell(table.column)
        )
        or (heading == "text" and any(re.search(r"\b(qr|link|url)s?\b", other) for other in table.headings))
    )


def _only_column(grid: Grid, path: Path, subject: Subject) -> Table:
    used = {place for row in grid.head for place, cell in enumerate(row.cells) if cell} or {0}
    if len(used) == 1:
        (place,) = used
        header = _heading_over_links(grid, place)
        if subject.prose or header or all(LINK.match(row.cell(place)) for row in grid.head[:1]):
            return Table(grid, header, place, alone=True)
    names = ", ".join(map(repr, subject.headings[:4]))
    raise _which_column(grid, path, f"needs a header row with one of {names}")


def _heading_over_links(grid: Grid, column: int) -> Row | None:
    links = [bool(LINK.match(row.cell(column))) for row in grid.head]
    is_heading = len(links) > 1 and not links[0] and all(links[1:]) and _is_wording(grid.head[0])
    return grid.head[0] if is_heading and "." not in grid.head[0].cell(column) else None


def _is_wording(row: Row) -> bool:
    """False for a row with any part of a link or a login in it, which must not be printed."""
    return not any(re.search(r"[:=@?]\S|\w/\w.*/", cell) for cell in row.cells)


def _which_column(grid: Grid, path: Path, fault: str, header: Row | None = None) -> InputError:
    header = header or max(grid.head, key=lambda row: len(row.filled), default=None)
    if header is None or not _is_wording(header):
        return InputError(f"{path} {fault}: add a header, or give a column's number, as in {OPTION.column} 1")
    headings = ", ".join(repr(cell[:40]) for cell in header.filled[:30])
    return InputError(
        f"{path} {fault}: choose from {headings} with {OPTION.column}, "
        "or give it a number if there is no header"
    )
