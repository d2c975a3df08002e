"""Reading users' text files, and writing files whole or not at all."""

import os
from pathlib import Path

from config import InputError

MAX_TEXT_BYTES = 256 * 2**20


def read_text(path: Path) -> str:
    """The file's text, with every kind of line end as a line feed."""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_TEXT_BYTES // 2**20} MB for a text file")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (byte {error.start}): save it as UTF-8") from None
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text (it holds NUL bytes): save it as UTF-8")
    return text


def write_whole(path: Path, content: bytes, *, durable: bool = False) -> None:
    """Replace `path` in one step. `durable` also survives a power cut, at the cost of a flush."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
