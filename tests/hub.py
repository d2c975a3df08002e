"""Random weights in the shapes of the two networks that come from the hub, so that tests need no download."""

import numpy as np

from losses.perceptual import VGG_STAGES


def _kernel(rng, outputs, inputs, size):
    return rng.standard_normal((outputs, inputs, size, size), np.float32) * (2 / (inputs * size**2)) ** 0.5


def resnet18(repository):
    rng, weights = np.random.default_rng(0), {}

    def add(conv, norm, outputs, inputs, size):
        weights[f"{conv}.weight"] = _kernel(rng, outputs, inputs, size)
        for name, value in (("weight", 1), ("bias", 0), ("running_mean", 0), ("running_var", 1)):
            weights[f"{norm}.{name}"] = np.full(outputs, value, np.float32)

    add("conv1", "bn1", 64, 3, 7)
    for stage, unit in np.ndindex(4, 2):
        name, size = f"layer{stage + 1}.{unit}", 64 * 2**stage
        inputs = size // 2 if stage and not unit else size
        add(f"{name}.conv1", f"{name}.bn1", size, inputs, 3)
        add(f"{name}.conv2", f"{name}.bn2", size, size, 3)
        add(f"{name}.downsample.0", f"{name}.downsample.1", size, inputs, 1)
    return weights


def vgg16(repository):
    rng, weights, inputs = np.random.default_rng(0), {}, 3
    for stage, size in zip(VGG_STAGES, (64, 128, 256, 512, 512), strict=True):
        for place in stage:
            weights[f"features.{place}.weight"] = _kernel(rng, size, inputs, 3)
            weights[f"features.{place}.bias"], inputs = np.zeros(size, np.float32), size
    return weights
