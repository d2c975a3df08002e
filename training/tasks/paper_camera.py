"""A differentiable camera, through which the decoder network and real decoders see a code."""

import numpy as np
from keras import ops

from aster_ocr.rectifier import pixel_centres, sample
from losses.scan import luma
from models.decoder_network import CODE_START, VIEW_MODULES, VIEW_SIDE
from models.layers import Tensor, average_pool
from models.randomness import Randomness
from qr_codes.published import MARGIN, MODULES

MODULE_PX = VIEW_SIDE / VIEW_MODULES
# The worst of each distortion. Lengths are in modules, and tones on the [-1, 1] scale.
BLENDING, WARP, OCCLUSION, BLUR, SHADOW, NOISE = 0.3, 0.15, 2.0, 0.3, 0.5, 0.08


def _warped(grey: Tensor, random: Randomness) -> Tensor:
    """The picture on a page of any tone. The warp is what a decoder's own rectification leaves over."""
    size, side = grey.shape[:2]
    page = 2 * random.uniform(size, 1, 1) - 1
    paged = ops.pad(grey - page, ((0, 0), (1, 1), (1, 1))) + page  # sampling repeats the border
    centres = pixel_centres(VIEW_SIDE, VIEW_SIDE).astype(np.float32)
    x, y = (2 * centres - 1).T
    terms = np.stack([np.ones_like(x), x, y, x * y], -1)
    shifts = ops.einsum("nt,btc->bnc", terms, WARP * (2 * random.uniform(size, 4, 2) - 1))
    in_modules = shifts + (VIEW_MODULES * centres - (CODE_START - MARGIN))
    places = (in_modules * (side / MODULES) + 1) / (side + 2)
    return ops.reshape(sample(paged[..., None], places), (size, VIEW_SIDE, VIEW_SIDE))


def _occluded(views: Tensor, random: Randomness) -> Tensor:
    size, pixels = views.shape[0], np.arange(VIEW_SIDE, dtype=np.float32)
    rows, columns = (
        ops.abs(VIEW_SIDE * random.uniform(size, 1) - pixels)
        < OCCLUSION * MODULE_PX / 2 * random.uniform(size, 1)
        for _ in range(2)
    )
    return ops.where(
        ops.logical_and(rows[:, :, None], columns[:, None]), 2 * random.uniform(size, 1, 1) - 1, views
    )


def _blurred(views: Tensor, random: Randomness) -> Tensor:
    pixels = np.arange(VIEW_SIDE, dtype=np.float32)
    deviation = 0.1 + BLUR * MODULE_PX * random.uniform(views.shape[0], 1, 1)
    weights = ops.softmax(
        ops.maximum(-0.5 * np.square(pixels[:, None] - pixels) / ops.square(deviation), -30.0)
    )
    return ops.matmul(weights, ops.matmul(views, ops.transpose(weights, (0, 2, 1))))


def _shaded(views: Tensor, random: Randomness) -> Tensor:
    size, across = views.shape[0], np.linspace(-1, 1, VIEW_SIDE, dtype=np.float32)
    gradient = random.normal(size, 1, 1) * across + random.normal(size, 1, 1) * across[:, None]
    return (views + 1) * (1 - SHADOW * random.uniform(size, 1, 1) * ops.clip(0.5 + gradient, 0, 1)) - 1


def camera_views(pictures: Tensor, clutter: Tensor, random: Randomness) -> Tensor:
    """Grey views [batch, VIEW_SIDE, VIEW_SIDE] of RGB pictures, each blended with some of its `clutter`."""
    size = pictures.shape[0]
    share = BLENDING * random.uniform(size, 1, 1)
    grey = (1 - share) * luma(ops.clip(pictures, -1, 1)) + share * luma(clutter)
    views = _warped(average_pool(grey[..., None], 2)[..., 0], random)
    views = _shaded(_blurred(_occluded(views, random), random), random)
    return views + NOISE * random.uniform(size, 1, 1) * random.normal(*views.shape)
