"""Datasets for training an OCR."""

from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any

from inference.datasets import writer
from inference.datasets.dataset import Dataset
from inference.datasets.formats import FORMATS, format_named
from inference.datasets.request import DatasetOptions, DatasetRequest
from lettering.scene import SCENES, Scene
from scangan.api.common import takes, takes_after_one
from scangan.api.words import Word


@takes(DatasetOptions)
def dataset(**keywords: Any) -> Iterator[Word]:
    """Draw a dataset's words as they are asked for, and without end if there is no `count`.

    The input is checked at once. It draws in the caller's thread, unless `workers` is given.
    """
    keywords.setdefault("workers", 1)
    checked = Dataset(DatasetRequest(**keywords), endless=True)
    checked.require_drawable()
    return map(Word.of, checked)


@takes(DatasetRequest)
def write_dataset(**keywords: Any) -> None:
    """Write a dataset to `output_dir`, or the rest of it if this same call was stopped."""
    writer.write_dataset(DatasetRequest(**keywords))


@takes_after_one(DatasetRequest)
def preview_dataset(pictures: int, **keywords: Any) -> list[Word]:
    """Draw the first pictures that `write_dataset` would write."""
    request = DatasetRequest(**keywords)
    format_named(request.format)
    return list(map(Word.of, Dataset(request).first(pictures)))


def dataset_choices() -> dict[str, Any]:
    """List the `scenes` with their knobs, the most that each of the `knobs` can be, and the `trainers`."""
    return {
        "scenes": {name: asdict(scene) for name, scene in SCENES.items()},
        "knobs": {knob.name: knob.metadata["most"] for knob in fields(Scene)},
        "trainers": list(FORMATS),
    }
