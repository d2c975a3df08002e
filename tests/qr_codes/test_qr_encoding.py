import sys

import numpy as np
import pytest
import qrcode
from hypothesis import given, settings
from hypothesis import strategies as st

from plumbing.errors import InputError
from qr_codes import decoders
from qr_codes.encoding import LEVELS, check_fits, encode
from qr_codes.layout import blocks, layout, worst_block_damage


@pytest.mark.parametrize(
    "message",
    ["Märchen", "点茗", "مرحبا", "🍵", "0007", "HELLO 1", "a\r\nb", " padded ", "=1+1", "WIFI:S:a\\;b~;;"],
)
def test_every_decoder_reads_the_exact_text(message):
    assert set(decoders.read_all(encode(message).plain(8)).values()) == {message}


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.text(min_size=1, max_size=80), st.sampled_from(LEVELS))
def test_any_text_round_trips(message, level):
    code = encode(message, level)
    assert decoders.installed()["zxing"](decoders.to_grey(code.plain(4))) == message
    assert LEVELS.index(code.error_correction) >= LEVELS.index(level)


@pytest.mark.parametrize("version", [1, 2, 7, 15])
@pytest.mark.parametrize(("unit", "share"), [("x", 1), ("x", 0.4), ("7", 0.5), ("A", 0.3), ("x", 0.93)])
def test_modules_and_padding_match_an_independent_encoder(version, unit, share):
    code = encode(unit * int(share * check_fits(unit, "M", version)), "M", 5, version, hold_level=True)
    other = qrcode.QRCode(version, qrcode.ERROR_CORRECT_M, border=0, mask_pattern=5)
    other.add_data(code.message)
    assert np.array_equal(code.modules, other.get_matrix())


@pytest.mark.parametrize(("version", "alignments"), [(1, 0), (2, 1), (7, 6), (14, 13), (40, 46)])
def test_layout_accounts_for_every_module(version, alignments):
    parts = layout(version)
    assert parts.anchors.sum() == 3 * 64 + 25 * alignments
    assert parts.data.sum() // 8 == sum(total for total, _ in blocks(version, "Q"))


@pytest.mark.parametrize("character", ["7", "A", "a", "é"])
@pytest.mark.parametrize("version", [1, 9, 10, 27])
def test_capacity_is_exact(character, version):
    count = check_fits(character, "Q", version) // len(character.encode())
    assert encode(character * count, "Q", mask=0).version == version
    assert encode(character * (count + 1), "Q", mask=0).version == version + 1


def test_oversize_is_refused_with_capacity_and_excess():
    with pytest.raises(InputError, match=r"too long by 69.*2400 bytes.*holds 2331 at correction level M"):
        encode("x" * 2400)


@pytest.mark.parametrize(("message", "cause"), [("", "empty"), ("\udcff", "not valid Unicode")])
def test_unusable_messages_are_refused(message, cause):
    with pytest.raises(InputError, match=cause):
        encode(message)


@pytest.mark.parametrize(("version", "level"), [(1, "Q"), (5, "Q"), (8, "H")])
def test_block_damage_predicts_a_real_decoder(version, level):
    code = encode("x" * check_fits("x", level, version), level)
    rng = np.random.default_rng(version)
    flipped = np.zeros_like(code.modules)
    for row, column in rng.permutation(np.argwhere(layout(version).data)):
        flipped[row, column] = True
        damaged = np.where(np.pad(code.modules ^ flipped, 4), 0, 255).astype(np.uint8)
        reads = decoders.installed()["zxing"](damaged.repeat(3, 0).repeat(3, 1)) == code.message
        assert reads == (worst_block_damage(flipped, version, level) <= 1)
        if not reads:
            break


def test_without_libzbar_the_others_carry_on_and_it_is_said_once(monkeypatch, caplog):
    caplog.set_level("INFO", "scangan")
    monkeypatch.setitem(sys.modules, "pyzbar.pyzbar", None)
    decoders.installed.cache_clear()
    try:
        for _ in range(2):
            assert decoders.read_all(encode("a").plain(8)) == {"zxing": "a", "opencv": "a", "wechat": "a"}
    finally:
        decoders.installed.cache_clear()
    assert caplog.text.count("libzbar") == 1
