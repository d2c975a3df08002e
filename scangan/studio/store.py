"""What the studio holds while it runs: uploads, results, and the state of each open page."""

import os
import re
import secrets
import shutil
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from plumbing.errors import InputError

MOST_BYTES = 2 * 2**30  # beyond what pages show
MOST_PAGES = 100
BLOCK_BYTES = 8192  # the least that a file and its folder take on a disk
GATHERED = "your files"  # the folder for files that were dropped together, without one of their own
_ID = re.compile(rb"[0-9a-f]{32}")


class File(TypedDict):
    """A result, as a page knows it."""

    id: str
    name: str
    bytes: int


@dataclass(frozen=True)
class _Item:
    path: Path
    size: int
    is_result: bool


class FileStore:
    """Each thing has a folder, named by an id that cannot be guessed. Threads may share it.

    When it is full the oldest things go, but never one that a page's state names.
    """

    def __init__(self, path: Path, most_bytes: int = MOST_BYTES) -> None:
        self._path, self._most_bytes = path, most_bytes
        self._items: dict[str, _Item] = {}
        self._states: dict[str, bytes] = {}
        self._lasting: set[str] = set()
        self._bytes = 0
        self._lock = threading.Lock()
        self._own_folder = re.compile(re.escape(f"{path}{os.sep}") + r"\w+[/\\]?")

    def new_folder(self) -> Path:
        (folder := self._path / secrets.token_hex(16)).mkdir()
        return folder

    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(dir=self._path, ignore_cleanup_errors=True)

    def add(self, path: Path, is_result: bool = False) -> str:
        """Enter a file or folder that lies directly in a `new_folder`. Returns its id."""
        size = sum(one.stat().st_size + BLOCK_BYTES for one in path.parent.rglob("*"))
        with self._lock:
            self._bytes += size
            if self._bytes > self._most_bytes:
                self._make_room(size)
            self._items[path.parent.name] = _Item(path, size, is_result)
        return path.parent.name

    def put(self, name: str, content: bytes | Path, lasting: bool = False) -> File:
        """A result. One that is a file already is moved here."""
        path = self.new_folder() / name
        if isinstance(content, Path):
            content.rename(path)
        else:
            path.write_bytes(content)
        if lasting:
            self._lasting.add(path.parent.name)
        return File(bytes=path.stat().st_size, id=self.add(path, is_result=True), name=name)

    def _make_room(self, needed: int) -> None:
        shown = self._lasting | {
            one.decode() for state in self._states.values() for one in _ID.findall(state)
        }
        spare = {name: item.size for name, item in self._items.items() if name not in shown}
        excess = needed + sum(spare.values()) - 0.75 * self._most_bytes  # so that it is seldom needed
        for name, size in spare.items():
            if excess <= 0:
                break
            shutil.rmtree(self._items.pop(name).path.parent, ignore_errors=True)
            excess -= size
            self._bytes -= size

    def upload(self, name: object) -> Path:
        if not isinstance(name, str) or not (item := self._items.get(name)):
            raise InputError("the studio has been restarted, and no longer has your files: add them again")
        return item.path

    def result(self, name: str) -> Path | None:
        """Uploads are never served: an SVG could hold a script."""
        item = self._items.get(name)
        return item.path if item and item.is_result else None

    def remember(self, page: str, state: bytes) -> None:
        with self._lock:
            self._states.pop(page, None)
            self._states[page] = state
            if len(self._states) > MOST_PAGES:
                del self._states[next(iter(self._states))]

    def recall(self, page: str) -> bytes:
        return self._states.get(page, b"{}")

    def is_gathered(self, path: Path) -> bool:
        return path.name == GATHERED

    def without_paths(self, text: str) -> str:
        """Uploads are called by the names that the user knows."""
        return self._own_folder.sub("", text)
