"""`scangan.dataset`."""

from collections.abc import Iterator
from typing import Unpack

from inference.datasets.writer import Dataset, DatasetRequest
from scangan.keywords import File, filled, naming_keywords
from scangan.words import Word, WordKeywords


class DatasetKeywords(WordKeywords, total=False):
    count: int | None
    words_file: File | None
    shard: str | None


def dataset(**keywords: Unpack[DatasetKeywords]) -> Iterator[Word]:
    """The words of `--infer_type dataset`, drawn as they are asked for. The input is checked at once."""
    with naming_keywords():
        return _words(Dataset(filled(DatasetRequest, keywords, DatasetKeywords)))


def _words(checked: Dataset) -> Iterator[Word]:
    with naming_keywords():
        yield from map(Word.of, checked)
