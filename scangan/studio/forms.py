"""From what a page sends to the API's keywords. A page's controls are named as the options are."""

import io
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, get_args

from PIL import Image

from plumbing.errors import InputError
from plumbing.options import is_list, main_type, options_of
from scangan.studio.store import File, FileStore

Event = dict[str, Any]  # one line of a job's answer
Form = dict[str, Any]
Send = Callable[[Event], None]
Events = Iterator[Event]
SERVERS_OWN = ("model", "output_dir", "workers", "stream", "reader")


def keywords_of(request: type, form: Form, store: FileStore) -> dict[str, Any]:
    """Take the request's options from a form. A file is always an upload's id, and never a path."""
    keywords = {}
    for name, field in options_of(request).items():
        if name in form and name not in SERVERS_OWN:
            value, kind = form[name], main_type(field)
            if Path in (kind, *get_args(kind)):
                value = store.upload(value)
            elif is_list(field) and isinstance(
                value, str
            ):  # numbers stand on one line, and texts on one each
                parts = value.split("\n" if str in get_args(kind) else None)
                value = [part.strip() for part in parts if part.strip()]
            keywords[name] = value
    return keywords


def part_of(form: Form, name: str) -> Form:
    """Return the controls that are named `name.something`."""
    if not isinstance(part := form.get(name, {}), dict):
        raise InputError("the page sent a damaged form: reload it")
    return part


def box_of(form: Form) -> Form:
    """Return the form with its four box controls as one option."""
    box = part_of(form, "box")
    return form | {"box": [box.get(side, "") for side in ("x", "y", "width", "height")] if box else None}


def saved(save: Callable[[io.BytesIO], object]) -> bytes:
    save(file := io.BytesIO())
    return file.getvalue()


def preview(picture: Image.Image, longest_side: int, store: FileStore, lasting: bool = False) -> File:
    small = picture.copy()
    small.thumbnail((longest_side, longest_side))
    return store.put("preview.png", saved(lambda file: small.save(file, "PNG", compress_level=1)), lasting)


def zipped(folder: Path, name: str, store: FileStore) -> File:
    """Pack all but the hidden files, which are a run's own bookkeeping."""
    with zipfile.ZipFile(path := folder / ".zip", "w") as archive:
        for file in sorted(folder.glob("[!.]*")):
            archive.write(file, file.name)
    return store.put(name, path)
