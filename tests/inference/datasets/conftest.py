import pytest

from inference.datasets import dataset
from tests.inference.datasets.blocks import WORDS


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(dataset, "BATCH_SIZE", 4)


@pytest.fixture
def words_file(tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(WORDS), encoding="utf-8")
    return tmp_path / "words.txt"
