"""Find the style of a photographed word, and write it as a latents.txt that `infer.py --style` reads."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from scangan.console import Parser, positive


def parser() -> argparse.ArgumentParser:
    flags = Parser(description=__doc__)
    flags.add_argument(
        "--target_image_path", type=Path, required=True, metavar="FILE", help="a crop of one word"
    )
    flags.add_argument("--text_on_the_image", required=True, metavar="TEXT")
    flags.add_argument("--output_dir", type=Path, default=Path("output/projection"), metavar="DIR")
    flags.add_argument("--model", type=Path, metavar="DIR", help="default: the shipped one")
    flags.add_argument("--steps", type=positive(int), help="default: 60, or 1000 for a 'paper' model")
    flags.add_argument(
        "--perceptual",
        choices=("encoder", "lpips"),
        default="encoder",
        help="lpips downloads VGG16 (553 MB) once",
    )
    return flags


def project(arguments: Sequence[str]) -> None:
    options = vars(parser().parse_args(arguments))
    from projector.projection import ProjectionRequest, write_projection

    write_projection(ProjectionRequest(**options))
