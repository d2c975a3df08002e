"""The label files that OCR trainers read, each streamed from a finished dataset's labels.tsv."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

import lmdb

from config import InputError, unknown
from dataset_utils.files.output_folder import OutputFolder

LABELS = "labels.tsv"
IMAGES = "images"
LMDB_FIRST_MAP_BYTES = 2**24
LMDB_PICTURES_PER_COMMIT = 1000

Writer = Callable[[Path, Path], None]  # (dataset folder, file or folder to make)


def _labels(folder: Path) -> Iterator[tuple[str, str]]:
    with (folder / LABELS).open(encoding="utf-8-sig") as file:
        for line in file:
            path, tab, text = line.removesuffix("\n").partition("\t")
            if tab:
                yield path, text


def _text_file(pieces: Callable[[Path], Iterable[str]]) -> Writer:
    def write(folder: Path, target: Path) -> None:
        with target.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(pieces(folder))

    return write


def _json_items(opening: str, items: Iterable[str], closing: str) -> Iterator[str]:
    yield opening
    for position, item in enumerate(items):
        yield f"{',' if position else ''}\n{item}"
    yield f"\n{closing}\n"


def _paddleocr_labels(folder: Path) -> Iterable[str]:
    return (f"{path}\t{text}\n" for path, text in _labels(folder))


def _paddleocr_dictionary(folder: Path) -> Iterable[str]:
    characters = {character for _, text in _labels(folder) for character in text}
    return (f"{character}\n" for character in sorted(characters - {" "}))  # `use_space_char` adds the space


def _doctr(folder: Path) -> Iterable[str]:
    items = (f"{json.dumps(PurePosixPath(path).name)}: {json.dumps(text)}" for path, text in _labels(folder))
    return _json_items("{", items, "}")


def _easyocr(folder: Path) -> Iterator[str]:
    yield "filename,words\n"
    for path, text in _labels(folder):
        yield f"{PurePosixPath(path).name},{text}\n"  # its loader splits at the first comma and keeps quotes


def _mmocr(folder: Path) -> Iterable[str]:
    metainfo = json.dumps({"dataset_type": "TextRecogDataset", "task_name": "textrecog"})
    items = (json.dumps({"img_path": path, "instances": [{"text": text}]}) for path, text in _labels(folder))
    return _json_items(f'{{"metainfo": {metainfo}, "data_list": [', items, "]}")


def _huggingface(folder: Path) -> Iterable[str]:
    return (json.dumps({"file_name": path, "text": text}) + "\n" for path, text in _labels(folder))


def _write_lmdb(folder: Path, target: Path) -> None:
    numbered = enumerate(_labels(folder), 1)
    try:
        with lmdb.open(str(target), map_size=LMDB_FIRST_MAP_BYTES, lock=False, readahead=False) as database:
            while batch := list(islice(numbered, LMDB_PICTURES_PER_COMMIT)):
                records = {"num-samples": str(batch[-1][0]).encode()}
                for number, (path, text) in batch:
                    records[f"image-{number:09}"] = (folder / path).read_bytes()
                    records[f"label-{number:09}"] = text.encode()
                _commit(database, records)
    except lmdb.Error as error:
        raise InputError(f"cannot write the LMDB in {folder}: {error}") from None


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


FORMATS: dict[str, dict[str, Writer]] = {
    "tsv": {},
    "paddleocr": {"rec_gt.txt": _text_file(_paddleocr_labels), "dict.txt": _text_file(_paddleocr_dictionary)},
    "doctr": {"labels.json": _text_file(_doctr)},
    "lmdb": {"lmdb": _write_lmdb},
    "parseq": {"lmdb": _write_lmdb},
    "easyocr": {f"{IMAGES}/labels.csv": _text_file(_easyocr)},
    "mmocr": {"textrecog_train.json": _text_file(_mmocr)},
    "huggingface": {"metadata.jsonl": _text_file(_huggingface)},
}


def format_writers(name: str | None) -> dict[str, Writer]:
    """What the format adds to the folder, by relative path."""
    key = (name or "tsv").lower()
    if key not in FORMATS:
        raise unknown("dataset format", key, FORMATS)
    return FORMATS[key]


def write_format(folder: OutputFolder, writers: dict[str, Writer]) -> None:
    """Each file appears whole, so one that is already there is finished, or the user's, and stays."""
    for name, write in writers.items():
        target = folder.path / name
        partial = target.with_name(f".{target.name}.partial")
        if not target.exists():
            with folder.writing(name):
                _remove(partial)
                try:
                    write(folder.path, partial)
                    partial.rename(target)
                finally:
                    _remove(partial)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
