"""Find the style of a photographed word, and write it as a latents.txt that `infer.py --style` reads."""

import argparse
import sys
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from inference.console import Parser, load_framework, positive, run_command

PROGRESS_PICTURES = 6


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
    options = parser().parse_args(arguments)
    import numpy as np
    from tqdm import tqdm

    from config import WordsConfig
    from dataset_utils.latents import latents_text
    from dataset_utils.pictures import encoded, read_picture
    from inference.output_folder import OutputFolder
    from inference.word_artist import WordArtist, require_drawable
    from models.model_files import read_card

    text = unicodedata.normalize("NFC", options.text_on_the_image)
    config = read_card(options.model, "words").model
    assert isinstance(config, WordsConfig)
    drawable = WordArtist(options.model).tables.places if config.painter else config.alphabet
    require_drawable(text, drawable, config.pen.max_characters)
    picture = read_picture(options.target_image_path)
    with OutputFolder(options.output_dir) as folder:
        load_framework()
        from projector.search import Projector

        projector = Projector(options.model, options.perceptual == "lpips")
        steps = options.steps or projector.drawing.steps
        shown = np.linspace(1, steps, PROGRESS_PICTURES).astype(int)
        for progress in tqdm(projector.project(picture, text, steps), total=steps, disable=None, leave=False):
            if progress.step in shown:
                pair = np.vstack([progress.target, progress.picture])
                folder.write(folder.claim(f"step_{progress.step:04d}", ".png"), encoded(pair, "PNG"))
        name = folder.claim("latents", ".txt")
        folder.write(name, latents_text(progress.style, "words").encode())
    print(f"Wrote the style to {folder.path / name}")


if __name__ == "__main__":
    run_command(project, sys.argv[1:])
