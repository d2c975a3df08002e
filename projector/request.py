"""What can be asked of the projector."""

from dataclasses import dataclass
from typing import Literal

from inference.request import output_folder
from plumbing.options import File, Request, option


@dataclass(frozen=True, kw_only=True)
class ProjectionOptions(Request):
    model: File | None = option("default: the shipped one", "DIR")
    steps: int | None = option("default: 60, or 1000 for a 'paper' model", "N", ge=1)
    perceptual: Literal["encoder", "lpips"] = option("lpips downloads VGG16 (553 MB) once", default="encoder")


@dataclass(frozen=True, kw_only=True)
class ProjectionRequest(ProjectionOptions):
    """Find the style of a photographed word, and write it as a latents.txt that --style reads."""

    target_image_path: File = option("a crop of one word", "FILE", required=True)
    text_on_the_image: str = option("what it says", "TEXT", required=True)
    output_dir: File = output_folder("output/projection")
