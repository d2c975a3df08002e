"""Reading word lists, and the label files of folders of word pictures."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path, PureWindowsPath

from plumbing.errors import InputError
from plumbing.grids import DELIMITERS, LINE, TextGrid, quoted_by_a_spreadsheet
from plumbing.invisible import as_labels
from plumbing.pictures import SUFFIXES
from plumbing.plain import read_exact_text
from plumbing.tables import Subject, Table, read_table

WORDS = Subject(
    ("word", "text", "label", "words", "texts", "labels", "transcription"),
    ("path", "file", "filename"),
    prose=True,
)
PICTURE_NAME = re.compile(rf"({'|'.join(map(re.escape, SUFFIXES))})\b", re.IGNORECASE)
GUESS, NOT_PLAIN_TEXT = "guess", re.compile(r"""[-=+@'"(.$\d]|(?i:true|false|[a-z]{3}[- ]?\d+)$""")
LABEL_FILES = ("labels.tsv", "gt.txt", "rec_gt.txt")
LATIN_SCRIPTS = frozenset({"latin", "english", "french", "italian"})
ILLEGIBLE = "###"  # ICDAR's mark for a word that nobody could read
ICDAR_LINE = re.compile(r'([^,]+),\s*"(.*)"')
MLT_LINE = re.compile(r"([^,]+),\s*([A-Za-z]+)\s*,(.*)")


def read_words(path: Path, column: str | None = None, encoding: str | None = None) -> list[str]:
    """One text a line or row, in order and with repeats, without the spaces around it."""
    table = read_table(path, WORDS, column, encoding)
    texts = as_labels(_text(text, table.grid.place, row.number) for row, text in table.values())
    words = list(filter(None, texts))
    if not words:
        raise InputError(f"{path} holds no words: write one on each line")
    return words


def find_labels(folder: Path) -> Path | None:
    return next(filter(Path.is_file, (folder / name for name in LABEL_FILES)), None)


def read_labelled(folder: Path) -> list[tuple[Path, str]]:
    """Each picture and its text, from labels.tsv or from a gt.txt of MLT or ICDAR 2015."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder" if folder.exists() else f"{folder} does not exist")
    if not (label_file := find_labels(folder)):
        raise InputError(f"{folder} has no labels.tsv (path<TAB>text), and no gt.txt or rec_gt.txt")
    labels = read_ground_truth(label_file) if label_file.name == "gt.txt" else read_tsv(label_file)
    if not labels:
        raise InputError(f"{label_file} holds no usable labels")
    texts = as_labels(text for _, text in labels)
    labelled = [(folder / name, text) for (name, _), text in zip(labels, texts, strict=True)]
    for picture, _ in labelled:
        if not picture.is_file():
            raise InputError(f"{label_file} names the picture {picture}, which does not exist")
    return labelled


def read_tsv(path: Path) -> list[tuple[str, str]]:
    """`path<TAB>text` lines. Quotes are part of the text, unless a spreadsheet has clearly added them."""
    table, pictures = _label_table(path)
    labels = []
    has_guesses = GUESS in table.headings  # a list of crops to label, of which any may be done
    for row, text in table.values(skip_empty=has_guesses):
        if has_guesses:
            text = _as_typed(text, row.cell(table.headings.index(GUESS)), f"{path}, line {row.number}")
        name = row.cell(pictures).replace("\\", "/")
        if not _is_picture(name):
            raise InputError(
                f"{path}, line {row.number}: expected a picture's path first, found {name[:60]!r}"
            )
        if len(row.filled) > 2 and not set(table.headings) & set(WORDS.headings):
            raise InputError(f"{path}, line {row.number}: remove extra columns, or head the labels 'text'")
        labels.append((name, _text(text, table.grid.place, row.number)))
    return labels


def _is_picture(name: str) -> bool:
    return re.sub(r"#\d+$", "", name).lower().endswith(SUFFIXES)


def as_cell(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would take for a number, a date or a formula."""
    return "'" * bool(NOT_PLAIN_TEXT.match(text)) + text


def _as_typed(text: str, guess: str, place: str) -> str:
    if text.startswith("'") and NOT_PLAIN_TEXT.match(text[1:]):
        return text[1:]
    if text.isdecimal() and guess.startswith("'0") and len(text) < len(guess) - 1:
        raise InputError(f"{place}: a spreadsheet may have dropped zeros from {text}: put ' before the label")
    return text


def _label_table(path: Path) -> tuple[Table, int]:
    """The table of the labels, and its column of pictures. The header is the last row that names none."""
    text = _content(path)
    grid = TextGrid(text, f"{path}, line", "\t", quoted=False)
    if not grid.split_share:
        grids = (replace(grid, delimiter=delimiter, quoted=True) for delimiter in DELIMITERS)
        grid = max(grids, key=lambda grid: grid.split_share)
    if grid.head and not grid.split_share:
        raise InputError(f"{path}, line {grid.head[0].number}: expected path<TAB>text")
    above = list(takewhile(lambda row: not PICTURE_NAME.search("\t".join(row.cells)), grid.head))
    resaved = bool(above) or "\r" in text  # ScanGAN writes neither
    if grid.delimiter == "\t":
        grid = replace(grid, quoted=quoted_by_a_spreadsheet(text, likely=resaved))
    header = grid.head[len(above) - 1] if 0 < len(above) <= len(grid.head) else None
    table = Table(grid, header, -1, verbatim=not (resaved or grid.quoted))
    if (column := table.find(WORDS.headings)) is not None and table.sample:
        cells = enumerate(table.sample[0].cells)
        pictures = next((place for place, cell in cells if place != column and _is_picture(cell)), 0)
        return replace(table, column=column), pictures
    if header and any(re.search(r"\w\.\w{3,4}$", row.cells[0]) and row.cell(1) for row in above[1:]):
        header = grid.head[0]  # the rest are labels with faulty paths
    return replace(table, header=header, column=1), 0


def read_ground_truth(path: Path) -> list[tuple[str, str]]:
    """The legible Latin words of `file, "text"` (ICDAR 2015) or `file,script,text` (MLT) lines."""
    labels = []
    for number, line in _lines(path):
        if match := ICDAR_LINE.fullmatch(line):
            name, text = match[1], re.sub(r'\\(["\\])', r"\1", match[2])
        elif match := MLT_LINE.fullmatch(line):
            name, text = match[1], match[3] if match[2].lower() in LATIN_SCRIPTS else ""
        else:
            raise InputError(
                f'{path}, line {number}: expected file, "text" or file,script,text, found {line[:60]!r}'
            )
        picture = PureWindowsPath(name.strip())  # splits at both kinds of slash
        if picture.anchor or ".." in picture.parts:
            raise InputError(f"{path}, line {number}: the picture {name!r} is outside the folder")
        if text.strip() not in ("", ILLEGIBLE):
            labels.append((picture.as_posix(), _text(text, f"{path}, line", number)))
    return labels


def _content(path: Path) -> str:
    try:
        return read_exact_text(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, found in enumerate(LINE.finditer(_content(path)), 1):
        if line := found[0].strip():
            yield number, line


def _text(field: str, place: str, number: int) -> str:
    """The text with accents joined to their letters, which is how alphabets and fonts list them."""
    text = unicodedata.normalize("NFC", field.strip())
    if "\t" in text or "\n" in text or "\r" in text:
        raise InputError(f"{place} {number}: the text holds a tab or a line break")
    return text
