"""Dropped files: unpacked, read as the job will read them, and refused at once if it could not."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath
from typing import BinaryIO

import numpy as np

import scangan
from plumbing.errors import InputError, counted, unknown
from plumbing.pictures import MAX_PIXELS, SUFFIXES, find_files, find_pictures, read_rgba
from plumbing.records import validated
from scangan.studio.forms import Event, preview
from scangan.studio.store import GATHERED, FileStore

MEGABYTE = 2**20
MOST_FILE_BYTES = 40 * MEGABYTE
MOST_RECIPE_BYTES = 210 * MEGABYTE  # it holds its picture, font and profile
MOST_DROP_BYTES, MOST_FILES = 400 * MEGABYTE, 20_000
FOLDER_KINDS = ("crops", "fonts", "reader")
THUMBNAIL_PX, PHOTOGRAPH_PX = 640, 1600
SHOWN_CROPS, CROP_PX = 36, 480


def _picture(path: Path, store: FileStore) -> Event:
    return {"preview": preview(read_rgba(path, THUMBNAIL_PX), THUMBNAIL_PX, store)}


def _photograph(path: Path, store: FileStore) -> Event:
    picture = read_rgba(path, MAX_PIXELS)
    note = f"{picture.width} × {picture.height} px"
    return {"preview": preview(picture, PHOTOGRAPH_PX, store), "size": picture.size, "note": note}


def _crops(path: Path, store: FileStore) -> Event:
    paths = find_pictures(path)
    shown = [
        paths[place] for place in np.linspace(0, len(paths) - 1, min(len(paths), SHOWN_CROPS), dtype=int)
    ]
    samples = []
    for one in shown:
        with suppress(InputError):  # the study says which crops it leaves out
            samples.append(preview(read_rgba(one), CROP_PX, store))
    return {"samples": samples, "note": counted(len(paths), "crop")}


def onnx_file(upload: Path) -> Path:
    """Find the recogniser in an upload, which may also hold its dictionary."""
    return find_files(upload, (".onnx",), "recognisers")[0]


def _described(kind: str, path: Path, store: FileStore) -> Event:
    is_table = kind in ("messages", "words")
    if is_table and path.suffix.lower() in (*SUFFIXES, ".pdf", ".zip", ".docx"):
        raise InputError(f"{path} is not a list or a table: use TXT, CSV, TSV, XLSX or ODS")
    try:
        return {"note": scangan.describe_file(kind, path)}
    except InputError as error:
        if {"column", "encoding"} & {*error.options}:  # the page has fields for these
            return {"advice": store.without_paths(error.message)}
        raise


KINDS: dict[str, Callable[[Path, FileStore], Event]] = {
    "picture": _picture,
    "photograph": _photograph,
    "crops": _crops,
    "reader": lambda path, store: {"note": scangan.describe_file("reader", onnx_file(path))},
    "font": partial(_described, "fonts"),
    **{kind: partial(_described, kind) for kind in ("messages", "words", "fonts", "profile", "recipe")},
}


def admit(kind: str, path: Path, store: FileStore) -> Event:
    """What a page shows of a file or folder that lies in a `new_folder`."""
    return KINDS[kind](path, store) | {"id": store.add(path), "name": path.name}


def receive(kind: str, parcel: BinaryIO, store: FileStore) -> Event:
    """`parcel` is a line of JSON with each file's name and size, and then their bytes."""
    if kind not in KINDS:
        raise unknown("kind of file", kind, KINDS)
    listed, folder = _listing(kind, parcel), store.new_folder()
    try:
        for name, size in listed:
            try:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with (folder / name).open("xb") as file:
                    written = file.write(parcel.read(size))
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", "rename it")
                raise InputError(f"cannot take the file {name.name!r}: {cause}") from None
            if written < size:
                raise InputError(f"{name.name} arrived incomplete: add it again")
        return admit(kind, folder / listed[0][0].parts[0], store)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _listing(kind: str, parcel: BinaryIO) -> list[tuple[PurePath, int]]:
    """One file, or several under one folder."""
    try:
        given = validated(list[tuple[str, int]], json.loads(parcel.readline(16 * MEGABYTE)), "the upload")
    except ValueError, RecursionError:
        raise InputError("the upload is damaged: add the file again") from None
    listed = [(PurePath(name), size) for name, size in given]
    if not listed or (kind not in FOLDER_KINDS and (len(listed) > 1 or len(listed[0][0].parts) > 1)):
        raise InputError("drop one file here" if listed else "that folder holds no files")
    if len(listed) > MOST_FILES:
        raise InputError(f"the studio takes {MOST_FILES:,} files at once: drop a part of the folder")
    most = MOST_RECIPE_BYTES if kind == "recipe" else MOST_FILE_BYTES
    for name, size in listed:
        if name.anchor or not name.parts or ".." in name.parts:
            raise InputError(f"cannot take a file named {str(name)!r}")
        if not 0 <= size <= most:
            raise InputError(f"{name.name} is over the studio's limit of {most // MEGABYTE} MB")
    if len({name.parts[0] for name, _ in listed}) > 1:
        return [(GATHERED / name, size) for name, size in listed]
    return listed
