"""A request to the projector: checked, run, and written to a folder."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from tqdm import tqdm

from dataset_utils.files.latents import latents_text
from dataset_utils.files.output_folder import OutputFolder
from dataset_utils.files.pictures import encoded, read_picture
from dataset_utils.user_input import InputError, unknown
from inference.words.hands import open_hand
from inference.words.options import WordOptions
from models.framework import load_framework
from models.model_files import read_model

if TYPE_CHECKING:
    from projector.search import Progress

PROGRESS_PICTURES = 6
PERCEPTUAL_LOSSES = ("encoder", "lpips")


@dataclass(frozen=True)
class ProjectionRequest:
    """The fields are named after the flags."""

    target_image_path: Path
    text_on_the_image: str
    output_dir: Path = Path("output/projection")
    model: Path | None = None
    steps: int | None = None
    perceptual: str = "encoder"


class Projection:
    """A request whose input has been read and found good. Iterating runs it."""

    def __init__(self, request: ProjectionRequest) -> None:
        if request.perceptual not in PERCEPTUAL_LOSSES:
            raise unknown("--perceptual", request.perceptual, PERCEPTUAL_LOSSES)
        if request.steps is not None and request.steps < 1:
            raise InputError(f"--steps must be above 0, not {request.steps}")
        self._request, self._text = request, unicodedata.normalize("NFC", request.text_on_the_image)
        open_hand(WordOptions(model=request.model)).require_drawable(self._text)
        self._picture = read_picture(request.target_image_path)

    def __iter__(self) -> Iterator["Progress"]:
        load_framework()
        from projector.search import open_projector

        request = self._request
        projector = open_projector(read_model(request.model, "words"), request.perceptual == "lpips")
        return projector.project(self._picture, self._text, request.steps)


def write_projection(request: ProjectionRequest) -> None:
    projection = Projection(request)
    with OutputFolder(request.output_dir) as folder:
        for progress in tqdm(projection, unit="step", disable=None, leave=False):
            if progress.step in np.linspace(1, progress.steps, PROGRESS_PICTURES).astype(int):
                pair = np.vstack([progress.target, progress.picture])
                folder.write(folder.claim(f"step_{progress.step:04d}", ".png"), encoded(pair, "PNG"))
        name = folder.claim("latents", ".txt")
        folder.write(name, latents_text(progress.style, "words").encode())
    print(f"Wrote the style to {folder.path / name}")
