"""TextBoxGAN's real training words: Latin crops that the OCR reads with a low loss."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import batched
from pathlib import Path, PurePosixPath
from typing import Protocol

import numpy as np
from PIL import Image
from tqdm import tqdm

from dataset_utils.sources.archives import folder_made_whole
from plumbing.errors import InputError
from plumbing.labels import read_ground_truth
from plumbing.pictures import find_pictures, read_picture

MAX_OCR_LOSS = 15.0
MAX_HEIGHT = 96
BATCH_SIZE = 128


class Ocr(Protocol):
    def can_read(self, text: str) -> bool: ...
    def losses(self, pictures: Sequence[np.ndarray], texts: Sequence[str]) -> np.ndarray: ...


def labelled_parts(parts: Sequence[Path]) -> list[tuple[Path, str]]:
    """The crops of one dataset that came as several archives, where one gt.txt may label them all."""
    pictures = {picture.name: picture for part in parts for picture in find_pictures(part)}
    label_files = [file for part in parts for file in sorted(part.rglob("gt.txt"))]
    if not label_files:
        raise InputError(f"there is no gt.txt in {', '.join(map(str, parts))}")
    labels = {
        PurePosixPath(name).name: text for file in label_files for name, text in read_ground_truth(file)
    }
    return [(pictures[name], text) for name, text in labels.items() if name in pictures]


def build_text_boxes(
    labelled: Sequence[tuple[Path, str]], folder: Path, ocr: Ocr, max_loss: float = MAX_OCR_LOSS
) -> Counter[str]:
    """Write images/ and labels.tsv, and return how many crops met each fate."""
    fates: Counter[str] = Counter(kept=0)
    lines = []
    with (
        folder_made_whole(folder) as partial,
        tqdm(desc="OCR filter", total=len(labelled), unit=" crops") as bar,
    ):
        (partial / "images").mkdir()
        for batch in batched(labelled, BATCH_SIZE, strict=False):
            pictures, texts = _open_readable(batch, ocr, fates)
            for picture, text, loss in zip(
                pictures, texts, ocr.losses(pictures, texts) if texts else (), strict=True
            ):
                if loss < max_loss:
                    name = f"images/{fates['kept']:07}.jpg"
                    Image.fromarray(picture).save(partial / name, quality=95, subsampling=0)
                    lines.append(f"{name}\t{text}\n")
                fates["kept" if loss < max_loss else "misread"] += 1
            bar.update(len(batch))
        if not lines:
            raise InputError(f"none of the {len(labelled):,} crops is usable: {describe(fates)}")
        (partial / "labels.tsv").write_bytes("".join(lines).encode())
    return fates


def describe(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _open_readable(
    batch: Sequence[tuple[Path, str]], ocr: Ocr, fates: Counter[str]
) -> tuple[list[np.ndarray], list[str]]:
    pictures, texts = [], []
    for path, text in batch:
        if not ocr.can_read(text):
            fates["beyond the OCR's alphabet or length"] += 1
            continue
        try:
            picture = Image.fromarray(read_picture(path))
        except InputError:
            fates["damaged"] += 1
            continue
        picture.thumbnail((picture.width, MAX_HEIGHT))
        pictures.append(np.asarray(picture))
        texts.append(text)
    return pictures, texts
