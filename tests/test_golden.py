import numpy as np
import pytest
from safetensors.numpy import load_file

from tests.golden import GROUPS, RECORDS, unrounded


@pytest.mark.parametrize("group", GROUPS)
def test_models_draw_and_read_as_recorded(group):
    """The tolerances cover the gap between bfloat16 and float32, which is wider than that between CPUs."""
    recorded, found = load_file(RECORDS / f"{group}.safetensors"), unrounded(group)
    assert found.keys() == recorded.keys()
    for name, wanted in recorded.items():
        assert found[name].shape == wanted.shape, name
        allowed = {"u": 1.5, "i": 0, "f": 0.03 * np.abs(wanted).mean()}[wanted.dtype.kind]
        assert np.abs(found[name].astype(float) - wanted).mean() <= allowed, name
