"""How far a painted code is from scanning."""

import numpy as np
from keras import ops

from models.layers import Tensor
from plumbing.pictures import LUMA

# On the [-1, 1] luma scale, at strength 1.
CENTRE_MARGIN, LOCAL_MARGIN, MODULE_MARGIN, PIXEL_MARGIN = 0.25, 0.17, 0.1, 0.12
CAMERA_BLUR, SAMPLING_ERROR, THRESHOLD_WINDOW = 0.3, 0.17, 1.6  # deviations, in modules


def luma(pictures: Tensor) -> Tensor:
    return ops.sum(pictures * LUMA, -1)


def _averaging(modules: int, pixels: int, deviation: float) -> np.ndarray:
    """[modules, pixels]: a Gaussian about each module's centre, on a torus; the module itself for 0."""
    offsets = (np.arange(pixels) + 0.5) * modules / pixels - (np.arange(modules)[:, None] + 0.5)
    offsets = np.abs((offsets + modules / 2) % modules - modules / 2)
    weights = np.exp(-0.5 * (offsets / deviation) ** 2) if deviation else 1.0 * (offsets < 0.5)
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


def _at_modules(plane: Tensor, modules: int, deviation: float) -> Tensor:
    weights = _averaging(modules, plane.shape[1], deviation)
    return ops.matmul(weights, ops.matmul(plane, weights.T))


def _enlarged(plane: Tensor, side: int) -> Tensor:
    factor = side // plane.shape[1]
    return ops.repeat(ops.repeat(plane, factor, axis=1), factor, axis=2)


def scan_loss(pictures: Tensor, rasters: Tensor) -> Tensor:
    """One-sided hinges on what decoders look at. A raster value's sign is the tone, its size the strength.

    Blurred centres face a global and a local threshold, OpenCV votes over the whole module, and
    sharp captures are sampled at a single pixel near the centre.
    """
    tones, wanted = luma(pictures), rasters[..., 0]
    modules, side = wanted.shape[1], tones.shape[1]
    sign, strength = ops.sign(wanted), ops.abs(wanted)
    centre = _at_modules(tones, modules, CAMERA_BLUR)
    # Inside a large patch of one tone, no picture can differ from its surroundings.
    room = ops.clip(1 - sign * _at_modules(sign, modules, THRESHOLD_WINDOW), 0, 1)
    pixels = ops.relu(_enlarged(PIXEL_MARGIN * strength, side) - _enlarged(sign, side) * tones)
    local = _at_modules(tones, modules, THRESHOLD_WINDOW)
    shortfalls = (
        ops.relu(CENTRE_MARGIN * strength - sign * centre)
        + ops.relu(LOCAL_MARGIN * strength * room - sign * (centre - local))
        + ops.relu(MODULE_MARGIN * strength - sign * _at_modules(tones, modules, 0))
        + 0.5 * _at_modules(pixels, modules, SAMPLING_ERROR)
    )
    # The root mean square over pictures, so that styles which scan easily cannot cover for the others.
    return ops.sqrt(ops.mean(ops.square(ops.mean(shortfalls, (1, 2)))) + 1e-10)


def correlation(first: Tensor, second: Tensor) -> Tensor:
    """For each pair of planes [batch, height, width]."""
    first, second = (plane - ops.mean(plane, (1, 2), keepdims=True) for plane in (first, second))
    energy = ops.mean(ops.square(first), (1, 2)) * ops.mean(ops.square(second), (1, 2))
    return ops.mean(first * second, (1, 2)) * ops.rsqrt(energy + 1e-8)


def visibility(pictures: Tensor, rasters: Tensor) -> Tensor:
    """The correlation of luma with the plain code."""
    return ops.mean(correlation(luma(pictures), _enlarged(ops.sign(rasters[..., 0]), pictures.shape[1])))
