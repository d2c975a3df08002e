"""What chosen words and datasets both take."""

from collections.abc import Mapping, Sequence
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
    faces: Sequence[str] = ()
    language: str | None = None
    colors: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class SceneOptions(WordOptions):
    """What decides a dataset's pictures, besides their texts."""

    like: Path | None = None
    scene: str = "street"
    set: Sequence[str] | Mapping[str, float] = ()
    height: int | None = None  # None: mixed
