"""Dropped files: unpacked, read as the job will read them, and refused at once if it could not."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import BinaryIO

import numpy as np
from PIL import Image

from config import validated
from dataset_utils.files.labels import read_words
from dataset_utils.files.pictures import SUFFIXES, encoded, find_pictures, read_picture, read_rgba
from dataset_utils.user_input import InputError, unknown
from inference.codes.formats import FileFormat
from inference.codes.messages import read_messages
from inference.codes.recipes import read_recipe
from inference.crops.domain import no_higher
from inference.crops.edit import read_photograph
from inference.studio.forms import Event
from inference.studio.shelf import File, Shelf
from inference.words.typesetting import FontSetter

MEGABYTE = 2**20
MOST_FILE_BYTES = 40 * MEGABYTE
MOST_RECIPE_BYTES = 210 * MEGABYTE  # it holds its picture, font and profile
MOST_DROP_BYTES, MOST_FILES = 400 * MEGABYTE, 20_000
FOLDER_KINDS = ("crops", "fonts")
THUMBNAIL_PX, PHOTOGRAPH_PX = 640, 1600
SHOWN_CROPS, CROP_HEIGHT = 36, 96


def preview(picture: Image.Image, longest_side: int, shelf: Shelf) -> File:
    small = picture.copy()
    small.thumbnail((longest_side, longest_side))
    return shelf.put("preview.png", encoded(np.asarray(small), "PNG", compress_level=1))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _picture(path: Path, shelf: Shelf) -> Event:
    return {"preview": preview(read_rgba(path, THUMBNAIL_PX), THUMBNAIL_PX, shelf)}


def _photograph(path: Path, shelf: Shelf) -> Event:
    picture = read_photograph(path)
    note = f"{picture.width} × {picture.height} px"
    return {"preview": preview(picture, PHOTOGRAPH_PX, shelf), "size": picture.size, "note": note}


def _crops(path: Path, shelf: Shelf) -> Event:
    paths = find_pictures(path)
    shown = [
        paths[place] for place in np.linspace(0, len(paths) - 1, min(len(paths), SHOWN_CROPS), dtype=int)
    ]
    samples = [
        shelf.put(one.name + ".png", encoded(no_higher(read_picture(one), CROP_HEIGHT), "PNG"))
        for one in shown
    ]
    return {"samples": samples, "note": counted(len(paths), "crop")}


def _table(read: Callable[[Path], list], noun: str) -> Callable[[Path, Shelf], Event]:
    def inspect(path: Path, shelf: Shelf) -> Event:
        if path.suffix.lower() in (*SUFFIXES, ".pdf", ".zip", ".docx"):
            raise InputError(f"{path} is not a list or a table: use TXT, CSV, TSV, XLSX or ODS")
        try:
            return {"note": counted(len(read(path)), noun)}
        except InputError as error:
            if "--column" in str(error) or "--encoding" in str(error):  # the page has fields for these
                return {"advice": shelf.without_paths(str(error))}
            raise

    return inspect


def _readable(read: Callable[[Path], object]) -> Callable[[Path, Shelf], Event]:
    def inspect(path: Path, shelf: Shelf) -> Event:
        read(path)
        return {}

    return inspect


KINDS: dict[str, Callable[[Path, Shelf], Event]] = {
    "picture": _picture,
    "photograph": _photograph,
    "crops": _crops,
    "messages": _table(read_messages, "message"),
    "words": _table(read_words, "text"),
    "font": _readable(FontSetter),
    "fonts": _readable(FontSetter),
    "profile": _readable(lambda path: FileFormat(icc_profile=path)),
    "recipe": _readable(read_recipe),
}


def admit(kind: str, path: Path, shelf: Shelf) -> Event:
    """What a page shows of a file or folder that lies in a `new_folder`."""
    return KINDS[kind](path, shelf) | {"id": shelf.add(path), "name": path.name}


def receive(kind: str, parcel: BinaryIO, shelf: Shelf) -> Event:
    """`parcel` is a line of JSON with each file's name and size, and then their bytes."""
    if kind not in KINDS:
        raise unknown("kind of file", kind, KINDS)
    listed, folder = _listing(kind, parcel), shelf.new_folder()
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
        return admit(kind, folder / listed[0][0].parts[0], shelf)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _listing(kind: str, parcel: BinaryIO) -> list[tuple[PurePath, int]]:
    """One file, or several under one folder."""
    try:
        given = validated(list[tuple[str, int]], json.loads(parcel.readline(16 * MEGABYTE)), "the upload")
    except (ValueError, RecursionError):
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
        return [(kind / name, size) for name, size in listed]
    return listed
