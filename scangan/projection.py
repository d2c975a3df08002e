"""`scangan.project`."""

from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypedDict, Unpack

import numpy as np
from PIL import Image

from dataset_utils.files.latents import latents_text
from dataset_utils.files.pictures import encoded
from dataset_utils.files.plain import write_whole
from projector.projection import Projection, ProjectionRequest
from scangan.keywords import File, filled, naming_keywords


class ProjectKeywords(TypedDict, total=False):
    model: File | None
    steps: int | None
    perceptual: Literal["encoder", "lpips"]


@dataclass(frozen=True, eq=False)
class Style:
    """A word's typeface and appearance, for `style=`."""

    vector: np.ndarray = field(repr=False)
    image: Image.Image = field(repr=False)  # a word in this style

    def save(self, path: File) -> None:
        """As a style file, which `--style` reads."""
        write_whole(Path(path), latents_text(self.vector, "words").encode())

    def _repr_png_(self) -> bytes:
        return encoded(np.asarray(self.image), "PNG")


def project(target_image_path: File, text_on_the_image: str, **keywords: Unpack[ProjectKeywords]) -> Style:
    """The style of a photographed word."""
    with naming_keywords():
        target = {"target_image_path": target_image_path, "text_on_the_image": text_on_the_image}
        [last] = deque(Projection(filled(ProjectionRequest, keywords, ProjectKeywords, **target)), 1)
    return Style(last.style, Image.fromarray(last.picture))
