"""Perceptual distances between two batches of pictures in [-1, 1]."""

from collections.abc import Sequence

import numpy as np
from keras import ops
from safetensors.numpy import load_file

from config import PRETRAINED
from models.backbone import fetch_weights, for_imagenet
from models.layers import Tensor, average_pool
from models.style_encoder import StyleEncoder

VGG_STAGES = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))  # places in the published network


def _distance(features: Sequence[Tensor], weights: Sequence[Tensor]) -> Tensor:
    """Between a batch's two halves: the squared distance of unit-length features, weighted by channel."""
    total = 0.0
    for x, weight in zip(features, weights, strict=True):
        x = ops.cast(x, "float32")
        first, second = ops.split(x * ops.rsqrt(ops.sum(ops.square(x), -1, keepdims=True) + 1e-10), 2)
        total = total + ops.mean(ops.sum(ops.square(first - second) * weight, -1))
    return total


class EncoderDistance:
    """The style encoder's features and blurred pixels, with contrast evened out. It needs no download."""

    def __init__(self, encoder: StyleEncoder, precision: str) -> None:
        self.encoder, self.precision = encoder, precision

    def __call__(self, pictures: Tensor, targets: Tensor) -> Tensor:
        features = self.encoder.features(ops.concatenate([pictures, targets]), self.precision)[:3]
        error = ops.mean(ops.square(average_pool(pictures - targets, 2)))
        return error / (ops.mean(ops.var(targets, (1, 2))) + 1e-3) + _distance(features, [0.15] * 3)


class Lpips:
    """LPIPS (Zhang and others, 2018) on VGG16, with its authors' linear weights."""

    def __init__(self) -> None:
        weights = fetch_weights("timm/vgg16.tv_in1k")
        self.stages = [
            [
                (
                    ops.array(weights[f"features.{n}.weight"].transpose(2, 3, 1, 0)),
                    ops.array(weights[f"features.{n}.bias"]),
                )
                for n in stage
            ]
            for stage in VGG_STAGES
        ]
        linear = load_file(PRETRAINED / "lpips.safetensors")
        self.linear = [np.asarray(linear[str(stage)]) for stage in range(len(VGG_STAGES))]

    def __call__(self, pictures: Tensor, targets: Tensor) -> Tensor:
        x, features = for_imagenet(ops.concatenate([pictures, targets])), []
        for index, stage in enumerate(self.stages):
            x = ops.max_pool(x, 2, 2) if index else x
            for kernel, bias in stage:
                x = ops.relu(ops.conv(x, kernel, padding="same") + bias)
            features.append(x)
        return _distance(features, self.linear)
