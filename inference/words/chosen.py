"""`--infer_type chosen_words`: each inference draws all the words in one style."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from inference.words.drawers import Styled, open_drawer
from inference.words.request import WordsRequest
from plumbing.errors import NOTICES, OPTION, InputError, counted, seed_or_fresh
from plumbing.invisible import as_labels
from plumbing.labels import read_words
from plumbing.latents import latents_text
from plumbing.output_folder import OutputFolder
from plumbing.pictures import encoded
from plumbing.progress import say, tracked
from plumbing.sheets import contact_sheet

MAX_PICTURES = 1_000_000
PICTURES_AT_ONCE = 256
SHEET_PICTURES = 120
LABELS = "labels.tsv"
OWN_LABEL = re.compile(rb"\d+_[^\t/]*_image(-\d+)?\.png\t")


def _require_own_labels(folder: Path) -> None:
    """Only an earlier run's labels are added to, and never a dataset's or the user's own."""
    first = b""
    if (folder / LABELS).is_file():
        with (folder / LABELS).open("rb") as file:
            first = file.readline(1000)
    if (folder / "dataset.json").exists() or (first and not OWN_LABEL.match(first)):
        raise InputError(
            f"{folder} holds a dataset, whose labels would be spoiled: choose another {OPTION.output_dir}"
        )


class ChosenWords:
    """A request whose input has all been read and found good. Iterating draws it."""

    def __init__(self, request: WordsRequest) -> None:
        texts = as_labels(request.words_to_generate)
        texts += (
            read_words(request.words_file, request.column, request.encoding) if request.words_file else []
        )
        if not texts:
            raise InputError(f"say what to draw, with {OPTION.words_to_generate} or {OPTION.words_file}")
        self.request, self.texts = request, [" ".join(texts)] if request.sentence else texts
        if len(self) > MAX_PICTURES:
            raise InputError(
                f"chosen_words draws at most {MAX_PICTURES:,} pictures: use {OPTION.infer_type} dataset"
            )
        self.seed, self._drawer = seed_or_fresh(request.seed), open_drawer(request)
        for text in self.texts:
            self._drawer.require_drawable(text)

    def __len__(self) -> int:
        return len(self.texts) * self.request.num_inferences

    def __iter__(self) -> Iterator[Styled]:
        unjudged = 0
        for start in range(0, len(self), PICTURES_AT_ONCE):
            places = [divmod(job, len(self.texts)) for job in range(len(self))[start:][:PICTURES_AT_ONCE]]
            drawn = self._drawer.draw(
                [self.texts[place] for _, place in places], [self.seed + inference for inference, _ in places]
            )
            unjudged += sum(not word.judged for word, _ in drawn)
            yield from drawn
        if unjudged:
            NOTICES.info(
                f"The reader could not judge {unjudged:,} of the {len(self):,} pictures: look them over"
            )

    def export(self, folder: OutputFolder) -> list[Path]:
        """Write the pictures, their labels and styles, and a contact sheet. Returns the pictures' paths."""
        _require_own_labels(folder.path)
        paths: list[Path] = []
        tiles: list[np.ndarray] = []
        for word, style in tracked(self, len(self), "words"):
            inference, place = divmod(len(paths), len(self.texts))
            if place == 0:
                folder.write(
                    folder.claim(f"{inference}_latents", ".txt"), latents_text(style, "words").encode()
                )
            name = folder.claim(
                f"{inference}_{'sentence' if self.request.sentence else word.text}_image", ".png"
            )
            folder.write(name, encoded(word.picture, "PNG", compress_level=1))
            folder.append_line(LABELS, f"{name}\t{word.text}")
            paths.append(folder.path / name)
            if len(tiles) < SHEET_PICTURES:
                tiles.append(word.picture)
        folder.write(folder.claim("contact_sheet", ".jpg"), encoded(contact_sheet(tiles), "JPEG", quality=92))
        return paths


def write_words(request: WordsRequest) -> list[Path]:
    words = ChosenWords(request)
    with OutputFolder(request.output_dir) as folder:
        say(f"Seed {words.seed}")
        paths = words.export(folder)
    say(f"Wrote {counted(len(paths), 'word picture')} to {folder.path}")
    return paths
