import numpy as np
import pytest
import tensorflow as tf
from keras import ops

from aster_ocr.likelihood import cross_entropy
from config import PRESETS
from dataset_utils.batches.tokens import greedy_readings, to_tokens
from losses.adversarial import path_lengths, r1_penalty
from losses.appearance import colour_loss, ink_loss
from losses.ocr import all_correct
from losses.perceptual import Lpips
from losses.scan import scan_loss, visibility
from models.gradients import gradient_at, weight_gradients
from models.layers import Dense
from models.randomness import Randomness
from tests import hub

rng = np.random.default_rng(0)
READER = PRESETS["tiny"]["ocr"].model


def test_scan_loss_passes_a_plain_code_and_fails_grey_or_inverted_ones():
    raster = rng.choice([-1, 1], (2, 8, 8, 1)).astype(np.float32)
    plain = raster.repeat(16, 1).repeat(16, 2).repeat(3, 3)
    assert float(scan_loss(plain, raster)) < 1e-4
    assert 0.3 < float(scan_loss(0 * plain, raster)) < float(scan_loss(-plain, raster))
    assert float(scan_loss(-plain, 0 * raster)) < 1e-4  # free modules ask for nothing
    assert float(visibility(plain, raster)) == pytest.approx(1, abs=1e-4)


def test_ink_loss_sees_polarity():
    mask = (rng.random((1, 4, 8, 1)) < 0.4).repeat(8, 1).repeat(8, 2).astype(np.float32)
    colours = np.array([[0.9, 0.8, 0.1, -0.7, -0.6, 0.0]], np.float32)
    ink, ground = colours[0, :3], colours[0, 3:]
    assert float(ink_loss(ground + mask * (ink - ground), mask, colours)) == 0
    assert float(ink_loss(ink + mask * (ground - ink), mask, colours)) > 2


def test_colour_loss_ignores_where_colours_are():
    pictures = rng.uniform(-1, 1, (1, 32, 32, 3)).astype(np.float32)
    assert float(colour_loss(pictures, pictures[:, ::-1].copy())) < 1e-10
    assert float(colour_loss(pictures, pictures + 0.5)) > 0.1


def test_penalties_of_linear_networks():
    gradient = rng.normal(size=(4, 4, 3)).astype(np.float32)
    penalty = r1_penalty(lambda x: tf.reduce_sum(x * gradient, (1, 2, 3)), tf.random.normal((2, 4, 4, 3)))
    assert float(penalty) == pytest.approx(np.square(gradient).sum(), rel=1e-5)
    draw = lambda w: 3 * tf.reshape(w, (-1, 32, 32, 1))  # noqa: E731
    lengths = path_lengths(draw, tf.zeros((8, 1, 1024)), Randomness(tf.constant([0, 0])))
    np.testing.assert_allclose(lengths, 3, rtol=0.1)


def test_ocr_loss_counts_each_character_and_the_end():
    tokens = to_tokens(["abc", ""], READER)
    classes = len(READER.alphabet) + 1
    np.testing.assert_allclose(
        cross_entropy(np.zeros((*tokens.shape, classes), np.float32), tokens),
        [4 * np.log(classes), 0],
        rtol=1e-5,
    )
    assert all_correct(np.eye(classes, dtype=np.float32)[tokens], tokens)[0] == 1


def test_the_likelier_direction_wins():
    one_hot = np.eye(len(READER.alphabet) + 1)
    forwards, backwards = one_hot[to_tokens(["cat"], READER)[0, 0]], one_hot[to_tokens(["car"], READER)[0, 1]]
    assert greedy_readings(np.stack([9 * forwards, 5 * backwards]), READER.alphabet)[0][0] == "cat"
    assert greedy_readings(np.stack([5 * forwards, 9 * backwards]), READER.alphabet)[0][0] == "car"


def test_a_weight_that_the_loss_ignores_is_an_error():
    used, ignored = Dense(2, 2), Dense(2, 2)
    with pytest.raises(ValueError, match="does not depend on"):
        weight_gradients(lambda: (ops.sum(used(np.ones((1, 2), np.float32))), None), [used, ignored])


def test_lpips_grows_with_the_difference_and_has_a_gradient(monkeypatch):
    monkeypatch.setattr("losses.perceptual.fetch_weights", hub.vgg16)
    lpips, (picture, noise) = (
        Lpips(),
        np.random.default_rng(0).uniform(-0.5, 0.5, (2, 1, 32, 32, 3)).astype(np.float32),
    )
    same, near, far = (float(lpips(picture + share * noise, picture)) for share in (0, 0.2, 1))
    assert same == pytest.approx(0, abs=1e-6) and 0 < near < far
    _, gradient = gradient_at(lambda x: lpips(x, picture), ops.array(picture + noise))
    assert np.sum(gradient * noise) > 0
