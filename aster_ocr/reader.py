"""Reading pictures with a trained ASTER."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from config import OcrConfig
from dataset_utils.batches.tokens import can_read, greedy_readings, to_tokens
from lettering.crops import stretched
from models.chunks import in_chunks
from models.graphs import Graph
from models.model_files import read_model
from models.readers import Constraint, Reading

CHUNK = 4  # nearly as quick as 16 for many pictures, and far quicker for one


class AsterReader:
    """A `models.readers.Reader`.

    It spaces a text's characters evenly, since it does not tell their places.
    """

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

    def candidates(
        self, pictures: Sequence[np.ndarray], constraint: Constraint | None
    ) -> list[list[Reading]]:
        """Give what each of the two decoders reads, each with half of its probability."""
        found = []
        for logits in in_chunks(self._logits, CHUNK, self._inputs(pictures)) if len(pictures) else ():
            readings = []
            for text, certainties, confidence in greedy_readings(logits, self.config.alphabet):
                forms = [constraint.folded(one) if constraint else one for one in text]
                kept = [place for place, form in enumerate(forms) if form]
                text = "".join(filter(None, forms))
                if not constraint or (None not in forms and constraint.allows(text, False)):
                    readings.append(_reading(text, certainties[kept], confidence / 2))
            found.append(readings)
        return found

    def read(self, pictures: Sequence[np.ndarray]) -> list[Reading]:
        return [replace(best, confidence=2 * best.confidence) for best, _ in self.candidates(pictures, None)]

    def texts(self, pictures: Sequence[np.ndarray]) -> list[str]:
        return [reading.text for reading in self.read(pictures)]

    def align(self, pictures: Sequence[np.ndarray], texts: Sequence[str]) -> list[Reading]:
        """A text that is beyond ASTER has no confidence."""
        if not texts:
            return []
        losses = self.losses(pictures, [text if self.can_read(text) else "" for text in texts])
        chances = np.exp(-losses) * list(map(self.can_read, texts))
        return [
            _reading(text, np.full(len(text), one), one) for text, one in zip(texts, chances, strict=True)
        ]

    def losses(self, pictures: Sequence[np.ndarray], texts: Sequence[str]) -> np.ndarray:
        """Each picture's cross-entropy, summed over its text."""
        return in_chunks(self._losses, CHUNK, self._inputs(pictures), to_tokens(texts, self.config))


def _reading(text: str, certainties: np.ndarray, confidence: float) -> Reading:
    return Reading(text, certainties, (np.arange(len(text)) + 0.5) / max(len(text), 1), confidence)


shipped_aster = cache(AsterReader)
