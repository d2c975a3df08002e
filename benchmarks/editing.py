"""Replace the word in labelled crops, and write the results for an outside reader to score.

Run `benchmarks/outside_reader.py FOLDER --json FILE` on the output, and then this again with `--read FILE`.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

import scangan
from dataset_utils.sources.texts import dictionary
from lettering.camera import clouds, random_colour
from plumbing.errors import InputError
from plumbing.labels import read_labelled, read_tsv
from plumbing.output_folder import OutputFolder
from plumbing.pictures import encoded, read_picture

OLD = "old.tsv"  # of every crop that was tried, the refused ones too
LEAST_LETTERS = 3


def new_words(olds: Sequence[str], rng: np.random.Generator) -> list[str]:
    """Different words, within a letter of each old one's length and in its case."""
    by_length = defaultdict(list)
    for word in dictionary()[:10_000]:
        by_length[len(word)].append(word)
    news: list[str] = []
    for old in olds:
        new = old
        while old.lower() in new.lower() or new in news:
            new = str(rng.choice(by_length[int(np.clip(len(old) + rng.integers(-1, 2), LEAST_LETTERS, 14))]))
            new = new.upper() if old.isupper() else new if old.islower() else new.capitalize()
        news.append(new)
    return news


def loosened(crop: np.ndarray, looseness: float) -> tuple[np.ndarray, tuple[slice, slice]]:
    """Put scenery round a crop, as in a box that is too large by this share. Also returns its place."""
    (height, width), rng = crop.shape[:2], np.random.default_rng(crop.sum())
    down, across = round(looseness * height / 2), round(looseness * width / 2)
    scenery = random_colour(rng) + 35 * clouds(height + 2 * down, width + 2 * across, height / 5, rng)
    scenery[sign := np.s_[down : down + height, across : across + width]] = crop
    return scenery.clip(0, 255).astype(np.uint8), sign


def write_edits(data: Path, output: Path, count: int, seed: int, looseness: float) -> None:
    rng = np.random.default_rng(seed)
    labelled = [one for one in read_labelled(data) if sum(map(str.isalnum, one[1])) >= LEAST_LETTERS]
    paths, olds = zip(*(labelled[index] for index in rng.permutation(len(labelled))[:count]), strict=True)
    with OutputFolder(output) as folder:
        for path, old, new in zip(paths, olds, new_words(olds, rng), strict=True):
            (picture, sign), name = loosened(read_picture(path), looseness), folder.claim(path.stem, ".png")
            folder.append_line(OLD, f"{name}\t{old}")
            try:
                word = scangan.edit(
                    Image.fromarray(picture), new, box=(0, 0, picture.shape[1], len(picture)), seed=seed
                )
            except InputError as error:
                print(f"{path.name}, {old!r} to {new!r}: {error}")
                continue
            folder.write(name, encoded(np.asarray(word.image)[sign], "PNG"))
            folder.append_line("labels.tsv", f"{name}\t{new}")


def summary(olds: dict[str, str], news: dict[str, str], misread: dict[str, str]) -> str:
    """A refused crop counts as a failure."""
    stayed = sum(olds[name].lower() in misread.get(new, new).lower() for name, new in news.items())
    return (
        f"{len(olds)} crops, {len(olds) - len(news)} refused: the new word is read exactly in "
        f"{(len(news) - len(misread)) / len(olds):.1%}, and the old word in {stayed}"
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, metavar="FOLDER")
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--data", type=Path, metavar="FOLDER", help="labelled crops to edit")
    job.add_argument("--read", type=Path, metavar="FILE", help="the outside reader's JSON, to summarise")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--looseness", type=float, default=0, help="how much too large the boxes are, such as 0.25"
    )
    flags = parser.parse_args(arguments)
    try:
        if flags.data:
            write_edits(flags.data, flags.output, flags.count, flags.seed, flags.looseness)
        else:
            olds, news = (dict(read_tsv(flags.output / name)) for name in (OLD, "labels.tsv"))
            print(summary(olds, news, dict(json.loads(flags.read.read_text(encoding="utf-8"))["misread"])))
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
