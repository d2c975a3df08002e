"""TextBoxGAN's two OCR losses, on ASTER's logits [batch, direction, step, class]."""

from keras import ops

from models.layers import Tensor


def _counted(tokens: Tensor) -> Tensor:
    """1 for a text's characters and its end token. An empty text counts for nothing."""
    previous = ops.concatenate([tokens[..., :1], tokens[..., :-1]], -1)
    return ops.cast(previous > 0, "float32")


def cross_entropy(logits: Tensor, tokens: Tensor) -> Tensor:
    """For each picture: summed over positions, and averaged over the two directions."""
    surprise = -ops.sum(ops.log_softmax(logits) * ops.one_hot(tokens, logits.shape[-1]), -1)
    return ops.sum(surprise * _counted(tokens), (1, 2)) / 2


def logit_error(logits: Tensor, real_logits: Tensor, tokens: Tensor) -> Tensor:
    """For each picture: the mean squared error against the logits of a photograph of the same word."""
    return ops.sum(ops.mean(ops.square(logits - real_logits), -1) * _counted(tokens), (1, 2)) / 2


def all_correct(logits: Tensor, tokens: Tensor) -> Tensor:
    """For each picture, 1 if the left-to-right decoder got every character."""
    wrong = ops.cast(ops.not_equal(ops.cast(ops.argmax(logits, -1), "int32"), tokens), "float32")
    return 1 - ops.max((wrong * _counted(tokens))[:, 0], -1)
