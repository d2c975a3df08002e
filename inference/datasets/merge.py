"""`--merge`: a dataset's shards as one folder. The shards stay as they are."""

import dataclasses
import heapq
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from inference.datasets.dataset import DatasetRequest
from inference.datasets.formats import IMAGES, LABELS, made_whole
from inference.datasets.record import (
    BOXES,
    MASKS,
    PREVIEW,
    RECORD,
    Record,
    earlier_record,
    is_whole,
    read_record,
)
from plumbing.errors import OPTION, InputError
from plumbing.output_folder import OutputFolder
from plumbing.plain import write_whole


def merge_shards(shards: Sequence[Path], record: Record, folder: OutputFolder) -> Record:
    earlier = earlier_record(folder.path, record.settings, record.seed, record.parts)
    if earlier and earlier.finished and is_whole(folder.path, earlier):
        return earlier
    if earlier and earlier.program != record.program:
        raise InputError(
            f"{folder.path} holds pictures of another version: choose another {OPTION.output_dir}"
        )
    record.save(folder)
    for part in record.parts:
        with folder.writing(part):
            _merge_part([shard / part for shard in shards], folder.path / part)
    record.finished = True
    record.save(folder)
    return record


def checked_shards(request: DatasetRequest) -> tuple[list[Path], Record]:
    """The shards in order, and the record of the dataset that they make."""
    for field in dataclasses.fields(request):
        if (
            field.name not in ("merge", "output_dir", "format")
            and getattr(request, field.name) != field.default
        ):
            raise InputError(
                f"{OPTION.merge} takes only {OPTION.output_dir} and {OPTION.format}, not {OPTION[field.name]}"
            )
    found: dict[str, Path] = {}
    folders, whole, total = request.merge, None, ""
    for folder in folders:
        if not (folder / RECORD).is_file():
            raise InputError(f"{folder} is not a dataset's folder: it has no {RECORD}")
        record = read_record(folder)
        if not is_whole(folder, record):
            raise InputError(f"{folder} is not complete: repeat its command first")
        shard = str(record.settings.get("shard"))
        record.settings["shard"], record.finished = "1/1", False
        whole, total = whole or record, total or shard.partition("/")[2]
        flags = whole.differences(record.settings, record.seed) + [OPTION.shard] * (
            not shard.endswith(f"/{total}")
        )
        if flags or record.program != whole.program:
            cause = ", ".join(flags) or "version of ScanGAN"
            raise InputError(f"{folders[0]} and {folder} were made with a different {cause}")
        if shard in found:
            raise InputError(f"{found[shard]} and {folder} are both shard {shard}")
        found[shard] = folder
    names = (f"{number}/{total}" for number in range(1, int(total) + 1))
    if missing := next((name for name in names if name not in found), None):
        raise InputError(f"{OPTION.merge} lacks shard {missing}")
    assert whole
    return [found[name] for name in sorted(found, key=lambda name: (len(name), name))], whole


def _merge_part(shards: Sequence[Path], target: Path) -> None:
    for name in (IMAGES, MASKS):
        for source in filter(Path.is_dir, (shard / name for shard in shards)):
            (target / name).mkdir(parents=True, exist_ok=True)
            with os.scandir(source) as entries:
                for entry in entries:
                    if entry.name[:9].isdecimal():
                        _link(Path(entry.path), target / name / entry.name)
    if (shards[0] / PREVIEW).is_file():
        write_whole(target / PREVIEW, (shards[0] / PREVIEW).read_bytes())
    for name in (BOXES, LABELS):
        if (shards[0] / name).is_file():
            with made_whole(target / name) as partial, partial.open("wb") as merged, ExitStack() as held:
                files = [held.enter_context((shard / name).open("rb")) for shard in shards]
                # Each line starts with its picture's number.
                merged.writelines(line.rstrip(b"\r\n") + b"\n" for line in heapq.merge(*files))


def _link(source: Path, target: Path) -> None:
    """A second name takes no room. Another disk needs a copy."""
    try:
        target.hardlink_to(source)
    except FileExistsError:
        pass
    except OSError:
        write_whole(target, source.read_bytes())
