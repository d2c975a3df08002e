"""What a workbook holds besides its cells' text."""

import tracemalloc

import openpyxl
import pytest

from inference.codes.messages import read_messages
from plumbing.errors import InputError


def workbook(folder, change):
    book = openpyxl.Workbook()
    for row in (
        ("name", "url", "Captions"),
        ("a", "https://example.org/a", "One"),
        ("b", "example.org/b", "Two"),
    ):
        book.active.append(row)
    change(book.active)
    book.save(folder / "links.xlsx")
    return folder / "links.xlsx"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("value", '=HYPERLINK("https://example.org/b","Open menu")'),
        ("hyperlink", "https://example.org/new"),
        ("hyperlink", "https://example.org/b/other"),
    ],
)
def test_a_cell_that_links_elsewhere_is_never_encoded_as_its_text(tmp_path, name, value):
    path = workbook(tmp_path, lambda sheet: setattr(sheet["B3"], name, value))
    if name == "value":  # no spreadsheet has computed its text
        assert read_messages(path)[1].text == "https://example.org/b"
    else:
        with pytest.raises(InputError, match="row 3 shows a text but links elsewhere"):
            read_messages(path)


def test_a_link_to_the_cells_own_address_and_captions_are_taken(tmp_path):
    path = workbook(tmp_path, lambda sheet: setattr(sheet["B3"], "hyperlink", "http://example.org/b/"))
    assert [(one.text, one.caption) for one in read_messages(path)][1] == ("example.org/b", "Two")


def test_hidden_rows_are_left_out_with_a_notice(tmp_path, caplog):
    path = workbook(tmp_path, lambda sheet: setattr(sheet.row_dimensions[2], "hidden", True))
    with caplog.at_level("INFO", "scangan"):
        assert [one.name for one in read_messages(path)] == ["b"]
    assert "hidden" in caplog.text and "row 2" in caplog.text


def test_a_stray_cell_far_away_costs_nothing(tmp_path):
    path = workbook(tmp_path, lambda sheet: sheet.cell(5000, 16384, " "))
    tracemalloc.start()
    assert len(read_messages(path)) == 2
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
