"""Style files: a header line, then one number a line."""

import re
from pathlib import Path

import numpy as np

from plumbing.errors import OPTION, InputError
from plumbing.plain import read_text

FORMAT_VERSION = 1
MAX_MAGNITUDE = 100.0


def latents_text(vector: np.ndarray, task: str) -> str:
    return f"# ScanGAN {task} style, format {FORMAT_VERSION}\n" + "".join(
        f"{value:.9g}\n" for value in vector
    )


def read_latents(style: Path | np.ndarray, task: str, length: int | None = None) -> np.ndarray:
    """A style from its file. One that is in memory already gets the same checks."""
    path, text = (
        (style, read_text(style)) if isinstance(style, Path) else (OPTION.style, latents_text(style, task))
    )
    header, _, numbers = text.strip().partition("\n")
    named = re.fullmatch(r"# ScanGAN (\w+) style, format (\d+)", header.strip())
    if not named:
        raise InputError(f"{path} is not a ScanGAN style file")
    if named[1] != task:
        raise InputError(f"{path} is a style for {named[1]}, not for {task}")
    if int(named[2]) != FORMAT_VERSION:
        raise InputError(f"{path} has format version {named[2]}; this ScanGAN reads version {FORMAT_VERSION}")
    try:
        vector = np.array(numbers.split(), np.float32)
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from None
    if not (np.abs(vector) <= MAX_MAGNITUDE).all():
        raise InputError(f"{path} is damaged: it holds numbers beyond {MAX_MAGNITUDE:g}")
    if length is not None and len(vector) != length:
        raise InputError(f"{path} holds {len(vector)} numbers, and this model's styles have {length}")
    return vector
