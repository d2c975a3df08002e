"""Unpacking a stranger's ZIP archive: plain files only, inside one folder, within limits."""

import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from tqdm import tqdm

from plumbing.errors import InputError

MAX_UNPACKED_BYTES = 32 * 2**30
MAX_FILES = 1_000_000


@contextmanager
def folder_made_whole(target: Path) -> Iterator[Path]:
    """A scratch folder that becomes `target` if the block succeeds."""
    partial = target.with_name(f".{target.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        yield partial
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def unpack(
    archive: Path, target: Path, *, max_bytes: int = MAX_UNPACKED_BYTES, max_files: int = MAX_FILES
) -> None:
    """Make the folder `target`, unless an earlier call has."""
    if target.exists():
        return
    try:
        with zipfile.ZipFile(archive) as zipped, folder_made_whole(target) as folder:
            members = [member for member in zipped.infolist() if not member.is_dir()]
            size = sum(member.file_size for member in members)  # zipfile never yields more than is declared
            if len(members) > max_files:
                raise InputError(f"{archive} is over the limit of {max_files:,} files")
            if size > max_bytes:
                raise InputError(f"{archive} unpacks to {size:,} bytes, over the limit of {max_bytes:,}")
            if size > shutil.disk_usage(folder).free:
                raise InputError(f"{archive} unpacks to {size:,} bytes, more than is free in {target.parent}")
            paths = [folder / _relative_path(member, archive) for member in members]
            for member, path in zip(tqdm(members, desc=archive.name, unit=" files"), paths, strict=True):
                path.parent.mkdir(parents=True, exist_ok=True)
                with zipped.open(member) as source, path.open("wb") as file:
                    shutil.copyfileobj(source, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeDecodeError) as error:
        raise InputError(
            f"{archive} is damaged or not a ZIP archive ({error}): delete it and fetch it again"
        ) from None


def _relative_path(member: zipfile.ZipInfo, archive: Path) -> Path:
    path = PureWindowsPath(member.filename)  # knows both kinds of slash, and drives
    if path.anchor or not path.parts or any(part == ".." or ":" in part for part in path.parts):
        raise InputError(f"{archive} holds {member.filename!r}, which would be written outside its folder")
    if stat.S_ISLNK(member.external_attr >> 16):
        raise InputError(f"{archive} holds the link {member.filename!r}; only plain files are unpacked")
    # zipfile bounds its memory only for these two methods
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{archive} is encrypted or unusually compressed: pack it again as an ordinary ZIP")
    return Path(*path.parts)
