from pathlib import Path

import pytest
from training_data import make_training_data

from inference.console import load_framework

load_framework()


@pytest.fixture(scope="session")
def training_data(tmp_path_factory) -> Path:
    return make_training_data(tmp_path_factory.mktemp("training_data"))
