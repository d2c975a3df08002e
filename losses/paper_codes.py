"""QR-GAN's losses."""

from keras import ops

from losses.scan import luma
from models.layers import Tensor
from qr_codes.published import anchor_mask, centre_mask

TOLERANCE = 0.1


def without_anchors(pictures: Tensor) -> Tensor:
    """Mid-grey over the anchors, which would give every code away to the discriminator."""
    return pictures * (1 - anchor_mask())[..., None]


def reconstruction_loss(pictures: Tensor, rasters: Tensor) -> Tensor:
    """The hinged distance from the code, averaged over the anchors and over the modules' centres."""
    distance = ops.relu(ops.abs(luma(pictures) - rasters[..., 0]) - TOLERANCE)
    weights = sum(mask / mask.sum() for mask in (anchor_mask(), centre_mask())) / 2
    return ops.mean(ops.sum(distance * weights, (1, 2)))


def decoding_loss(logits: tuple[Tensor, Tensor], modules: Tensor, verdicts: Tensor) -> Tensor:
    """The decoder network's cross-entropies: for the dark modules, and the share of decoders that read."""
    return sum(
        ops.mean(ops.softplus(logit) - ops.cast(target, "float32") * logit)
        for logit, target in zip(logits, (modules, verdicts), strict=True)
    )
