"""The files that OCR trainers read, each streamed from a finished dataset's labels.tsv."""

import csv
import errno
import json
import os
import re
import shutil
import string
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

import lmdb
import numpy as np

from plumbing.errors import NOTICES, InputError, unknown
from plumbing.output_folder import OutputFolder
from plumbing.pictures import encoded

LABELS = "labels.tsv"
IMAGES = "images"
LMDB_FIRST_MAP_BYTES = 2**24
LMDB_PICTURES_PER_COMMIT = 1000
# Its trainer's default vocabulary.
DOCTR_CHARACTERS = frozenset(
    string.digits + string.ascii_letters + string.punctuation + "°£€¥¢฿àâéèêëîïôùûüçÀÂÉÈÊËÎÏÔÙÛÜÇ"
)
DOCTR_LONGEST = 30  # its models cut longer labels short
BLANK = "blank.png"
EARLIER_MMOCR = "textrecog_train.json"
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d[\d:.+Z-]*)?")
DATES_IN_A_ROW = 20
# What pandas reads as a number or a truth value, and as nothing
TYPED = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?inf(inity)?|true|false", re.IGNORECASE)
MISSING = re.compile(r"#?N/?A( N/A)?|n/a|<NA>|NULL|null|None|-?(NaN|nan)|-?1\.#(IND|QNAN)")

Writer = Callable[[Path, Path], None]  # (dataset folder, file or folder to make)


def labels_in(folder: Path) -> Iterator[tuple[str, str]]:
    with (folder / LABELS).open(encoding="utf-8-sig") as file:
        for line in file:
            path, tab, text = line.removesuffix("\n").partition("\t")
            if tab:
                yield path, text


@dataclass
class LabelStatistics:
    """What the labels are like, over both sides of a split, so that both get the same files."""

    own_texts: bool  # not the built-in mix
    characters: set[str] = field(default_factory=set)
    count: int = 0
    longest: int = 0
    has_only_dates: bool = False  # in some stretch
    has_typed: bool = False

    def add(self, folder: Path) -> None:
        dates, first = 0, self.count
        for _, text in labels_in(folder):
            self.characters.update(text)
            self.count, self.longest = self.count + 1, max(self.longest, len(text))
            dates = dates + 1 if ISO_DATE.fullmatch(text) else 0
            self.has_only_dates |= dates >= DATES_IN_A_ROW
            self.has_typed = self.has_typed or bool(TYPED.fullmatch(text) or MISSING.fullmatch(text))
        self.has_only_dates |= dates == self.count - first

    @property
    def alphabet(self) -> str:
        return "".join(sorted(self.characters))


Format = Callable[[LabelStatistics], dict[str, Writer]]  # what it adds to a folder, by relative path


def _text_file(pieces: Callable[[Path], Iterable[str]]) -> Writer:
    def write(folder: Path, target: Path) -> None:
        with target.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(pieces(folder))

    return write


def _lines(lines: Iterable[str]) -> Writer:
    content = "".join(f"{line}\n" for line in lines)
    return _text_file(lambda _: [content])


def _json_items(opening: str, items: Iterable[str], closing: str) -> Iterator[str]:
    yield opening
    for position, item in enumerate(items):
        yield f"{',' if position else ''}\n{item}"
    yield f"\n{closing}\n"


def _quoted(text: str) -> str:
    """For YAML. Nothing but the quote is escaped inside single quotes."""
    return "'" + text.replace("'", "''") + "'"


def _paddleocr(labels: LabelStatistics) -> dict[str, Writer]:
    """Its CTC reads from left to right, so labels go in the order in which they are seen."""
    from bidi import get_display

    right_to_left = {one for one in labels.characters if unicodedata.bidirectional(one) in ("R", "AL")}

    def lines(folder: Path) -> Iterator[str]:
        for path, text in labels_in(folder):
            yield f"{path}\t{text if right_to_left.isdisjoint(text) else get_display(text)}\n"

    # `use_space_char` adds the space
    return {"rec_gt.txt": _text_file(lines), "dict.txt": _lines(labels.alphabet.replace(" ", ""))}


def _doctr(labels: LabelStatistics) -> dict[str, Writer]:
    """Its trainer stops at a character outside its vocabulary. The built-in mix can spare those texts."""

    def items(folder: Path) -> Iterator[str]:
        left_out = 0
        for path, text in labels_in(folder):
            if len(text) <= DOCTR_LONGEST and (labels.own_texts or DOCTR_CHARACTERS.issuperset(text)):
                yield f"{json.dumps(PurePosixPath(path).name)}: {json.dumps(text)}"
            else:
                left_out += 1
        if left_out:
            cause = f"of over {DOCTR_LONGEST} characters" if labels.own_texts else "outside its vocabulary"
            NOTICES.info("docTR cannot train on %d labels %s: labels.json leaves them out", left_out, cause)

    writers = {"labels.json": _text_file(lambda folder: _json_items("{", items(folder), "}"))}
    if labels.own_texts and not labels.characters <= DOCTR_CHARACTERS:
        NOTICES.info("These texts need more than docTR's default vocabulary: give its trainer vocab.txt")
        writers["vocab.txt"] = _lines([labels.alphabet])
    return writers


def _lmdb(labels: LabelStatistics) -> dict[str, Writer]:
    charset = _quoted("".join(sorted(labels.alphabet, key=lambda one: one != "{")))  # Hydra would expand ${
    settings = (
        "# @package _global_",
        "model:",
        f"  charset_train: {charset}",
        f"  charset_test: {charset}",
        f"  max_label_length: {max(labels.longest, 25)}",
        "data:",
        "  remove_whitespace: false",
        "  normalize_unicode: false",
    )
    return {"lmdb": _write_lmdb, "parseq.yaml": _lines(settings)}


def _easyocr(labels: LabelStatistics) -> dict[str, Writer]:
    def lines(folder: Path) -> Iterator[str]:
        yield "filename,words\n"
        all_typed = True
        for path, text in labels_in(folder):
            all_typed = all_typed and bool(TYPED.fullmatch(text))
            yield f"{PurePosixPath(path).name},{text}\n"  # its loader splits at the first comma only
        if all_typed:  # pandas would turn 007 into 7, unless one label is no number
            (folder / IMAGES / BLANK).write_bytes(encoded(np.full((32, 32, 3), 255, np.uint8), "PNG"))
            yield f"{BLANK},\n"

    # Its loader puts these between the brackets of a regular expression, and tests labels in lower case.
    order = {"]": 0, "-": 2}
    characters = sorted(
        labels.characters.union(labels.alphabet.lower()), key=lambda one: (order.get(one, 1), one)
    )
    listed = _quoted("".join(characters).replace("\\", "\\\\"))
    settings = ("number: ''", "symbol: ''", f"lang_char: {listed}", "sensitive: True")
    return {
        f"{IMAGES}/labels.csv": _text_file(lines),
        "easyocr.yaml": _lines([*settings, f"batch_max_length: {labels.longest}"]),
    }


def _mmocr(labels: LabelStatistics) -> dict[str, Writer]:
    """With "train" in its name, Hugging Face would take the file for the whole training split."""

    def pieces(folder: Path) -> Iterable[str]:
        metainfo = json.dumps({"dataset_type": "TextRecogDataset", "task_name": "textrecog"})
        items = (
            json.dumps({"img_path": path, "instances": [{"text": text}]}) for path, text in labels_in(folder)
        )
        return _json_items(f'{{"metainfo": {metainfo}, "data_list": [', items, "]}")

    return {"textrecog.json": _text_file(pieces), "textrecog_dict.txt": _lines(labels.alphabet)}


def _huggingface(labels: LabelStatistics) -> dict[str, Writer]:
    """Its loader turns a column of dates in JSON into times, and one of numbers in CSV into integers."""
    as_csv = labels.has_only_dates and not labels.has_typed
    return {"metadata.csv" if as_csv else "metadata.jsonl": partial(_write_metadata, as_csv)}


def _write_metadata(as_csv: bool, folder: Path, target: Path) -> None:
    if (folder / EARLIER_MMOCR).exists():
        raise InputError(
            f"{folder / EARLIER_MMOCR} would break Hugging Face's loader: name it textrecog.json"
        )
    with target.open("w", encoding="utf-8", newline="") as file:
        if as_csv:
            file.write("file_name,text\n")
            csv.writer(file, lineterminator="\n").writerows(labels_in(folder))
        else:
            file.writelines(
                json.dumps({"file_name": path, "text": text}) + "\n" for path, text in labels_in(folder)
            )


def _write_lmdb(folder: Path, target: Path) -> None:
    numbered = enumerate(labels_in(folder), 1)
    try:
        with lmdb.open(str(target), map_size=LMDB_FIRST_MAP_BYTES, lock=False, readahead=False) as database:
            while batch := list(islice(numbered, LMDB_PICTURES_PER_COMMIT)):
                records = {"num-samples": str(batch[-1][0]).encode()}
                for number, (path, text) in batch:
                    records[f"image-{number:09}"] = (folder / path).read_bytes()
                    records[f"label-{number:09}"] = text.encode()
                _commit(database, records)
    except lmdb.Error as error:
        # LMDB reports a short write as a bare input/output error.
        is_full = shutil.disk_usage(folder).free < LMDB_FIRST_MAP_BYTES
        cause = os.strerror(errno.ENOSPC) if is_full else str(error).rpartition(": ")[2]
        raise InputError(f"cannot write to {folder / 'lmdb'}: {cause}") from None


def _commit(database: lmdb.Environment, records: dict[str, bytes]) -> None:
    map_bytes = database.info()["map_size"]
    while True:
        database.set_mapsize(map_bytes)  # mapping afresh also drops the pages that earlier commits touched
        try:
            with database.begin(write=True) as transaction:
                for key, value in records.items():
                    transaction.put(key.encode(), value)
            return
        except lmdb.MapFullError:
            map_bytes *= 2


FORMATS: dict[str, Format] = {
    "tsv": lambda _: {},
    "paddleocr": _paddleocr,
    "doctr": _doctr,
    "lmdb": _lmdb,
    "parseq": _lmdb,
    "easyocr": _easyocr,
    "mmocr": _mmocr,
    "huggingface": _huggingface,
}
# A new dataset must not pass these off as its own.
FORMAT_FILES = (
    *("rec_gt.txt", "dict.txt", "labels.json", "vocab.txt", "lmdb", "parseq.yaml", "easyocr.yaml"),
    *("textrecog.json", "textrecog_dict.txt", "metadata.jsonl", "metadata.csv"),
)


def format_named(name: str | None) -> Format:
    key = (name or "tsv").lower()
    if key not in FORMATS:
        raise unknown("dataset format", key, FORMATS)
    return FORMATS[key]


def write_format(
    folder: OutputFolder, parts: Sequence[str], trainer: Format, characters: str, own_texts: bool
) -> tuple[int, list[str]]:
    """Returns the number of labels and the files' names. `characters` joins those of the labels.

    Each file appears whole, so one that is already there is finished, or the user's, and stays.
    """
    labels = LabelStatistics(own_texts, set(characters))
    for part in parts:
        labels.add(folder.path / part)
    writers = trainer(labels)
    for part in parts:
        for name, write in writers.items():
            if not (target := folder.path / part / name).exists():
                with folder.writing(str(Path(part, name))), made_whole(target) as unfinished:
                    write(folder.path / part, unfinished)
    return labels.count, list(writers)


@contextmanager
def made_whole(target: Path) -> Iterator[Path]:
    """A place to make a file or a folder, which gets its name only when that has succeeded."""
    unfinished = target.with_name(f".{target.name}.partial")
    _remove(unfinished)
    try:
        yield unfinished
        unfinished.replace(target)
    finally:
        _remove(unfinished)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
