"""What TextBoxGAN's discriminator and OCR see of a text box [batch, height, width, 3]."""

import numpy as np
from keras import ops

from aster_ocr.rectifier import resizing_matrix
from dataset_utils.batches.fixed_pitch import CHARACTER_WIDTH
from models.layers import Tensor


def masked_by_length(boxes: Tensor, lengths: Tensor) -> Tensor:
    """Zero beyond each word's last character."""
    inside = ops.arange(boxes.shape[2])[None] < CHARACTER_WIDTH * lengths[:, None]
    return boxes * ops.cast(inside, "float32")[:, None, :, None]


def stretched_words(boxes: Tensor, lengths: Tensor, height: int, width: int) -> Tensor:
    """Each word without its padding, resized. A matrix for each length does it with fixed shapes."""
    full = boxes.shape[2]
    across = np.stack(
        [
            np.pad(resizing_matrix(used, width), ((0, 0), (0, full - used)))
            for used in range(CHARACTER_WIDTH, full + 1, CHARACTER_WIDTH)
        ]
    )
    rows = ops.einsum("yh,bhwc->bywc", resizing_matrix(boxes.shape[1], height), boxes)
    return ops.einsum("bxw,bywc->byxc", ops.take(across, lengths - 1, axis=0), rows)
