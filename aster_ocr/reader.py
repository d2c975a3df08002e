"""Reading pictures with a trained ASTER."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from config import OcrConfig
from dataset_utils.batches.tokens import can_read, likelier_text, to_tokens
from dataset_utils.lettering.crops import stretched
from models.chunks import in_chunks
from models.graphs import Graph
from models.model_files import read_model

CHUNK = 16


class Reader:
    """Pictures are RGB bytes of any size."""

    def __init__(self, model: Path | None = None) -> None:
        self.stored = stored = read_model(model, "ocr")
        self.config: OcrConfig = stored.config
        # It judges the other networks, so it keeps its full precision.
        self._logits, self._losses = (
            Graph(stored, name, eight_bit=False) for name in ("reading", "misreading")
        )

    def can_read(self, text: str) -> bool:
        return can_read(text, self.config)

    def _inputs(self, pictures: Sequence[np.ndarray]) -> np.ndarray:
        return np.stack([stretched(picture, *self.config.input_size) for picture in pictures])

    def read(self, pictures: Sequence[np.ndarray]) -> list[str]:
        if not len(pictures):
            return []
        logits = in_chunks(self._logits, CHUNK, self._inputs(pictures))
        return [likelier_text(one, self.config.alphabet) for one in logits]

    def losses(self, pictures: Sequence[np.ndarray], texts: Sequence[str]) -> np.ndarray:
        """Each picture's cross-entropy, summed over its text."""
        return in_chunks(self._losses, CHUNK, self._inputs(pictures), to_tokens(texts, self.config))
