"""Reading word lists, and the label files of folders of word pictures."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from config import InputError
from dataset_utils.files.pictures import SUFFIXES
from dataset_utils.files.plain import read_text

LATIN_SCRIPTS = frozenset({"latin", "english", "french", "italian"})
ILLEGIBLE = "###"  # ICDAR's mark for a word that nobody could read
ICDAR_LINE = re.compile(r'([^,]+),\s*"(.*)"')
SPREADSHEET_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)+"')
MLT_LINE = re.compile(r"([^,]+),\s*([A-Za-z]+)\s*,(.*)")


def read_words(path: Path) -> list[str]:
    """One text a line, in order and with repeats, without blank lines or the spaces around a text."""
    words = [_text(line, path, number) for number, line in _lines(path)]
    if not words:
        raise InputError(f"{path} holds no words: write one on each line")
    return words


def read_labelled(folder: Path) -> list[tuple[Path, str]]:
    """Each picture and its text, from labels.tsv or from a gt.txt of MLT or ICDAR 2015."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder" if folder.exists() else f"{folder} does not exist")
    if (label_file := folder / "labels.tsv").is_file():
        labels = read_tsv(label_file)
    elif (label_file := folder / "gt.txt").is_file():
        labels = read_ground_truth(label_file)
    else:
        raise InputError(f"{folder} has no labels.tsv (path<TAB>text) and no gt.txt")
    if not labels:
        raise InputError(f"{label_file} holds no usable labels")
    labelled = [(folder / name, text) for name, text in labels]
    for picture, _ in labelled:
        if not picture.is_file():
            raise InputError(f"{label_file} names the picture {picture}, which does not exist")
    return labelled


def read_tsv(path: Path) -> list[tuple[str, str]]:
    """`path<TAB>text` lines, with no quoting. A first line that names no picture is a header."""
    labels = []
    for position, (number, line) in enumerate(_lines(path)):
        name, tab, text = line.partition("\t")
        name = name.strip().replace("\\", "/")
        if not tab:
            raise InputError(f"{path}, line {number}: expected path<TAB>text, found {line[:60]!r}")
        if not name.lower().endswith(SUFFIXES):
            if position == 0:
                continue
            raise InputError(f"{path}, line {number}: expected a picture's path first, found {name[:60]!r}")
        text = _text(text, path, number)
        if SPREADSHEET_QUOTED.fullmatch(text):
            raise InputError(
                f"{path}, line {number}: {text[:60]} has doubled quotes: save it without quoting"
            )
        labels.append((name, text))
    return labels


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
            labels.append((picture.as_posix(), _text(text, path, number)))
    return labels


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        content = read_text(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    for number, line in enumerate(content.split("\n"), 1):
        if line.strip():
            yield number, line.strip()


def _text(field: str, path: Path, number: int) -> str:
    """The text with accents joined to their letters, which is how alphabets and fonts list them."""
    text = unicodedata.normalize("NFC", field.strip())
    if "\t" in text:
        raise InputError(f"{path}, line {number}: the text {text[:60]!r} holds a tab: remove extra columns")
    return text
