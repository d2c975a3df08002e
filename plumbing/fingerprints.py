"""Short digests that tell whether files have changed, wherever they now lie."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

SAMPLED_BYTES = 2**16


def fingerprint(parts: Iterable[Path | str | bytes]) -> str:
    """Of the whole content of each file, and of whatever else is given."""
    digest = hashlib.sha256()
    for part in parts:
        content = part.read_bytes() if isinstance(part, Path) else os.fsencode(part)
        digest.update(b"%d:%b" % (len(content), content))
    return digest.hexdigest()[:16]


def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def quick_fingerprint(path: Path) -> str:
    """Of a file or a folder, from sizes and last bytes: a folder may hold gigabytes."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    digest = hashlib.sha256()
    for file in files:
        if not file.is_file() or (file != path and file.name.startswith(".")):
            continue
        with file.open("rb") as opened:
            size = opened.seek(0, os.SEEK_END)
            opened.seek(max(0, size - SAMPLED_BYTES))
            digest.update(b"%d:%b" % (size, opened.read()))
    return digest.hexdigest()[:16]
