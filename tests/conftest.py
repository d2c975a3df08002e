from pathlib import Path

import pytest

from models.framework import load_framework
from tests.training_data import make_training_data

load_framework()


@pytest.fixture(scope="session")
def training_data(tmp_path_factory) -> Path:
    return make_training_data(tmp_path_factory.mktemp("training_data"))
