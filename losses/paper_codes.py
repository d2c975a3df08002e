"""QR-GAN's losses, and the balancing of their gradients."""

from collections.abc import Sequence

from keras import ops

from dataset_utils.paper_codes import anchor_mask, centre_mask
from losses.scan import luma
from models.layers import Tensor

TOLERANCE = 0.1


def without_anchors(pictures: Tensor) -> Tensor:
    """Mid-grey over the anchors, which would give every code away to the discriminator."""
    return pictures * (1 - anchor_mask())[..., None]


def reconstruction_loss(pictures: Tensor, rasters: Tensor) -> Tensor:
    """The hinged distance from the code, averaged over the anchors and over the modules' centres."""
    distance = ops.relu(ops.abs(luma(pictures) - rasters[..., 0]) - TOLERANCE)
    weights = sum(mask / mask.sum() for mask in (anchor_mask(), centre_mask())) / 2
    return ops.mean(ops.sum(distance * weights, (1, 2)))


def balanced(adversarial: Sequence[Tensor], code: Sequence[Tensor], weight: Tensor) -> list[Tensor]:
    """For each tensor, the code's gradient is scaled to `weight` times the adversarial one's mean size."""
    return [
        (own + weight * ops.mean(ops.abs(own)) * (other / (ops.mean(ops.abs(other)) + 1e-20))) / (1 + weight)
        for own, other in zip(adversarial, code, strict=True)
    ]


def decoding_loss(logits: tuple[Tensor, Tensor], modules: Tensor, verdicts: Tensor) -> Tensor:
    """The decoder network's cross-entropies: for the dark modules, and the share of decoders that read."""
    return sum(
        ops.mean(ops.softplus(logit) - ops.cast(target, "float32") * logit)
        for logit, target in zip(logits, (modules, verdicts), strict=True)
    )
