"""`scangan.dataset`."""

from collections.abc import Iterator, Sequence
from typing import Unpack

from inference.datasets.dataset import Dataset, DatasetRequest
from scangan.keywords import File, filled, naming_keywords
from scangan.words import SceneKeywords, Word


class DatasetKeywords(SceneKeywords, total=False):
    count: int | None
    words_file: File | None
    column: str | None
    encoding: str | None
    pattern: str | Sequence[str]
    validation: float | None
    shard: str | None
    workers: int | None


def dataset(**keywords: Unpack[DatasetKeywords]) -> Iterator[Word]:
    """The words of `--stream`, drawn as they are asked for, and endless without `count`.

    The input is checked at once. It draws in the caller's thread, unless `workers` is given.
    """
    with naming_keywords():
        checked = Dataset(filled(DatasetRequest, {"workers": 1, **keywords}, DatasetKeywords), endless=True)
        checked.require_drawable()
    return _words(checked)


def _words(checked: Dataset) -> Iterator[Word]:
    with naming_keywords():
        for drawn in checked:
            yield Word.of(drawn)
