"""A request to the projector: checked, run, and written to a folder."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from inference.words.drawers import open_drawer
from inference.words.request import WordOptions
from models.framework import load_framework
from models.model_files import read_model
from plumbing.latents import latents_text
from plumbing.output_folder import OutputFolder
from plumbing.pictures import encoded, read_picture
from plumbing.progress import advance, say
from projector.request import ProjectionRequest

if TYPE_CHECKING:
    from projector.search import Progress

PROGRESS_PICTURES = 6


class Projection:
    """A request whose input has been read and found good. Iterating runs it."""

    def __init__(self, request: ProjectionRequest) -> None:
        self._request, self._text = request, unicodedata.normalize("NFC", request.text_on_the_image)
        open_drawer(WordOptions(model=request.model)).require_drawable(self._text)
        self._picture = read_picture(request.target_image_path)

    def __iter__(self) -> Iterator[Progress]:
        load_framework()
        from projector.search import open_projector

        request = self._request
        projector = open_projector(read_model(request.model, "words"), request.perceptual == "lpips")
        return projector.project(self._picture, self._text, request.steps)


def write_projection(request: ProjectionRequest) -> Path:
    projection = Projection(request)
    with OutputFolder(request.output_dir) as folder:
        for progress in projection:
            advance(progress.step, progress.steps, "steps")
            if progress.step in np.linspace(1, progress.steps, PROGRESS_PICTURES).astype(int):
                pair = np.vstack([progress.target, progress.picture])
                folder.write(folder.claim(f"step_{progress.step:04d}", ".png"), encoded(pair, "PNG"))
        name = folder.claim("latents", ".txt")
        folder.write(name, latents_text(progress.style, "words").encode())
    say(f"Wrote the style to {folder.path / name}")
    return folder.path / name
