"""Measures on ASTER's logits [batch, direction, step, class], beside its own cross-entropy."""

from keras import ops

from aster_ocr.likelihood import counted
from models.layers import Tensor


def logit_error(logits: Tensor, real_logits: Tensor, tokens: Tensor) -> Tensor:
    """For each picture: the mean squared error against the logits of a photograph of the same word."""
    return ops.sum(ops.mean(ops.square(logits - real_logits), -1) * counted(tokens), (1, 2)) / 2


def all_correct(logits: Tensor, tokens: Tensor) -> Tensor:
    """For each picture, 1 if the left-to-right decoder got every character."""
    wrong = ops.cast(ops.not_equal(ops.cast(ops.argmax(logits, -1), "int32"), tokens), "float32")
    return 1 - ops.max((wrong * counted(tokens))[:, 0], -1)
