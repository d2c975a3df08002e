import os
from pathlib import Path

import pytest

from plumbing.errors import worded
from plumbing.progress import watching
from plumbing.workers import one_thread_a_call
from tests.places import ROOT
from tests.quick_graphs import skip_graph_optimisation
from tests.training_data import make_training_data

# So that test models evict none of the user's graphs.
os.environ["SCANGAN_CACHE"] = str(ROOT / ".pytest_cache")
one_thread_a_call()  # each of pytest's workers has one core
skip_graph_optimisation()


def pytest_collection_modifyitems(items):
    """The long files go first, so that no worker ends alone."""
    items.sort(key=lambda item: item.path.parent.name != "training")


@pytest.fixture(autouse=True)
def _summaries_are_printed():
    with watching(summary=lambda line: print(worded(line))):
        yield


@pytest.fixture(scope="session")
def training_data(tmp_path_factory) -> Path:
    return make_training_data(tmp_path_factory.mktemp("training_data"))
