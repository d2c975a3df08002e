"""Reading pictures with a trained ASTER."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from keras import ops

from aster_ocr.aster import Aster
from config import OcrConfig
from dataset_utils.crops import resized
from dataset_utils.tokens import can_read, likelier_text, to_tokens
from losses.ocr import cross_entropy
from models.model_files import read_card, read_weights
from models.weights import set_weights


def load_aster(model: Path | None) -> tuple[Aster, OcrConfig]:
    config = read_card(model, "ocr").model
    assert isinstance(config, OcrConfig)
    aster = Aster(config)
    set_weights(aster, read_weights(model, "ocr"), model or "the shipped reader")
    return aster, config
