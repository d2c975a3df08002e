"""The sheets of a spreadsheet's own file, as the user sees them."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from dataset_utils.files.grids import Grid, Row
from dataset_utils.files.plain import MAX_TEXT_BYTES
from dataset_utils.user_input import InputError

EXACT_BELOW = 10**15  # spreadsheets keep 15 digits


def read_sheets(path: Path) -> list["Sheet"]:
    """The visible sheets that hold something."""
    with path.open("rb") as file:
        content = file.read(MAX_TEXT_BYTES + 1)
    try:
        if max(len(content), _unpacked_bytes(content)) > MAX_TEXT_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_TEXT_BYTES // 2**20} MB, unpacked")
        modern = path.suffix.lower() in (".xlsx", ".xlsm")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            Sheet(
                path,
                book.get_sheet_by_name(sheet.name, load_merged_cells=False, load_hyperlinks=modern),
                content if modern else None,
            )
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read {path} as a workbook ({error}): save it as .xlsx or CSV") from None
    return [sheet for sheet in sheets if sheet.head]


def _unpacked_bytes(content: bytes) -> int:
    if not content.startswith(b"PK"):
        return 0
    return sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())


class _Stored(str):
    """A number, date or truth value, whose cell's format decides what is shown."""

    value: object


def _cell(value: object) -> str:
    if isinstance(value, str | CellError):
        return value.strip() if isinstance(value, str) else value.value
    cell = _Stored(f"{value:.15g}" if isinstance(value, float) else value)
    cell.value = value
    return cell


class Sheet(Grid):
    def __init__(self, path: Path, sheet: CalamineSheet, xlsx: bytes | None) -> None:
        self.name, self.place = sheet.name, f"{path}, sheet {sheet.name!r}, row"
        self._sheet, self._xlsx = sheet, xlsx
        self._links = {link.range[0]: link.target for link in sheet.hyperlinks} if xlsx else {}

    def rows(self) -> Iterator[Row]:
        if self._sheet.start:
            rows: Any = self._sheet.iter_rows(preserve_errors=True)
            for number, values in enumerate(rows, 1):
                if any(cells := [_cell(value) for value in values]):
                    yield Row(number, cells)

    def _position(self, row: Row, column: int) -> tuple[int, int]:
        """On the sheet, from zero. Rows come from its top, but only from its first column in use."""
        return row.number - 1, column + (self._sheet.start or (0, 0))[1]

    def link(self, row: Row, column: int) -> str | None:
        return self._links.get(self._position(row, column))

    def shown(self, row: Row, column: int) -> str:
        cell = row.cell(column)
        if not isinstance(cell, _Stored):
            return cell
        if self._xlsx and (text := _formatted(cell, self._formats.get(self._position(row, column), ""))):
            return text
        raise InputError(
            f"{self.place} {row.number} holds a number or date that is not stored as it is shown: "
            "format the column as text and type it again, or save the sheet as CSV"
        )

    @cached_property
    def _formats(self) -> dict[tuple[int, int], str]:
        """Calamine does not give them. This reader does, but slowly, so only numbers pay for it."""
        import openpyxl

        with warnings.catch_warnings(action="ignore"):
            sheet = openpyxl.load_workbook(io.BytesIO(self._xlsx or b""), read_only=True)[self.name]
            sheet.reset_dimensions()
            return {
                (cell.row - 1, cell.column - 1): cell.number_format
                for cells in sheet.iter_rows()
                for cell in cells
                if cell.value is not None and cell.number_format not in ("General", "@")
            }


def _formatted(cell: _Stored, number_format: str) -> str | None:
    """Only for the formats that show the same in every language."""
    value = cell.value
    if type(value) is datetime.date:
        return str(value) if number_format.lower().replace("\\", "").startswith("yyyy-mm-dd") else None
    if isinstance(value, bool) or not isinstance(value, int | float) or abs(value) >= EXACT_BELOW:
        return None
    if not number_format:
        return None if "e" in cell else str(cell)
    zeros = re.fullmatch("0+", number_format)
    return f"{int(value):0{len(number_format)}}" if zeros and value == int(value) >= 0 else None
