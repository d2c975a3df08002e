"""The sheets of a spreadsheet's own file, as the user sees them."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plumbing.errors import NOTICES, InputError
from plumbing.grids import Grid, Row
from plumbing.plain import MAX_TEXT_BYTES

EXACT_BELOW = 10**15  # spreadsheets keep 15 digits
LINK_FORMULA = re.compile(r'HYPERLINK\(\s*(?:"([^"]*)"\s*[,;)])?', re.IGNORECASE)
COMPUTED_LINK = "an address that a formula computes"


class _Stored(str):
    """A number, date or truth value, whose cell's format decides what is shown."""

    value: object
    number_format: str | None


def _cell(value: object, number_format: str | None = None) -> str:
    if value is None or isinstance(value, str):
        return (value or "").strip()
    cell = _Stored(f"{value:.15g}" if isinstance(value, float) else value)
    cell.value, cell.number_format = value, number_format
    return cell


@dataclass
class Sheet(Grid):
    """Only filled cells are kept, so a stray one far away costs nothing. Rows and columns count from 1."""

    name: str
    place: str
    cells: dict[int, dict[int, str]] = field(default_factory=dict)
    links: dict[tuple[int, int], str] = field(default_factory=dict)
    hidden_rows: list[int] = field(default_factory=list)
    first_column: int = 2**31

    def add(self, number: int, cells: dict[int, str]) -> None:
        if filled := {column: cell for column, cell in cells.items() if cell}:
            self.cells[number], self.first_column = filled, min(self.first_column, *filled)

    def rows(self) -> Iterator[Row]:
        for number, cells in self.cells.items():
            yield Row(number, [cells.get(column, "") for column in range(self.first_column, max(cells) + 1)])

    def link(self, row: Row, column: int) -> str | None:
        return self.links.get((row.number, column + self.first_column))

    def shown(self, row: Row, column: int) -> str:
        cell = row.cell(column)
        if not isinstance(cell, _Stored):
            return cell
        if text := _formatted(cell):
            return text
        raise InputError(
            f"{self.place} {row.number} holds a number or date that is not stored as it is shown: "
            "format the column as text and type it again, or save the sheet as CSV"
        )


def read_sheets(path: Path) -> list[Sheet]:
    """Read the visible sheets that hold something."""
    with path.open("rb") as file:
        content = file.read(min(path.stat().st_size, MAX_TEXT_BYTES) + 1)
    read = _xlsx_sheets if path.suffix.lower() in (".xlsx", ".xlsm") else _other_sheets
    try:
        if max(len(content), _unpacked_bytes(content)) > MAX_TEXT_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_TEXT_BYTES // 2**20} MB, unpacked")
        with warnings.catch_warnings(action="ignore"):
            return [sheet for sheet in read(path, io.BytesIO(content)) if sheet.cells]
    except InputError:
        raise
    except Exception as error:  # the parsers raise whatever they meet
        raise InputError(f"cannot read {path} as a workbook ({error}): save it as .xlsx or CSV") from None


def _unpacked_bytes(content: bytes) -> int:
    if not content.startswith(b"PK"):
        return 0
    return sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())


def _xlsx_sheets(path: Path, file: io.BytesIO) -> Iterator[Sheet]:
    """Read with openpyxl's own parser: its public readers fill in every empty cell, or drop the links."""
    import openpyxl
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.packaging.relationship import get_dependents, get_rels_path
    from openpyxl.utils.cell import range_boundaries
    from openpyxl.utils.escape import unescape
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Any) -> dict[str, Any]:
            cell = super().parse_cell(element)
            if formula := LINK_FORMULA.search(element.findtext(FORMULA_TAG) or ""):
                # With one argument, the cell shows its own address.
                has_label = re.search(r"[,;]\s*[^,;]*\)\s*$", formula.string)
                if target := formula[1] or (has_label and COMPUTED_LINK):
                    sheet.links[cell["row"], cell["column"]] = target
                    cell["value"] = cell["value"] or formula[1]
            return cell

    def text(cell: dict[str, Any]) -> str:
        if cell["value"] is None or isinstance(cell["value"], str):
            return _cell(unescape(cell["value"] or ""))
        return _cell(cell["value"], ReadOnlyCell(source, **cell).number_format)

    book: Any = openpyxl.load_workbook(file, read_only=True)
    for source in (one for one in book.worksheets if one.sheet_state == "visible"):
        sheet = Sheet(source.title, f"{path}, sheet {source.title!r}, row")
        parser = Parser(source._get_source(), source._shared_strings, True, book.epoch, book._date_formats)
        for number, cells in parser.parse():
            texts = {cell["column"]: text(cell) for cell in cells}
            if parser.row_dimensions.pop(str(number), {}).get("hidden") not in ("1", "true"):
                sheet.add(number, texts)
            elif any(texts.values()):
                sheet.hidden_rows.append(number)
        if links := [link for link in parser.hyperlinks.hyperlink if link.id]:
            related = get_dependents(book._archive, get_rels_path(source._worksheet_path))
            targets = {one.Id: one.Target for one in related}
            for link in links:
                left, top, right, bottom = range_boundaries(link.ref)
                target = targets[link.id] + f"#{link.location}" * bool(link.location)
                for number in range(top, bottom + 1):
                    columns = (column for column in sheet.cells.get(number, ()) if left <= column <= right)
                    sheet.links |= {(number, column): target for column in columns}
        yield sheet


def _other_sheets(path: Path, file: io.BytesIO) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(file)
    NOTICES.info("In a %s file, hidden rows are read too and links are not seen: .xlsx has both", path.suffix)
    for name in (one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible):
        sheet = Sheet(name, f"{path}, sheet {name!r}, row")
        source: Any = book.get_sheet_by_name(name, load_merged_cells=False, load_hyperlinks=False)
        for number, values in enumerate(source.iter_rows(preserve_errors=True) if source.start else (), 1):
            plain = (value.value if isinstance(value, CellError) else value for value in values)
            sheet.add(number, dict(enumerate(map(_cell, plain), 1)))
        yield sheet


def _formatted(cell: _Stored) -> str | None:
    """Show the cell's value, if its format is one of those that look the same in every language."""
    value, number_format = cell.value, cell.number_format
    if number_format is None:
        return None
    if isinstance(value, datetime.datetime):
        is_iso = re.fullmatch("yyyy-mm-dd(;@)?", number_format.lower().replace("\\", ""))
        return str(value.date()) if is_iso else None
    if isinstance(value, bool) or not isinstance(value, int | float) or abs(value) >= EXACT_BELOW:
        return None
    if number_format in ("General", "@"):
        return None if "e" in cell else str(cell)
    zeros = re.fullmatch("0+", number_format)
    return f"{int(value):0{len(number_format)}}" if zeros and value == int(value) >= 0 else None
