"""Reading users' text files, and writing files whole or not at all."""

import codecs
import os
from collections.abc import Callable
from pathlib import Path

from plumbing.errors import OPTION, InputError

MAX_TEXT_BYTES = 256 * 2**20
OWNER_ONLY = 0o600


def read_text(path: Path) -> str:
    """The file's text, with every kind of line end as a line feed."""
    return read_exact_text(path).replace("\r\n", "\n").replace("\r", "\n")


def read_exact_text(path: Path, encoding: str | None = None, advice: str = "save it as UTF-8") -> str:
    """The file's text with its own line ends. Without `encoding` it is UTF-8, or UTF-16 that says so."""
    with path.open("rb") as file:
        content = file.read(MAX_TEXT_BYTES + 1)
    if len(content) > MAX_TEXT_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_TEXT_BYTES // 2**20} MB for a text file")
    name = encoding or ("UTF-16" if content[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "UTF-8")
    try:
        text = content.decode(name).removeprefix("\ufeff")
    except LookupError:
        raise InputError(
            f"unknown {OPTION.encoding} {name!r}: give a name such as cp1252 or shift_jis"
        ) from None
    except UnicodeError as error:
        raise InputError(f"{path} is not {name} text (byte {getattr(error, 'start', 0)}): {advice}") from None
    if "\0" in text:
        raise InputError(f"{path} is not {name} text (it holds NUL bytes): {advice}")
    return text


def opener(private: bool) -> Callable[[str, int], int]:
    """For `open`. A private file is its owner's alone before a byte goes in, even if it was there already."""

    def descriptor_of(name: str, flags: int) -> int:
        descriptor = os.open(name, flags, OWNER_ONLY if private else 0o666)
        try:
            if private and os.name == "posix" and os.fstat(descriptor).st_mode & 0o077:
                os.fchmod(descriptor, OWNER_ONLY)
        except OSError:
            os.close(descriptor)
            raise
        return descriptor

    return descriptor_of


def write_whole(path: Path, content: bytes, *, durable: bool = False, private: bool = False) -> None:
    """Replace `path` in one step. `durable` also survives a power cut, at the cost of a flush."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with open(partial, "wb", opener=opener(private)) as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except BaseException as error:
        partial.unlink(missing_ok=True)
        if isinstance(error, OSError):  # a failed write names no file, and a failed open the hidden one
            error.filename = str(path)
        raise
