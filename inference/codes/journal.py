"""What lets the same command finish a batch of codes that was killed."""

import hashlib
import json
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from dataset_utils.files.output_folder import OutputFolder
from inference.codes.batch import Batch
from inference.datasets.record import fingerprint

MANIFEST = "manifest.jsonl"
NOT_DECISIVE = ("output_dir", "workers", "messages_file")


def _lines(path: Path) -> list[dict]:
    """A line that a kill cut short is left out."""
    found = []
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        with suppress(ValueError):
            if isinstance(record := json.loads(line), dict):
                found.append(record)
    return found


class Journal:
    """A hidden file that holds a batch's seed and its files' names until the batch is whole.

    A name is noted before its file is written, and a code counts as done once the manifest has it.
    """

    def __init__(self, folder: OutputFolder, batch: Batch) -> None:
        digest = hashlib.sha256()
        for name, value in vars(batch.request).items():
            if name not in NOT_DECISIVE:
                digest.update(
                    repr(fingerprint(value) if isinstance(value, Path | np.ndarray) else value).encode()
                )
        for message in batch.messages:
            digest.update(repr((message.text, message.name, message.caption)).encode())
        # The digest stays inside the private file: in a name, it would let others test guessed passwords.
        self._folder, self._file, self._names = (
            folder,
            f".unfinished-{secrets.token_hex(6)}.jsonl",
            dict[str, Any](),
        )
        for earlier in sorted(folder.path.glob(".unfinished-*.jsonl")):
            with suppress(PermissionError):  # another user's
                names = {key: value for line in _lines(earlier) for key, value in line.items()}
                if names.get("request") == digest.hexdigest():
                    self._file, self._names = earlier.name, names
        self.seed: int = self._names.get("seed", batch.first_seed)
        self._listed = (
            {line.get("file"): line for line in _lines(folder.path / MANIFEST)} if self._names else {}
        )
        if not self._names:
            self._note({"request": digest.hexdigest(), "seed": self.seed})

    def _note(self, entries: dict[str, object]) -> None:
        self._folder.append_line(self._file, json.dumps(entries), private=True)

    def done(self, job: int, message: str, seed: int) -> str | None:
        """The code's file, if an earlier run finished it."""
        name = self._names.get(f"code {job}", "")
        line = self._listed.get(name, {})
        is_whole = (line.get("message"), line.get("seed")) == (message, seed) and (
            self._folder.path / name
        ).is_file()
        return name if is_whole else None

    def write(self, key: str, stem: str, suffix: str, content: bytes, private: bool = False) -> str:
        """A new file, unless an earlier run wrote just this one. Returns its name."""
        name = self._names.get(key)
        if not (name and (path := self._folder.path / name).is_file() and path.read_bytes() == content):
            name = self._folder.claim(stem, suffix)
            self._note({key: name})
            self._folder.write(name, content, private)
        return name

    def finish(self) -> None:
        (self._folder.path / self._file).unlink()
