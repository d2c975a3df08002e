"""Scanners that threshold on blocks of 8 px."""

import cv2
import numpy as np
import pytest

from qr_codes import decoders
from qr_codes.block_threshold import binarized
from qr_codes.captures import Capture
from qr_codes.cores import near_cores
from qr_codes.encoding import encode
from qr_codes.free_bits import following
from qr_codes.tones import blocky

LINK = "https://example.org"


def block_by_block(grey):
    count = len(grey) // 8
    levels = np.zeros((count, count))
    for row, column in np.ndindex(count, count):
        block = grey[8 * row : 8 * row + 8, 8 * column : 8 * column + 8].astype(float)
        before = (levels[row - 1, column] + 2 * levels[row, column - 1] + levels[row - 1, column - 1]) / 4
        inherits = row and column and block.min() < before
        levels[row, column] = block.mean() if np.ptp(block) > 24 else before if inherits else block.min() / 2
    means = np.lib.stride_tricks.sliding_window_view(levels, (5, 5)).mean((2, 3))
    return grey[16:-16, 16:-16] > np.kron(means, np.ones((8, 8)))


def test_the_threshold_equals_one_computed_block_by_block():
    rng = np.random.default_rng(0)
    grey = (blocky(rng.integers(230, size=(7, 7)), 160) + rng.integers(20, size=(160, 160))).astype(np.uint8)
    assert ((binarized(grey)[16:-16, 16:-16] > 0) == block_by_block(grey)).mean() > 0.99


def test_cores_let_a_shaded_patch_read_from_near_and_in_any_turn():
    dark = np.pad(np.ones((19, 19), bool), 11)
    code = following(LINK, "L", 6, dark, dark + 0.01)[0][1]
    luma = np.maximum(blocky(code.signs > 0, 15 * code.side), 0.1)
    shades = cv2.resize(np.random.default_rng(0).random((20, 20), np.float32), luma.shape)
    luma += 0.3 * shades * blocky(np.pad(dark & code.modules, 4), len(luma))

    def reads(luma):
        grey = (255 * luma.clip(0, 1)).astype(np.uint8)
        views = (Capture("", 17, roll=roll).take(grey, code.side) for roll in (5, 95, 190, 280))
        return [decoders.zxing_by_blocks(view) for view in views].count(LINK)

    assert reads(luma) < 4
    assert reads(near_cores(luma, code.signs * np.pad(~code.anchors, 4)).over(luma)) == 4


def test_a_plain_code_gets_no_cores():
    code = encode(LINK)
    luma = blocky(code.signs > 0, 15 * code.side)
    assert near_cores(luma, code.signs).over(luma).clip(0, 1) == pytest.approx(luma, abs=0.01)
