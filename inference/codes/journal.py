"""What lets the same command finish a batch of codes that was killed."""

import json
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from inference.codes.batch import CodeBatch
from inference.resuming import RunRecord, Settings, program, settings_of
from plumbing.fingerprints import fingerprint
from plumbing.output_folder import OutputFolder

MANIFEST = "manifest.jsonl"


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

    def __init__(self, folder: OutputFolder, batch: CodeBatch) -> None:
        texts = fingerprint(repr((one.text, one.name, one.caption)) for one in batch.messages)
        # Only digests, and only inside this private file: they would let others test guessed passwords.
        settings: Settings = {"request": fingerprint([repr(settings_of(batch.request))]), "messages": texts}
        record = RunRecord(seed=batch.first_seed, settings=settings, program=program("qr"))
        self._folder, self._file = folder, f".unfinished-{secrets.token_hex(6)}.jsonl"
        self._names: dict[str, Any] = {}
        for path in sorted(folder.path.glob(".unfinished-*.jsonl")):
            with suppress(PermissionError, ValidationError):  # another user's, or an earlier release's
                names = {key: value for line in _lines(path) for key, value in line.items()}
                if not (earlier := RunRecord.model_validate(names)).differences(settings, batch.request.seed):
                    earlier.require_program("qr", folder.path)
                    self._file, self._names, record = path.name, names, earlier
        self.seed = record.seed
        self._listed = (
            {line.get("file"): line for line in _lines(folder.path / MANIFEST)} if self._names else {}
        )
        if not self._names:
            self._note(record.model_dump())

    def _note(self, entries: dict[str, object]) -> None:
        self._folder.append_line(self._file, json.dumps(entries), private=True)

    def done(self, job: int, message: str, seed: int) -> dict | None:
        """The code's line in the manifest, if an earlier run finished it."""
        name = self._names.get(f"code {job}", "")
        line = self._listed.get(name, {})
        is_whole = (line.get("message"), line.get("seed")) == (message, seed) and (
            self._folder.path / name
        ).is_file()
        return line if is_whole else None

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
