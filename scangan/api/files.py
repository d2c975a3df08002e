"""Checking one input file by itself, as a form does when the file is dropped on it."""

from pathlib import Path
from typing import Any

from inference.codes.formats import FileFormat
from inference.codes.messages import read_messages
from inference.codes.recipes import read_recipe
from lettering.fonts import find_faces
from plumbing.errors import counted, unknown
from plumbing.labels import read_words
from plumbing.options import as_path


def _characters(path: Path) -> str:
    from models.onnx_files import find_recogniser  # late: ONNX is slow to import

    return counted(len(find_recogniser(path).dictionary), "character")


_READERS: dict[str, Any] = {
    "messages": lambda path: counted(len(read_messages(path)), "message"),
    "words": lambda path: counted(len(read_words(path)), "text"),
    "fonts": lambda path: counted(len(find_faces(path)), "face"),
    "profile": lambda path: FileFormat(icc_profile=path) and "CMYK",
    "reader": _characters,
    "recipe": lambda path: f"seed {read_recipe(path).seed}",
}


def describe_file(kind: str, file: str | Path) -> str:
    """Read `messages`, `words`, `fonts`, a `profile`, a `reader` or a `recipe`, and say what it holds."""
    if kind not in _READERS:
        raise unknown("kind of file", kind, _READERS)
    return _READERS[kind](as_path(file))
