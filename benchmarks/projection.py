"""How well the projector finds a crop's style: `python -m benchmarks.projection FOLDER... --output_dir DIR`.

It writes new words in the found styles, for `outside_reader.py`, and a sheet of crops, fits and new words.
"""

import argparse
import time
from collections import deque
from pathlib import Path

import cv2
import numpy as np

from dataset_utils.sources.texts import dictionary
from inference.words.artist import WordArtist
from inference.words.straight import draw_unchecked
from models.framework import load_framework
from plumbing.labels import read_labelled
from plumbing.output_folder import OutputFolder
from plumbing.pictures import LUMA, encoded, read_picture
from plumbing.sheets import contact_sheet

NEW_WORDS = 3
POLARITIES = Path(__file__).with_name("polarity.tsv")  # model-labelled: is the ink light or dark?


def psnr_gain(picture: np.ndarray, target: np.ndarray) -> float:
    """In dB over the best flat colour, with both pictures at 16x64."""
    picture, target = (cv2.resize(x, (64, 16), interpolation=cv2.INTER_AREA) * 1.0 for x in (picture, target))
    return float(10 * np.log10(target.var((0, 1)).mean() / np.square(picture - target).mean()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--output_dir", type=Path, required=True)
    arguments = parser.parse_args()
    load_framework()
    from projector.search import Projector

    rng, projector, artist = np.random.default_rng(0), Projector(), WordArtist()
    rows = [row for folder in arguments.folders for row in read_labelled(folder)]
    rows = [(path, text) for path, text in rows if sum(map(str.isalpha, text)) >= 5 and artist.can_draw(text)]
    words = [word for word in dictionary() if 4 < len(word) < 9]
    known = dict(line.split("\t") for line in POLARITIES.read_text(encoding="utf-8").splitlines())
    gains, seconds, tiles, polarities = [], [], [], {}
    with OutputFolder(arguments.output_dir) as folder:
        for number, index in enumerate(rng.permutation(len(rows))[: arguments.count]):
            picture, start = read_picture(rows[index][0]), time.perf_counter()
            (result,) = deque(projector.project(picture, rows[index][1]), 1)
            seconds.append(time.perf_counter() - start)
            gains.append(psnr_gain(result.picture, projector.upright(picture, rows[index][1])))
            style = artist.generator.tables.of_vector(result.style)
            if label := known.get(crop := "/".join(rows[index][0].parts[-3:])):
                light = (style.appearance[:3] - style.appearance[3:6]) @ LUMA > 0
                polarities[f"{number} ({crop})"] = label == ("light" if light else "dark")
            texts = [words[place].title() for place in rng.integers(len(words), size=NEW_WORDS)]
            drawn = draw_unchecked(artist, texts, [number] * NEW_WORDS, style)
            for text, new in zip(texts, drawn, strict=True):
                name = folder.claim(f"{number}_{text}", ".png")
                folder.write(name, encoded(new, "PNG"))
                folder.append_line("labels.tsv", f"{name}\t{text}")
            tiles.append(np.vstack([cv2.resize(x, (150, 44)) for x in (picture, result.picture, drawn[0])]))
        folder.write(folder.claim("sheet", ".png"), encoded(contact_sheet(tiles, 1560), "PNG"))
    print(f"Median PSNR gain: {np.median(gains):.1f} dB")
    wrong = [crop for crop, right in polarities.items() if not right]
    print(
        f"Right polarity: {len(polarities) - len(wrong)} of {len(polarities)} labelled crops; wrong: {wrong}"
    )
    print(f"Seconds for a crop: median {np.median(seconds):.1f}, most {max(seconds):.1f}")


if __name__ == "__main__":
    main()
