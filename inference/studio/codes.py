"""The Codes tab's jobs. None keeps anything: each is told all that makes its codes."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
from PIL import Image

from dataset_utils.colours import hex_name, parse_colours
from dataset_utils.files.latents import latents_text
from dataset_utils.files.output_folder import OutputFolder, safe_stem
from dataset_utils.files.pictures import encoded
from dataset_utils.user_input import NOTICES, InputError, seed_or_fresh
from dataset_utils.workers import in_order, worker_count
from inference.codes import CodeRequest, Delivery
from inference.codes.batch import Batch
from inference.codes.folder import CodeExport
from inference.codes.formats import FileFormat
from inference.codes.maker import UnscannableError
from inference.codes.recipes import Settings, following_recipe
from inference.codes.sizes import DEFAULT_DPI, MM_PER_INCH
from inference.codes.styles import PaintsCodes
from inference.studio.code_form import CodeForm, RecipeForm
from inference.studio.forms import Event, Events, zipped
from inference.studio.shelf import File, Shelf
from inference.studio.uploads import admit, counted, preview
from qr_codes.privacy import public_part

CANDIDATES, PICTURE_CANDIDATES = 8, 4
VARIATION = 0.45
MOST_ROWS, MOST_BATCH_BYTES = 2000, 2**30
QUICK_PX, PREVIEW_PX, LOOK_PX = 1000, 2048, 200
SAMPLE = CodeRequest(["https://example.com"], seed=1)
RECIPE_FILES = {"picture": "picture", "logo": "picture", "icc_profile": "profile", "fonts": "font"}


def read_colours(values: object, shelf: Shelf) -> Events:
    colours = parse_colours([CodeForm.read(values, shelf).colors])
    yield {"colours": [f"#{hex_name(colour)}" for colour in colours]}


class CodeDesk:
    def __init__(self, painter: PaintsCodes, model: Path | None, shelf: Shelf) -> None:
        self._painter, self._model, self._shelf = painter, model, shelf
        self._looks = {look: self._thumbnail(look) for look in painter.looks}
        self.about: Event = {"looks": self._looks, "shows_pictures": painter.shows_pictures}

    def _thumbnail(self, look: str) -> File | None:
        for delivery in self._scanning(Batch(replace(SAMPLE, look=look, num_inferences=3), self._painter)):
            small = Image.fromarray(delivery.checked.picture).resize((LOOK_PX, LOOK_PX))
            return self._shelf.put("look.png", encoded(np.asarray(small), "PNG"), lasting=True)
        return None

    def warm(self) -> Events:
        """Each network is slow the first time."""
        requests = [replace(SAMPLE, size_mm=50)]
        if sample := next(filter(None, self._looks.values()), None):
            picture = self._shelf.result(sample["id"])
            requests += [replace(SAMPLE, style_image=picture), replace(SAMPLE, picture=picture)]
            requests += [replace(SAMPLE, picture=picture, look=self._painter.looks[0])]
        for request in requests:
            with suppress(InputError):  # not every model takes pictures
                list(Batch(request, self._painter).deliveries())
            yield {}

    def _batch(self, request: CodeRequest) -> Batch:
        batch = Batch(request, self._painter)
        if len(batch.messages) > MOST_ROWS:
            raise InputError(
                f"the studio takes {MOST_ROWS:,} rows: for more, save a recipe and use the command"
            )
        return batch

    def _request(self, values: object) -> CodeRequest:
        return CodeForm.read(values, self._shelf).request(self._model)

    @staticmethod
    def _scanning(batch: Batch) -> Iterator[Delivery]:
        """The first message's codes that scan. The first has the machine to itself, so it comes soonest."""
        firsts = range(0, len(batch), len(batch.messages))
        for jobs in (firsts[:1], firsts[1:]):
            with suppress(UnscannableError):
                yield from batch.deliveries(jobs.__contains__)

    def candidates(self, values: object) -> Events:
        """Codes through the looks, or in one. A kept code comes first, and then others near to it."""
        form = CodeForm.read(values, self._shelf)
        request = _for_candidates(form.request(self._model))
        wanted, made = PICTURE_CANDIDATES if request.picture else CANDIDATES, 0
        has_first = bool(form.kept or form.style_image)
        request = replace(request, num_inferences=1 if has_first else wanted)
        try:
            batch = self._batch(request)
        except InputError:  # if only the size is at fault, the download says so beside that field
            batch = self._batch(_unsized(request))
        yield {"expected": wanted}
        for delivery in self._near(batch, wanted) if has_first else self._scanning(batch):
            made += 1
            yield {"candidate": self._candidate(delivery)}
        if not made:
            raise InputError("no code would scan: try another look, other colours or a shorter message")
        if made < wanted:
            NOTICES.info("Left out %s that would not scan", counted(wanted - made, "code"))

    def _near(self, batch: Batch, wanted: int) -> Iterator[Delivery]:
        """Noise alone changes little, so each style moves along the line between two known ones."""
        request, looks = batch.request, self._painter.looks
        style = request.style
        for first in self._scanning(batch):
            style = first.style.vector
            yield first

        def varied(seed: int) -> Batch:
            if not (isinstance(style, np.ndarray) and len(style)):
                return self._batch(replace(request, seed=seed))
            look = looks[seed % len(looks)]
            start, end = (self._painter.sample_style(2 * seed + side, look) for side in (0, 1))
            near = style + np.float32(VARIATION) * (end - start)
            return self._batch(replace(request, seed=seed, style=near, style_image=None))

        # A seed with a picture's style repeats all its codes. Asking again for a kept one brings new ones.
        second = batch.first_seed + 1 if request.style_image else seed_or_fresh(None)
        batches, workers = map(varied, range(second, second + wanted - 1)), worker_count(None)
        for codes in in_order(
            ThreadPoolExecutor(workers), lambda one: list(self._scanning(one)), batches, workers
        ):
            yield from codes

    def _candidate(self, delivery: Delivery) -> Event:
        return {
            "kept": {"seed": delivery.seed, "style": delivery.style.vector.tolist() or None},
            "look": delivery.style.origin.get("look"),
            "preview": self._shelf.put("candidate" + delivery.suffix, delivery.checked.content),
            "painting": _painting(delivery),
        }

    def export(self, values: object) -> Events:
        """The first message's file, checked at its size, with the very pixels that were checked."""
        batch = self._batch(self._request(values))
        [delivery] = batch.deliveries(lambda job: job == 0)
        checked, message, style = delivery.checked, delivery.message, delivery.style.vector
        stem = safe_stem(message.name or public_part(message.text) or "code")
        drawn = checked.artwork.image
        seen = drawn if drawn.mode == "RGBA" else Image.fromarray(checked.picture)
        millimetres = MM_PER_INCH / checked.artwork.dpi
        code = {
            "file": self._shelf.put(stem + delivery.suffix, checked.content),
            "preview": preview(seen, PREVIEW_PX, self._shelf),
            "recipe": self._shelf.put(f"recipe_{delivery.seed}.json", delivery.recipe),
            "message": message.text,
            "rows": len(batch.messages),
            "format": batch.maker.file_format.name,
            "size_px": checked.size_px,
            "size_mm": checked.size_px * millimetres,
            "whole_mm": seen.width * millimetres,
            "dpi": checked.artwork.dpi,
            "version": checked.code.version,
            "level": checked.code.error_correction,
            "seed": delivery.seed,
            "scans": checked.scans.results,
            "painting": _painting(delivery),
        }
        if len(style):
            code["style"] = self._shelf.put(f"style_{delivery.seed}.txt", latents_text(style, "qr").encode())
        yield {"code": code}

    def whole_batch(self, values: object) -> Events:
        """Every row, as a ZIP of the command's folder or else as its print sheet."""
        batch = self._batch(self._request(values))
        export, failure = CodeExport(batch), None
        with self._shelf.scratch() as scratch, OutputFolder(Path(scratch)) as folder:
            try:
                with closing(export.steps(folder)) as steps:  # type: ignore[type-var]
                    for done in steps:
                        if done == 1 and export.paths[0].stat().st_size * len(batch) > MOST_BATCH_BYTES:
                            raise InputError("the batch would pass 1 GB: save the recipe and use the command")
                        yield {"progress": [done, len(batch)]}
            except UnscannableError as error:
                failure = error
            if export.paths:
                stem = safe_stem(batch.request.messages_file.stem if batch.request.messages_file else "codes")
                if batch.request.sheet:
                    file = self._shelf.put(f"{stem}.pdf", folder.path / "print_sheet.pdf")
                else:
                    file = zipped(folder.path, f"{stem}.zip", self._shelf)
                sheet = self._shelf.put("contact_sheet.jpg", folder.path / "contact_sheet.jpg")
                yield {
                    "batch": {"file": file, "preview": sheet, "count": len(export.paths), "rows": len(batch)}
                }
        if failure:
            raise failure

    def open_recipe(self, values: object) -> Events:
        """A recipe, as what to put in the page's fields."""
        asked = CodeRequest(recipe=RecipeForm.read(values, self._shelf).recipe, model=self._model)
        with self._shelf.scratch() as scratch:
            try:
                request = following_recipe(asked, Path(scratch))
            except InputError as error:  # the page has no field for a model
                raise InputError(
                    re.sub(r": [a-z ]+--model$", ": start the studio with that one", str(error))
                ) from None
            filled = {one.name: getattr(request, one.name) for one in fields(Settings)} | {
                "colors": " ".join(request.colors),
                "focus": " ".join(map(str, request.focus or ())),
                "format": FileFormat(request.format, request.icc_profile).name,
            }
            for name, kind in RECIPE_FILES.items():
                path = getattr(request, name)
                moved = path and path.rename(self._shelf.new_folder() / path.name)
                filled[name] = moved and admit(kind, moved, self._shelf)
        style = request.style.tolist() if isinstance(request.style, np.ndarray) else None
        yield {"fields": filled, "kept": {"seed": request.seed, "style": style}}


def _unsized(request: CodeRequest) -> CodeRequest:
    return replace(request, size_mm=None, size_px=None, dpi=None)


def _for_candidates(request: CodeRequest) -> CodeRequest:
    """A picture's modules depend on its size, so it keeps one that is quick to make. A painting's do not."""
    pixels = request.size_px or (request.size_mm or 0) * (request.dpi or DEFAULT_DPI) / MM_PER_INCH
    sized = request if request.picture and pixels <= QUICK_PX else _unsized(request)
    return replace(sized, format=None, icc_profile=None, bleed_mm=None, thorough=False)


def _painting(delivery: Delivery) -> str:
    """Equal for two sizes of one picture. A size that needs another try or version gives another."""
    return f"{delivery.checked.code.version} {delivery.checked.tries}"
