"""What the studio's buttons do. Needs no Gradio."""

import io
import os
import secrets
import shutil
import tempfile
import unicodedata
import zipfile
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from config import InputError
from dataset_utils.latents import latents_text
from dataset_utils.pictures import encoded, read_picture
from inference.code_maker import UnscannableError
from inference.code_styles import Painter
from inference.codes import CodeRequest, Delivery, make_codes
from inference.output_folder import safe_stem
from inference.word_artist import WordArtist
from qr_codes.checking import FILE

CANDIDATES = 8
VARIATION = 0.45
MAX_LINES = 12
WORD_STYLES = 8
KEPT_FILES = 1000


class Shelf:
    """The files that pages show and download. The oldest go, or they would fill the disk."""

    def __init__(self, path: Path, kept: int = KEPT_FILES) -> None:
        path.mkdir(parents=True, exist_ok=True)
        self._path, self._kept = path, kept
        self._folders: deque[Path] = deque()

    def put(self, stem: str, suffix: str, content: bytes) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self._path))
        self._folders.append(folder)
        if len(self._folders) > self._kept:
            shutil.rmtree(self._folders.popleft())
        file = folder / (safe_stem(stem) + suffix)
        file.write_bytes(content)
        return file


@dataclass(frozen=True, eq=False)
class Candidate:
    """A checked code, and enough to paint it again. Each open page keeps these, so they hold no pixels."""

    request: CodeRequest  # for this code alone
    seed: int
    style: np.ndarray
    file: Path
    caption: str
    report: str
    tries: int


class CodeDesk:
    def __init__(self, painter: Painter, shelf: Shelf) -> None:
        self.looks = painter.looks
        self._painter, self._shelf = painter, shelf

    def warm(self) -> None:
        for candidate in self._make(CodeRequest(["ScanGAN"], seed=0)):
            with suppress(InputError):  # a 'paper' model takes no pictures
                self._painter.style_of(read_picture(candidate.file))

    def candidates(
        self,
        message: str,
        look: str | None = None,
        picture: Path | None = None,
        colors: str = "",
        seed: int | None = None,
    ) -> list[Candidate]:
        """A picture takes the place of the look. With neither, the candidates go through all the looks."""
        request = CodeRequest([message], seed=seed, colors=[colors])
        if picture is None:
            return self._make(replace(request, num_inferences=CANDIDATES, look=look))
        [first] = self._make(replace(request, style_image=picture))
        return [first, *self._variations(first, first.seed + 1)]

    def more_like(self, chosen: Candidate) -> list[Candidate]:
        """The chosen code, then others in styles near to its own."""
        return [chosen, *self._variations(chosen, secrets.randbelow(10**9))]

    def _variations(self, chosen: Candidate, first_seed: int) -> list[Candidate]:
        """Noise alone changes little, so each style moves along the line between two known ones."""

        def vary(seed: int) -> list[Candidate]:
            look = self.looks[seed % len(self.looks)]
            start, end = (self._painter.sample_style(2 * seed + side, look) for side in (0, 1))
            style = chosen.style + np.float32(VARIATION) * (end - start)
            try:
                return self._make(replace(chosen.request, seed=seed, style=style))
            except UnscannableError:
                return []

        with ThreadPoolExecutor(min(CANDIDATES, os.cpu_count() or 1)) as pool:
            return list(chain.from_iterable(pool.map(vary, range(first_seed, first_seed + CANDIDATES - 1))))

    def for_print(self, chosen: Candidate, size_mm: float, dpi: float, file_format: str) -> tuple[Path, str]:
        """The file, checked again at this size, and a report."""
        [final] = self._make(replace(chosen.request, size_mm=size_mm, dpi=dpi, format=file_format))
        if final.tries == chosen.tries:
            return final.file, final.report
        return final.file, f"Painted again to scan at this size: it differs from the preview.\n{final.report}"

    def style_file(self, chosen: Candidate) -> Path:
        return self._shelf.put(f"style_{chosen.seed}", ".txt", latents_text(chosen.style, "qr").encode())

    def _make(self, request: CodeRequest) -> list[Candidate]:
        made = []
        try:
            for delivery in make_codes(request, self._painter):
                made.append(self._candidate(request, delivery))
        except UnscannableError:
            if not made:
                raise
        return made

    def _candidate(self, request: CodeRequest, delivery: Delivery) -> Candidate:
        seed, style = delivery.seed, delivery.style
        alone = replace(request, num_inferences=1, seed=seed, style=style.vector, look=None, style_image=None)
        file = self._shelf.put(f"{delivery.message.text}_{seed}", delivery.suffix, delivery.checked.content)
        results = [result for view in delivery.checked.scans.results.values() for result in view.values()]
        scans = f"{sum(result.startswith('read') for result in results)}/{len(results)} scans"
        caption = f"{style.origin['look']}, {scans}" if "look" in style.origin else scans
        return Candidate(alone, seed, style.vector, file, caption, _report(delivery), delivery.checked.tries)


def _report(delivery: Delivery) -> str:
    checked = delivery.checked
    lines = [
        f"Seed {delivery.seed}, version {checked.code.version}, "
        f"correction {checked.code.error_correction}, {len(checked.picture)} px"
    ]
    for view, results in reversed(checked.scans.results.items()):
        by_result: dict[str, list[str]] = {}
        for decoder, result in results.items():
            by_result.setdefault(result, []).append(decoder)
        verdicts = "; ".join(f"{result} ({', '.join(names)})" for result, names in by_result.items())
        lines.append(f"{'The file' if view == FILE else view.capitalize()}: {verdicts}")
    return "\n".join(lines)


class WordDesk:
    def __init__(self, artist: WordArtist, shelf: Shelf) -> None:
        self._artist, self._shelf = artist, shelf

    def warm(self) -> None:
        [picture] = self._artist.draw_unchecked(["Hello"], [0])
        self._artist.style_of(picture)
        self._artist.reader.read([picture])

    def draw(
        self, lines: str, crop: Path | None = None, seed: int | None = None
    ) -> tuple[list[tuple[Path, str]], Path]:
        """Each line in the crop's style, or else in several: the labelled pictures, and their archive."""
        texts = self._texts(lines)
        first = secrets.randbelow(10**9) if seed is None else seed
        if first < 0:
            raise InputError(f"the seed must not be negative, not {first}")
        if crop:
            styles = [self._artist.style_of(read_picture(crop))]
        else:
            styles = [self._artist.shared_style(first + inference) for inference in range(WORD_STYLES)]
        jobs = [(inference, text) for inference in range(len(styles)) for text in texts]
        words = self._artist.draw_words(
            [text for _, text in jobs], [first + i for i, _ in jobs], [styles[i] for i, _ in jobs]
        )
        pictures, labels, content = [], [], io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for number, word in enumerate(words):
                png = encoded(word.picture, "PNG", compress_level=1)
                file = self._shelf.put(f"{number}_{word.text}_image", ".png", png)
                archive.writestr(file.name, png)
                pictures.append((file, word.text))
                labels.append(f"{file.name}\t{word.text}\n")
            archive.writestr("labels.tsv", "".join(labels))
            for inference, style in enumerate(styles):
                archive.writestr(f"{inference * len(texts)}_latents.txt", latents_text(style.vector, "words"))
        return pictures, self._shelf.put(f"words_{first}", ".zip", content.getvalue())

    def _texts(self, lines: str) -> list[str]:
        texts = [line.strip() for line in unicodedata.normalize("NFC", lines).split("\n") if line.strip()]
        if not texts:
            raise InputError("type something to draw")
        if len(texts) > MAX_LINES:
            raise InputError(f"the studio draws at most {MAX_LINES} lines: for more, use --words_file")
        for text in texts:
            self._artist.require_drawable(text)
        return texts
