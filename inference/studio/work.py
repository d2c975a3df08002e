"""What the studio's buttons do. Needs no Gradio."""

import io
import os
import shutil
import tempfile
import zipfile
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, cycle
from pathlib import Path

import numpy as np

from config import InputError, seed_or_fresh
from dataset_utils.files.latents import latents_text
from dataset_utils.files.output_folder import OutputFolder, safe_stem
from dataset_utils.files.pictures import read_picture
from inference.codes import CodeRequest, Delivery, make_codes
from inference.codes.maker import UnscannableError
from inference.codes.styles import PaintsCodes
from inference.words.chosen import ChosenWords, WordsRequest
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

    def new_folder(self) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self._path))
        self._folders.append(folder)
        if len(self._folders) > self._kept:
            shutil.rmtree(self._folders.popleft())
        return folder

    def put(self, stem: str, suffix: str, content: bytes) -> Path:
        file = self.new_folder() / (safe_stem(stem) + suffix)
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
    def __init__(self, painter: PaintsCodes, shelf: Shelf) -> None:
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
        return [chosen, *self._variations(chosen, seed_or_fresh(None))]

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
    def __init__(self, model: Path | None, shelf: Shelf) -> None:
        self._request, self._shelf = WordsRequest(model=model), shelf

    def warm(self) -> None:
        [(picture, _), *_], _ = self.draw("Hello", seed=0)
        self.draw("Hello", picture)

    def draw(
        self, lines: str, crop: Path | None = None, seed: int | None = None
    ) -> tuple[list[tuple[Path, str]], Path]:
        """Each line in the crop's style, or else in several: the labelled pictures, and their archive."""
        texts = [line.strip() for line in lines.split("\n") if line.strip()]
        if not texts:
            raise InputError("type something to draw")
        if len(texts) > MAX_LINES:
            raise InputError(f"the studio draws at most {MAX_LINES} lines: for more, use --words_file")
        styles = 1 if crop else WORD_STYLES
        words = ChosenWords(
            replace(
                self._request, words_to_generate=texts, style_image=crop, seed=seed, num_inferences=styles
            )
        )
        with OutputFolder(self._shelf.new_folder()) as folder:
            pictures, content = words.export(folder), io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for file in sorted(folder.path.glob("[!.]*")):
                archive.write(file, file.name)
        labelled = list(zip(pictures, cycle(words.texts), strict=False))
        return labelled, self._shelf.put(f"words_{words.seed}", ".zip", content.getvalue())
