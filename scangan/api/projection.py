"""The projector."""

from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from plumbing.latents import latents_text
from projector import projection
from projector.request import ProjectionOptions, ProjectionRequest
from scangan.api.common import ShowsImage, Target, save, takes, takes_after_two


@dataclass(eq=False)
class Style(ShowsImage):
    """A word's typeface and appearance, for `style=`."""

    vector: np.ndarray = field(repr=False)
    image: Image.Image = field(repr=False)  # a word in this style

    def save(self, path: Target) -> None:
        """Write a style file, which `--style` reads."""
        save(path, latents_text(self.vector, "words").encode())


@takes_after_two(ProjectionOptions)
def project(target_image_path: Any, text_on_the_image: str, **keywords: Any) -> Style:
    """Find the style of a photographed word."""
    keywords |= {"target_image_path": target_image_path, "text_on_the_image": text_on_the_image}
    [last] = deque(projection.Projection(ProjectionRequest(**keywords)), 1)
    return Style(last.style, Image.fromarray(last.picture))


@takes(ProjectionRequest)
def write_projection(**keywords: Any) -> Path:
    """Write a photographed word's style to `output_dir`, with pictures of the search, and return its path."""
    return projection.write_projection(ProjectionRequest(**keywords))
