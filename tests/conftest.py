import os
from pathlib import Path

import pytest

from models.framework import load_framework
from tests.places import ROOT
from tests.training_data import make_training_data

os.environ["SCANGAN_CACHE"] = str(
    ROOT / ".pytest_cache"
)  # so that test models evict none of the user's graphs
load_framework()


@pytest.fixture(scope="session")
def training_data(tmp_path_factory) -> Path:
    return make_training_data(tmp_path_factory.mktemp("training_data"))
