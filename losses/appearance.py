"""Losses that make a painted picture look like its reference, and keep a word's ink where it belongs."""

from collections.abc import Sequence

import numpy as np
from keras import ops

from losses.scan import correlation, luma
from models.generators import ink_cover
from models.layers import Tensor, average_pool
from models.style_encoder import moments

# Red, green, blue, and three opponent directions.
COLOUR_AXES = np.array([[1, 0, 0, 1, 0, -1], [0, 1, 0, -1, 1, 0], [0, 0, 1, 0, -1, 1]], np.float32)
INK_CORRELATION = 0.85
FRINGE = 9  # pixels across: how far blur, outlines and shadows may reach around the ink
STRAY_COVER = 0.1  # how far a ground of the painter's own may go towards the ink's colour


def statistics_loss(features: Sequence[Tensor], references: Sequence[Tensor]) -> Tensor:
    return sum(
        ops.mean(ops.abs(moments(own) - moments(reference)))
        for own, reference in zip(features, references, strict=True)
    )


def feature_loss(features: Sequence[Tensor], references: Sequence[Tensor]) -> Tensor:
    """Place by place, where `statistics_loss` ignores place."""
    return sum(
        ops.mean(ops.abs(ops.cast(own - reference, "float32")))
        for own, reference in zip(features, references, strict=True)
    ) / len(features)


def outline_loss(pictures: Tensor, subjects: Tensor) -> Tensor:
    """How little the lights and darks follow the subject's, in bands from fine lines to whole shapes."""

    def bands(x: Tensor) -> list[Tensor]:
        levels = [average_pool(luma(x)[..., None], size) for size in (2, 4, 8)]
        return [(level - ops.average_pool(level, 5, 1, "same"))[..., 0] for level in levels] + [
            levels[-1][..., 0]
        ]

    pairs = list(zip(bands(pictures), bands(subjects), strict=True))
    return 1 - sum(ops.mean(correlation(own, subject)) for own, subject in pairs) / len(pairs)


def hue_loss(pictures: Tensor, subjects: Tensor) -> Tensor:
    """The distance from the subject's colours, place by place, whatever the lightness."""
    return ops.mean(ops.square(ops.matmul(average_pool(pictures - subjects, 8), COLOUR_AXES[:, 3:])))


def colour_loss(pictures: Tensor, references: Tensor) -> Tensor:
    """The distance between colour quantiles."""

    def quantiles(x: Tensor) -> Tensor:
        samples = ops.reshape(average_pool(x, 8), (x.shape[0], -1, 3))
        return ops.sort(ops.transpose(ops.matmul(samples, COLOUR_AXES), (0, 2, 1)))

    return ops.mean(ops.square(quantiles(pictures) - quantiles(references)))


def ink_loss(pictures: Tensor, masks: Tensor, colours: Tensor) -> Tensor:
    """The picture's ink must follow the mask, and keep its contrast."""
    cover = ink_cover(pictures, colours)
    agreement = correlation(average_pool(cover, 4)[..., 0], average_pool(masks, 4)[..., 0])
    inside, outside = (
        ops.sum(cover * part, (1, 2, 3)) / (ops.sum(part, (1, 2, 3)) + 1) for part in (masks, 1 - masks)
    )
    return ops.mean(ops.relu(INK_CORRELATION - agreement) + 0.5 * ops.relu(0.65 - (inside - outside)))


def stray_loss(pictures: Tensor, masks: Tensor, colours: Tensor) -> Tensor:
    """Away from the letters there must be no stroke, which would change the text."""
    away = 1 - ops.max_pool(masks, FRINGE, 1, "same")
    cover = ops.average_pool(ink_cover(pictures, colours), 2, 1, "same")
    return ops.mean(away * (ops.relu(cover - STRAY_COVER) + 0.3 * ops.relu(-cover - 2 * STRAY_COVER)))


def glyph_loss(logits: Tensor, squares: Tensor) -> Tensor:
    """Cross-entropy for strong gradients far from the answer, and absolute error against grey averages."""
    return ops.mean(ops.softplus(logits) - squares * logits + ops.abs(ops.sigmoid(logits) - squares))
