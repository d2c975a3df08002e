"""Each clever op against a plain NumPy one, with first and second derivatives."""

import numpy as np
import pytest
import tensorflow as tf

from aster_ocr.rectifier import control_points, pixel_centres, resize, sample, spline_matrix
from config import LatentConfig
from models.latent_encoder import LatentEncoder
from models.layers import BOX, SMOOTH, Conv, Dense, freeze, minibatch_deviation, smooth, upsample
from models.randomness import Randomness

rng = np.random.default_rng(0)


def randomised(layer):
    for variable in layer.weights:
        variable.assign(rng.normal(size=variable.shape))
    return layer


def value(variable):
    return variable.numpy().astype(np.float64)


def windows(x, size):
    return np.lib.stride_tricks.sliding_window_view(x, (size, size), (-3, -2))


def padded(x, before, after, mode="constant"):
    return np.pad(x, [(0, 0)] * (x.ndim - 3) + [(before, after)] * 2 + [(0, 0)], mode)


def plain_filter(x, taps):
    taps = np.array(taps) / sum(taps)
    return np.einsum("...cij,i,j->...c", windows(x, 4), taps, taps)


def plain_upconv(x, kernel, taps):
    """StyleGAN2's: a transposed convolution of stride 2, then the filter."""
    height, width, _ = x.shape
    spread = np.zeros((2 * height + 1, 2 * width + 1, kernel.shape[-1]))
    for row, column in np.ndindex(height, width):
        spread[2 * row : 2 * row + 3, 2 * column : 2 * column + 3] += np.einsum(
            "i,abio->abo", x[row, column], kernel
        )
    return 4 * plain_filter(padded(spread, 1, 1), taps)


def plain_modulated(layer, x, w, noise):
    """One kernel for each sample, as the paper has it."""
    kernel = value(layer.kernel) / np.sqrt(np.prod(layer.kernel.shape[:3]))
    styles = w @ value(layer.affine.kernel) / np.sqrt(w.shape[1]) + value(layer.affine.bias) + 1
    outputs = []
    for picture, style in zip(x, styles, strict=True):
        own = kernel * style[:, None]
        own = own / np.sqrt(np.square(own).sum((0, 1, 2)) + 1e-8)
        if layer.up:
            outputs.append(plain_upconv(picture, own, layer.up))
        else:
            around = padded(picture, 1, 1, "wrap" if layer.padding == "wrap" else "constant")
            outputs.append(np.einsum("hwiab,abio->hwo", windows(around, 3), own))
    y = np.array(outputs) + value(layer.noise_strength) * noise + value(layer.bias)
    return np.sqrt(2) * np.where(y > 0, y, 0.2 * y)


def assert_same_to_second_order(fast, plain, x):
    """Along one random direction, against central differences of the plain version in float64."""
    expected = plain(x)
    np.testing.assert_allclose(fast(tf.constant(x, tf.float32)), expected, atol=1e-4, rtol=1e-4)
    weights, direction = rng.normal(size=expected.shape), rng.normal(size=x.shape)
    t = tf.constant(0.0)
    with tf.GradientTape() as outer:
        outer.watch(t)
        with tf.GradientTape() as inner:
            inner.watch(t)
            loss = tf.reduce_sum(fast(x.astype(np.float32) + t * direction.astype(np.float32)) ** 2 * weights)
        first = inner.gradient(loss, t)
    second = outer.gradient(first, t)
    step = 1e-5
    low, middle, high = ((plain(x + k * step * direction) ** 2 * weights).sum() for k in (-1, 0, 1))
    assert float(first) == pytest.approx((high - low) / (2 * step), rel=2e-3, abs=2e-3)
    assert float(second) == pytest.approx((high - 2 * middle + low) / step**2, rel=5e-3, abs=5e-2)


@pytest.mark.parametrize("options", [{}, {"padding": "wrap"}, {"up": SMOOTH}, {"up": BOX}])
@pytest.mark.parametrize("by", ["features", "style"])
def test_modulated_convolution(options, by):
    layer = randomised(Conv(3, 4, w_dim=5, normalize=True, noisy=True, **options))
    scale = 2 if "up" in options else 1
    x, w, noise = (
        rng.normal(size=(2, 3, 4, 3)),
        rng.normal(size=(2, 5)),
        rng.normal(size=(2, 3 * scale, 4 * scale, 1)),
    )
    x32, w32, noise32 = (tf.constant(array, tf.float32) for array in (x, w, noise))
    if by == "style":
        assert_same_to_second_order(
            lambda w: layer(x32, w, noise32), lambda w: plain_modulated(layer, x, w, noise), w
        )
    else:
        assert_same_to_second_order(
            lambda x: layer(x, w32, noise32), lambda x: plain_modulated(layer, x, w, noise), x
        )


def test_dense_has_an_equalised_learning_rate():
    layer = randomised(Dense(6, 3, lr_mul=0.1))
    plain = lambda x: 0.1 * (x @ value(layer.kernel) / np.sqrt(6) + value(layer.bias))  # noqa: E731
    assert_same_to_second_order(layer, plain, rng.normal(size=(2, 6)))


def test_filtered_upsampling():
    def plain(x):
        spread = np.zeros((len(x), 2 * x.shape[1], 2 * x.shape[2], x.shape[3]))
        spread[:, ::2, ::2] = 4 * x
        return plain_filter(padded(spread, 2, 1), SMOOTH)

    assert_same_to_second_order(upsample, plain, rng.normal(size=(2, 3, 4, 3)))


def test_smoothing():
    x = rng.normal(size=(2, 4, 6, 3))
    assert_same_to_second_order(lambda x: smooth(x, 2), lambda x: plain_filter(padded(x, 2, 2), SMOOTH), x)


def test_minibatch_deviation():
    def plain(x):
        groups = [np.sqrt(x[first::2].var(0) + 1e-8).mean() for first in range(2)]
        return np.concatenate([x, np.ones_like(x[..., :1]) * np.reshape(groups * 4, (8, 1, 1, 1))], -1)

    assert_same_to_second_order(minibatch_deviation, plain, rng.normal(size=(8, 2, 2, 3)))


def test_bilinear_sampling():
    picture = rng.normal(size=(2, 5, 7, 3))

    def plain(places):
        across = np.maximum(1 - np.abs(places[..., :1] * 7 - 0.5 - np.arange(7)), 0)
        down = np.maximum(1 - np.abs(places[..., 1:] * 5 - 0.5 - np.arange(5)), 0)
        return np.einsum("bnh,bnw,bhwc->bnc", down, across, picture)

    places = rng.uniform(0.15, 0.85, (2, 9, 2))
    assert_same_to_second_order(lambda at: sample(tf.constant(picture, tf.float32), at), plain, places)


def test_resizing_keeps_a_ramp():
    ramp = np.broadcast_to((np.arange(16, dtype=np.float32) + 0.5)[:, None], (1, 8, 16, 3))
    np.testing.assert_allclose(resize(ramp, 4, 8)[0, 1, 1:-1, 0], np.arange(3, 15, 2), atol=1e-5)


def test_spline_passes_through_its_points_and_keeps_affine_maps():
    np.testing.assert_allclose(spline_matrix(control_points()), np.eye(20), atol=1e-5)
    places, shear = pixel_centres(4, 6), np.array([[0.9, 0.2], [-0.1, 1.1]])
    np.testing.assert_allclose(
        spline_matrix(places) @ (control_points() @ shear + 0.3), places @ shear + 0.3, atol=1e-5
    )


def test_freezing_changes_no_result():
    layer = randomised(Conv(3, 4, w_dim=5, up=SMOOTH, normalize=True))
    x, w = tf.random.normal((1, 3, 3, 3)), tf.random.normal((1, 5))
    before = layer(x, w)
    freeze(layer)
    np.testing.assert_array_equal(layer(x, w), before)


@pytest.mark.parametrize("padding", ["same", "wrap"])
@pytest.mark.parametrize(("taps", "outputs"), [(SMOOTH, 4), (SMOOTH, 128), (BOX, 4)])
def test_up_sampling_by_corners_changes_no_result(padding, taps, outputs):
    layer = randomised(Conv(3, outputs, w_dim=5, up=taps, padding=padding, normalize=True))
    x, w = tf.random.normal((2, 3, 5, 3)), tf.random.normal((2, 5))
    before = layer(x, w)
    freeze(layer, differentiable=False)
    np.testing.assert_allclose(layer(x, w), before, atol=1e-4)


def test_mixing_w_avg_and_truncation():
    encoder = LatentEncoder(LatentConfig(4, 6, 2))
    mixed = encoder.mixed(64, 5, 1.0, Randomness(tf.constant([1, 2]))).numpy()
    assert np.any(mixed[:, 1:] != mixed[:, :-1], axis=(0, 2)).sum() == 1
    np.testing.assert_allclose(encoder.w_avg, 0.005 * mixed[:, 0].mean(0), rtol=1e-3)
    unmixed = encoder.mixed(4, 5, 0.0, Randomness(tf.constant([1, 2]))).numpy()
    assert (unmixed == unmixed[:, :1]).all()
    z = tf.random.normal((3, 4))
    np.testing.assert_allclose(encoder.truncated(z, 0.5), (encoder(z) + encoder.w_avg) / 2, atol=1e-6)
