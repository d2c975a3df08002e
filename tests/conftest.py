import os
from pathlib import Path

import pytest

from dataset_utils.workers import one_thread_a_call
from models.framework import load_framework
from tests.places import ROOT
from tests.training_data import make_training_data

# So that test models evict none of the user's graphs.
os.environ["SCANGAN_CACHE"] = str(ROOT / ".pytest_cache")
one_thread_a_call()  # each of pytest's workers has one core
load_framework()


def pytest_collection_modifyitems(items):
    """The long files go first, so that no worker ends alone."""
    items.sort(key=lambda item: item.path.parent.name != "training")


@pytest.fixture(scope="session")
def training_data(tmp_path_factory) -> Path:
    return make_training_data(tmp_path_factory.mktemp("training_data"))
