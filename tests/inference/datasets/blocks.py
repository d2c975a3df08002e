"""An artist that needs no network, and datasets made with it."""

from types import SimpleNamespace

import numpy as np

from dataset_utils.sources.texts import random_text
from inference.datasets.writer import DatasetRequest, write_dataset
from plumbing.errors import InputError
from plumbing.labels import read_labelled

WORDS = ['"quoted"', "1,000", "007", "New York", "żółć", "=1+1", "back\\slash", "NA"]


class BlockArtist:
    """Draws a red block, 8 px wide for each character, speckled by the seed."""

    random_text = staticmethod(random_text)

    def __init__(self, lacks="語"):
        self.lacks, self.drawn = lacks, 0

    def can_draw(self, text):
        return not set(text) & set(self.lacks)

    def require_drawable(self, text):
        if not self.can_draw(text):
            raise InputError(f"cannot draw {text}")

    def draw_scenes(self, texts, seeds):
        self.drawn += len(texts)
        return [self.draw(text, seed) for text, seed in zip(texts, seeds, strict=True)]

    def draw(self, text, seed):
        mask = np.random.default_rng(seed).integers(200, 256, (16, 8 * len(text)), np.uint8)
        boxes = np.float32([[[x, 0], [x + 8, 0], [x + 8, 16], [x, 16]] for x in range(0, mask.shape[1], 8)])
        return SimpleNamespace(
            text=text, picture=np.dstack([mask, 0 * mask, 0 * mask]), mask=mask, boxes=boxes
        )


def make(folder, artist=None, **flags):
    flags = flags if "merge" in flags else {"workers": 1} | flags  # so that the artist counts what it draws
    write_dataset(DatasetRequest(output_dir=folder, **flags), artist or BlockArtist())
    return folder


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.suffix != ".lock")
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def texts(folder):
    return [text for _, text in read_labelled(folder)]
