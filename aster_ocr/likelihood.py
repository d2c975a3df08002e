"""How unlikely ASTER finds a text, from its logits [batch, direction, step, class]."""

from keras import ops

from models.layers import Tensor


def counted(tokens: Tensor) -> Tensor:
    """1 for a text's characters and its end token. An empty text counts for nothing."""
    previous = ops.concatenate([tokens[..., :1], tokens[..., :-1]], -1)
    return ops.cast(previous > 0, "float32")


def cross_entropy(logits: Tensor, tokens: Tensor) -> Tensor:
    """For each picture: summed over positions, and averaged over the two directions."""
    surprise = -ops.sum(ops.log_softmax(logits) * ops.one_hot(tokens, logits.shape[-1]), -1)
    return ops.sum(surprise * counted(tokens), (1, 2)) / 2
