"""The published systems' masks, losses and fast layers, against plain versions."""

from dataclasses import replace

import numpy as np
import pytest
from keras import ops

from aster_ocr.rectifier import resize
from config import PAPER_ALPHABET, PRESETS
from dataset_utils.batches.fixed_pitch import TextBoxBatches, to_characters
from dataset_utils.batches.words import LabelledWord
from losses.adversarial import path_lengths, r1_penalty
from losses.paper_codes import reconstruction_loss, without_anchors
from losses.text_boxes import masked_by_length, stretched_words
from models.decoder_network import CODE_START
from models.discriminators import Discriminator
from models.gradients import gradient_at
from models.layers import SMOOTH, TRANSPOSED_CHANNELS, Conv, smooth
from models.randomness import Randomness
from plumbing.errors import InputError
from qr_codes.published import anchor_mask, centre_mask, code_raster, random_code
from training.tasks.balancing import balanced_at_weights
from training.tasks.paper_camera import camera_views
from training.tasks.paper_gan import lazy_learner
from training.tasks.paper_scans import real_verdicts

WORDS = PRESETS["paper"]["words"].model


def noise(*shape):
    return ops.convert_to_tensor(np.random.default_rng(shape).standard_normal(shape, np.float32))


def randomness():
    return Randomness(ops.convert_to_tensor([1, 2], "int32"))


def assert_same_to_second_order(fast, plain, x):
    def derivatives(function):
        def gradient(x):
            return gradient_at(lambda x: ops.sum(ops.sin(function(x))), x)[1]

        return function(x), gradient(x), gradient_at(lambda x: ops.sum(ops.square(gradient(x))), x)[1]

    for found, wanted in zip(derivatives(fast), derivatives(plain), strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-4 * np.abs(wanted).max())


@pytest.mark.parametrize("padding", [1, 2])
def test_smooth_equals_three_pair_sums_each_way(padding):
    def plain(x):
        x = ops.pad(x, ((0, 0), (padding, padding), (padding, padding), (0, 0)))
        for _ in range(3):
            x = (x[:, 1:, 1:] + x[:, :-1, 1:] + x[:, 1:, :-1] + x[:, :-1, :-1]) / 4
        return x

    assert_same_to_second_order(lambda x: smooth(x, padding), plain, noise(2, 5, 6, 3))


def test_transposed_up_sampling_equals_the_folded_one():
    fast, folded = (Conv(3, TRANSPOSED_CHANNELS, up=SMOOTH, activate=False) for _ in range(2))
    folded.kernel.assign(fast.kernel)
    folded.transposed = False
    assert fast.transposed
    assert_same_to_second_order(fast, folded, noise(2, 3, 5, 3))


def test_the_discriminator_has_the_published_size():
    network = Discriminator(PRESETS["paper"]["words"].training.discriminator, 64, 256)
    unpublished = sum(block.shortcut.bias.shape[0] for block in network.blocks)
    assert round((network.count_params() - unpublished) / 1e6, 2) == 15.59


def test_r1_is_the_squared_length_of_a_linear_critic():
    direction = noise(4, 4, 3)
    penalty = r1_penalty(lambda x: ops.sum(x * direction, (1, 2, 3)), noise(2, 4, 4, 3))
    assert float(penalty) == pytest.approx(np.square(direction).sum(), rel=1e-5)


def test_path_length_is_the_gain_of_a_linear_generator():
    lengths = path_lengths(lambda w: 3 * ops.reshape(w, (2, 64, 64, 1)), noise(2, 1, 4096), randomness())
    np.testing.assert_allclose(lengths, 3, rtol=0.05)


def test_lazy_adam_is_corrected_for_the_extra_step():
    optimizer = lazy_learner([Conv(1, 1)], 0.002, 16, 1).optimizer
    assert float(optimizer.learning_rate) == pytest.approx(0.002 * 16 / 17)
    assert (optimizer.beta_1, optimizer.beta_2) == (0, pytest.approx(0.99 ** (16 / 17)))


def test_the_discriminator_and_the_reader_see_only_the_word():
    boxes, lengths = noise(2, 64, 256, 3), ops.convert_to_tensor([3, 8])
    masked = np.asarray(masked_by_length(boxes, lengths))
    assert not masked[0, :, 96:].any()
    assert (masked[0, :, :96] == boxes[0, :, :96].numpy()).all() and (masked[1] == boxes[1].numpy()).all()
    stretched = stretched_words(boxes, lengths, 48, 128)
    np.testing.assert_allclose(stretched[:1], resize(boxes[:1, :, :96], 48, 128), atol=1e-5)
    np.testing.assert_allclose(stretched[1:], resize(boxes[1:], 48, 128), atol=1e-5)


def test_a_quarter_of_the_words_come_from_the_corpus_and_all_fit():
    white = np.full((64, 70, 3), 255, np.uint8)
    crops = [LabelledWord(white, text) for text in ("ab", "ninechars", "é")]
    batches = TextBoxBatches(crops, ["xyz", "a b", "far too long"], 0.25, WORDS, None)
    batch = batches(np.random.default_rng(0), 400)
    texts = ["".join(PAPER_ALPHABET[place] for place in row if place >= 0) for row in batch["characters"]]
    assert texts == ["xyz" if swapped else "ab" for swapped in batch["from_corpus"]]
    assert batch["lengths"].tolist() == list(map(len, texts))
    assert batch["from_corpus"].mean() == pytest.approx(0.25, abs=0.06)
    assert batch["pictures"][:, :, :64].all() and not batch["pictures"][:, :, 64:].any()
    with pytest.raises(InputError, match="no label"):
        TextBoxBatches(crops[1:], ["xyz"], 0.25, WORDS, None)
    with pytest.raises(InputError, match="the corpus has no word"):
        TextBoxBatches(crops, ["xyz"], 0.25, replace(WORDS, alphabet="ab"), None)


@pytest.mark.parametrize(("text", "fault"), [("ninechars", "has 9"), ("", "has 0"), ("café", "'é'")])
def test_a_word_is_never_changed_to_fit(text, fault):
    with pytest.raises(InputError, match=fault):
        to_characters([text], WORDS)


def test_the_masks_cover_the_anchors_and_the_centre_of_every_other_module():
    anchors, centres = anchor_mask(), centre_mask()
    assert anchors.sum() == pytest.approx(3 * (9 * 10.24) ** 2, rel=0.02)
    assert not (anchors * centres).any()
    assert [(centres == weight).sum() / (21**2 - 3 * 8**2) for weight in (1, 0.5, 0.25)] == [1, 8, 12]
    rng = np.random.default_rng(0)
    first, second = (code_raster(random_code(rng))[..., 0] for _ in range(2))
    assert (first == second)[anchors > 0].all() and (first != second)[anchors == 0].any()
    seen = np.asarray(without_anchors(ops.ones((1, 256, 256, 3))))[0]
    assert not seen[anchors > 0].any() and (seen[anchors == 0] == 1).all()


def test_reconstruction_is_a_hinge_on_the_masked_pixels_only():
    raster = code_raster(random_code(np.random.default_rng(0)))[None]

    def loss(offset):
        return float(reconstruction_loss(np.repeat(raster + np.float32(offset), 3, -1), raster))

    anchors, centres = anchor_mask()[..., None] > 0, centre_mask()[..., None] > 0
    assert loss(0.09) == loss(5 * ~(anchors | centres)) == 0
    assert loss(0.5 * anchors) == pytest.approx(0.2, rel=1e-3)
    assert loss(-0.5 * centres) == pytest.approx(0.2, rel=1e-3)


def test_balancing_scales_each_tensor_by_itself():
    adversarial = [np.float32([1, -3]), np.float32([0.01, 0.01]), np.float32([2.4])]
    code = [np.float32([1000, 1000]), np.float32([0, -1e-6]), np.float32([0])]
    wanted = [np.array([3.8, -0.2]) / 2.4, np.array([0.01, -0.018]) / 2.4, [1]]
    for found, values in zip(balanced_at_weights(adversarial, code, 1.4), wanted, strict=True):
        np.testing.assert_allclose(found, values, rtol=1e-4)
    np.testing.assert_allclose(balanced_at_weights(adversarial, code, 0.0)[0], adversarial[0])


def test_the_camera_keeps_modules_in_their_cells_and_real_decoders_judge_its_views():
    code = random_code(np.random.default_rng(0))
    pictures = ops.convert_to_tensor(np.tile(code_raster(code), (16, 1, 1, 3)))
    views = camera_views(pictures, ops.zeros_like(pictures), randomness())
    cells = np.asarray(views).reshape(16, 32, 4, 32, 4).mean((2, 4))
    cells = cells[:, CODE_START : CODE_START + 21, CODE_START : CODE_START + 21]
    assert ((cells < cells.mean((1, 2), keepdims=True)) == code.modules).mean() > 0.95

    def verdict(message):
        return float(ops.mean(real_verdicts(views, np.uint8([list(message.ljust(17).encode())] * 16))))

    assert verdict(code.message) > 0.5 and verdict("other") == 0
