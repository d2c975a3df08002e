"""What can be asked of a dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from inference.request import output_folder, reader_choice, worker_limit
from inference.words.request import WordListOptions
from plumbing.options import File, option

MAX_COUNT = 10**9 - 1  # file names and LMDB keys have nine digits


def _as_pairs(knobs: Any) -> Any:
    return [f"{key}={value}" for key, value in knobs.items()] if isinstance(knobs, Mapping) else knobs


@dataclass(frozen=True, kw_only=True)
class DatasetOptions(WordListOptions):
    count: int | None = option("pictures (default: one for each text of the list)", "N", ge=1, le=MAX_COUNT)
    pattern: Sequence[str] = option("draw texts that match, such as '[A-Z]{3}-[0-9]{4}'", "REGEX", ())
    like: File | None = option("write in the lettering of your crops, or photographs with boxes", "FOLDER")
    reader: str = reader_choice("aster", needs="like")
    scene: str = option("street (default), document, plate or plain", "NAME", "street")
    set: Sequence[str] | Mapping[str, float] = option(
        "change the scene, such as curve=0 blur=0.5", "KEY=VALUE", (), convert=_as_pairs
    )
    height: int | None = option("of the pictures (default: mixed)", "N", ge=24, le=128)
    validation: float | None = option("the share of texts for val/, such as 0.05", "SHARE", ge=0.001, le=0.5)
    shard: str | None = option("write only part I of N; all parts need the same seed", "I/N")
    workers: int | None = worker_limit()


@dataclass(frozen=True, kw_only=True)
class DatasetRequest(DatasetOptions):
    format: str | None = option("the trainer that the dataset is for", "NAME", changes_files=False)
    boxes: bool = option("also write character corners to boxes.jsonl", default=False)
    masks: bool = option("also write ink masks to masks/", default=False)
    stream: bool = option("a WebDataset tar on standard output", default=False, changes_files=False)
    merge: Sequence[File] = option("join these shards", "DIR", (), changes_files=False)
    output_dir: File = output_folder("output/dataset")
