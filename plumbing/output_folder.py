"""A folder that one run writes into without harming what is already there."""

import os
import re
import tempfile
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from plumbing.errors import OPTION, InputError
from plumbing.plain import opener, write_whole

LOCK_NAME = ".scangan.lock"
HEAD_BYTES, TAIL_BYTES = 100, 20  # of a long stem; file systems allow 255 for the whole name
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def safe_stem(text: str) -> str:
    """`text` as a file name that no system, shell or spreadsheet takes for something else."""
    stem = "".join(
        character
        if unicodedata.category(character)[0] in "LM" or character.isdecimal() or character in "-."
        else "_"
        for character in unicodedata.normalize("NFC", text)
    )
    encoded = stem.encode()
    if len(encoded) > HEAD_BYTES + TAIL_BYTES:
        stem = (encoded[:HEAD_BYTES] + b"_" + encoded[-TAIL_BYTES:]).decode(errors="ignore")
    stem = re.sub(r"^[-.]+|\.{2,}|\.$", "_", stem)
    return f"_{stem}" if not stem or WINDOWS_DEVICE.match(stem) else stem


def _folded(name: str) -> str:
    """Equal for names that macOS or Windows would take for one file."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())


class OutputFolder:
    """Use it in a `with` statement, which makes the folder and keeps other runs out of it."""

    def __init__(self, path: Path) -> None:
        self.path = Path(path)
        self._run_lock = FileLock(self.path / LOCK_NAME, timeout=0, thread_local=False)
        self._thread_lock = threading.Lock()
        self._taken: set[str] = set()
        self._last_copy: dict[str, int] = {}

    def __enter__(self) -> Self:
        with self.writing(""):
            if self.path.exists() and not self.path.is_dir():
                raise InputError(
                    f"the output folder {self.path} is a file: choose another {OPTION.output_dir}"
                )
            self.path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.path).close()
            try:
                self._run_lock.acquire()
            except Timeout:
                raise InputError(
                    f"another run is writing to {self.path}: "
                    f"wait for it or choose another {OPTION.output_dir}"
                ) from None
            self._taken = {_folded(entry.name) for entry in self.path.iterdir()}
        return self

    def __exit__(self, *_: object) -> None:
        self._run_lock.release()

    def claim(self, stem: str, suffix: str) -> str:
        """A safe name for a new file. `suffix` has its dot; a taken name gets -2, -3 and so on."""
        stem = safe_stem(stem)
        name = stem + suffix
        first_choice = _folded(name)
        with self._thread_lock:
            while _folded(name) in self._taken or os.path.lexists(self.path / name):
                self._last_copy[first_choice] = self._last_copy.get(first_choice, 1) + 1
                name = f"{stem}-{self._last_copy[first_choice]}{suffix}"
            self._taken.add(_folded(name))
        return name

    def write(self, name: str, content: bytes, private: bool = False) -> None:
        """Write the file whole or not at all. It replaces `name`, so take new names from `claim`."""
        with self.writing(name):
            write_whole(self.path / name, content, private=private)

    def append_line(self, name: str, line: str, private: bool = False) -> None:
        """Add `line` and a line feed, or leave the file as it was."""
        content = f"{line}\n".encode()
        with (
            self._thread_lock,
            self.writing(name),
            open(self.path / name, "a+b", buffering=0, opener=opener(private)) as file,
        ):
            size = file.seek(0, os.SEEK_END)
            if size:
                file.seek(size - 1)
                if file.read(1) != b"\n":  # an editor may have dropped the last line feed
                    content = b"\n" + content
            try:
                while content:
                    content = content[file.write(content) :]
            except BaseException:
                file.truncate(size)
                raise

    @contextmanager
    def writing(self, name: str) -> Iterator[None]:
        """Report a full disk or a missing permission as one line that names the file."""
        try:
            yield
        except OSError as error:
            raise InputError(f"cannot write to {self.path / name}: {error.strerror or error}") from None
