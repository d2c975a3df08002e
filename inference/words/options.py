"""What chosen words and datasets both take."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True, kw_only=True)
class WordOptions:
    """The fields are named after the flags."""

    seed: int | None = None  # None: a fresh one
    truncation_psi: float = 1.0
    model: Path | None = None
    style: Path | np.ndarray | None = None
    style_image: Path | None = None
    fonts: Path | None = None


@dataclass(frozen=True, kw_only=True)
class SceneOptions(WordOptions):
    """What decides a dataset's pictures, besides their texts."""

    like: Path | None = None
