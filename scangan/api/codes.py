"""QR codes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from inference.codes.batch import CodeBatch, Delivery, open_painter
from inference.codes.folder import CodeFolder
from inference.codes.formats import LOOP_FORMATS
from inference.codes.maker import UnscannableError
from inference.codes.recipes import FILES, KEPT, following_recipe, overridden
from inference.codes.request import CodeOptions, CodeRequest, FileOptions
from models.model_files import read_model
from plumbing.latents import latents_text
from plumbing.options import temporary_file
from scangan.api.common import ShowsImage, Target, format_of, save, takes, takes_after_one, takes_after_two

VARIATION = 0.45


class Code(ShowsImage):
    """A code that has passed the check. `content` is its file, in `format`."""

    def __init__(self, delivery: Delivery, request: CodeRequest) -> None:
        checked, self._delivery, self._request = delivery.checked, delivery, request
        self.message, self.name, self.seed = delivery.message.text, delivery.message.stem, delivery.seed
        self.content, self.suffix, self.format = checked.content, delivery.suffix, delivery.format
        drawn = checked.artwork.image
        self.image = drawn if drawn.mode == "RGBA" else Image.fromarray(checked.picture)
        self.scans, self.tries = checked.scans.results, checked.tries
        self.version, self.error_correction = checked.code.version, checked.code.error_correction
        self.box = checked.box
        self.size_px, self.dpi = checked.size_px, checked.artwork.dpi
        self.style = delivery.style.vector if len(delivery.style.vector) else None
        self.look = delivery.style.origin.get("look")

    @takes_after_two(FileOptions)
    def save(self, path: Target, **keywords: Any) -> None:
        """Make the code again for this format and size, check it again, and write it."""
        caption = self._delivery.message.caption or self._request.caption
        own = {name: getattr(self._request, name) for name in (*KEPT, "model", "into")} | {
            "caption": caption,
            "box": self.box,
        }
        given = keywords | {"format": format_of(path, keywords.get("format"))}
        if given["format"] not in LOOP_FORMATS:
            own["frames"] = None
        request = CodeRequest([self.message], seed=self.seed, style=self.style, **overridden(own, given))
        [delivery] = CodeBatch(request).deliveries()
        save(path, delivery.checked.content)

    def save_recipe(self, path: Target) -> None:
        """Write everything that made this code but its message, for `recipe=` or `--recipe`."""
        save(path, self._delivery.recipe, private=True)

    def save_style(self, path: Target) -> None:
        save(path, latents_text(self._delivery.style.vector, "qr").encode())


class Codes:
    """A batch whose input has been checked. Iterating makes its codes, inference by inference."""

    def __init__(self, request: CodeRequest) -> None:
        self._batch = CodeBatch(request)
        self.messages = [message.text for message in self._batch.messages]
        self.seed = self._batch.first_seed

    def __len__(self) -> int:
        return len(self._batch)

    def __iter__(self) -> Iterator[Code]:
        return self.only(range(len(self)))

    def only(self, places: Iterable[int], skip_unscannable: bool = False) -> Iterator[Code]:
        """Make the codes at these places in the batch."""
        try:
            for delivery in self._batch.deliveries(set(places).__contains__):
                yield Code(delivery, self._batch.request)
        except UnscannableError:
            if not skip_unscannable:
                raise

    def folder(self) -> CodeFolder:
        """Prepare the output folder: its `write()` fills `paths`, `contact_sheet` and `print_sheet`."""
        return CodeFolder(self._batch)


class CodeModel:
    """A model for codes. None is the shipped one."""

    def __init__(self, model: Path | None = None) -> None:
        stored, self._model = read_model(model, "qr"), model
        self.looks, self.shows_pictures = stored.card.looks, bool(stored.config.painter.guide)

    def varied(self, style: np.ndarray, seed: int) -> np.ndarray:
        """Return a style near this one, moved along the line between two known styles."""
        painter, look = open_painter(self._model), self.looks[seed % len(self.looks)]
        start, end = (painter.sample_style(2 * seed + side, look) for side in (0, 1))
        return style + np.float32(VARIATION) * (end - start)


@takes_after_one(CodeOptions)
def code(message: str, **keywords: Any) -> Code:
    """Make one checked code for `message`."""
    request = CodeRequest([message], **keywords)
    # Copies, so that `save` makes the same code even if the files have changed since.
    paths = {name: path for name in (*FILES, "into") if (path := getattr(request, name)) and path.is_file()}
    copies: dict[str, Any] = {
        name: temporary_file(path.name, path.read_bytes()) for name, path in paths.items()
    }
    [made] = Codes(replace(request, **copies))
    return made


@takes(CodeRequest)
def codes(*arguments: Any, **keywords: Any) -> Codes:
    """Check the input for a batch of codes."""
    return Codes(CodeRequest(*arguments, **keywords))


@takes(CodeRequest)
def write_codes(*arguments: Any, **keywords: Any) -> list[Path]:
    """Write a batch of codes to `output_dir`, with recipes and a manifest, and return their paths."""
    folder = codes(*arguments, **keywords).folder()
    folder.write()
    return folder.paths


def open_recipe(recipe: Any, model: Path | None = None) -> dict[str, Any]:
    """Return a recipe as keywords for `code`."""
    request = following_recipe(CodeRequest(recipe=recipe, model=model))
    return {name: getattr(request, name) for name in (*KEPT, "seed", "style")}
