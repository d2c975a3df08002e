import numpy as np
import pytest

from qr_codes import decoders
from qr_codes.arranging import picture_version
from qr_codes.encoding import data_bits, message_bits
from qr_codes.free_bits import following
from qr_codes.layout import block_places, correctable


@pytest.mark.parametrize(
    ("message", "level", "version"),
    [
        ("https://example.org/menu", "L", 6),
        ("1234567", "M", 3),
        ("Märchen" * 12, "L", 10),
        ("HELLO 1", "Q", 5),
    ],
)
def test_free_bits_set_a_module_each_and_leave_all_the_correction(message, level, version):
    rng, side = np.random.default_rng(0), 17 + 4 * version
    dark, costs = rng.random((side, side)) < 0.5, rng.random((side, side))
    free = data_bits(version, level) - message_bits(message, version)
    options = following(message, level, version, dark, costs)
    assert len({(code.mask, code.turns) for _, code in options}) == 32
    for cost, code in options[::7]:
        data = code.layout.data
        assert cost == pytest.approx(costs[code.modules != dark].sum())
        assert (code.modules == dark)[data].sum() == pytest.approx(
            (free + data.sum()) / 2, abs=0.05 * data.sum()
        )
        for places in block_places(version, level, code.turns):
            code.modules.ravel()[places[: correctable(version, level)]] ^= True
        assert decoders.read_all(code.plain(4))["zxing"] == message


def test_a_long_message_gets_a_larger_version_unless_the_size_forbids():
    assert [picture_version("x" * length, "L") for length in (1, 45, 90, 500)] == [6, 6, 9, 15]
    assert picture_version("x" * 20, "L", largest=3) == 3
