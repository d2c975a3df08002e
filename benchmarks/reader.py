"""ASTER's word accuracy on labelled folders: `python -m benchmarks.reader FOLDER...`."""

import argparse
import re
from pathlib import Path

import numpy as np

from aster_ocr.reader import AsterReader
from plumbing.labels import read_labelled
from plumbing.pictures import read_picture


def plain(text: str) -> str:
    """The field's usual measure keeps letters and digits, and ignores case."""
    return re.sub("[^a-z0-9]", "", text.lower())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--model", type=Path, help="default: the shipped one")
    arguments = parser.parse_args()
    reader = AsterReader(arguments.model)
    for folder in arguments.folders:
        paths, labels = zip(*read_labelled(folder), strict=True)
        readings = reader.texts([read_picture(path) for path in paths])
        accuracy = np.mean(
            [plain(read) == plain(label) for read, label in zip(readings, labels, strict=True)]
        )
        print(f"{folder.name}: {accuracy:.1%} of {len(labels)} words")


if __name__ == "__main__":
    main()
