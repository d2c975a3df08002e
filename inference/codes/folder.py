"""A batch of codes written to a folder, with recipes, a manifest and contact and print sheets."""

import json
import mmap
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps
from tqdm import tqdm

from dataset_utils.files.latents import latents_text
from dataset_utils.files.output_folder import OutputFolder
from dataset_utils.files.pictures import encoded
from dataset_utils.files.sheets import GAP, contact_sheet
from dataset_utils.user_input import InputError
from inference.codes.batch import Batch, Delivery
from inference.codes.journal import MANIFEST, Journal
from inference.codes.maker import UnscannableError
from inference.codes.print_sheet import PrintSheet
from inference.codes.request import CodeRequest
from inference.codes.styles import PaintsCodes
from qr_codes import decoders
from qr_codes.privacy import public_part

SHEET_CODES, SHEET_COLUMNS, TILE_PX, LABEL_PX = 48, 6, 296, 22
MAX_RECIPE_BYTES = 2 * 2**30  # of pictures and logos, over all of a run's recipes


def write_codes(request: CodeRequest, painter: PaintsCodes | None = None) -> list[Path]:
    """Write the batch, or the rest of it if this same request was stopped. Returns the codes' paths."""
    export = CodeExport(Batch(request, painter))
    with OutputFolder(request.output_dir) as folder:
        steps = export.steps(folder)
        done = next(steps)
        print(f"Seed {export.batch.first_seed}" + f", resuming after {done:,} codes" * bool(done))
        for _ in tqdm(steps, total=len(export.batch), initial=done, unit="code", disable=None, leave=False):
            pass
    codes = "1 code" if len(export.paths) == 1 else f"{len(export.paths)} codes"
    print(f"Wrote {codes} to {folder.path}, checked with {', '.join(decoders.installed())}")
    return export.paths


class CodeExport:
    def __init__(self, batch: Batch) -> None:
        if batch.recipes.file_bytes * batch.request.num_inferences > MAX_RECIPE_BYTES:
            raise InputError(
                "the recipes, each with its picture or logo, would pass 2 GB: lower --num_inferences"
            )
        self.batch, self._paths = batch, dict[int, Path]()
        self._companions: dict[int, dict[str, str]] = {}  # the last seed's files

    @property
    def paths(self) -> list[Path]:
        return [path for _, path in sorted(self._paths.items())]

    def steps(self, folder: OutputFolder) -> Iterator[int]:
        """Do the work, giving the number of codes that are done: at the start, and after each."""
        batch, journal = self.batch, Journal(folder, self.batch)
        batch.first_seed = journal.seed
        for job in range(len(batch)):
            message, seed = batch.message_and_seed(job)
            if name := journal.done(job, message.text, seed):
                self._paths[job] = folder.path / name
        yield len(self._paths)
        tiles, failure = [], None
        with tempfile.TemporaryFile(dir=folder.path) as pages:
            sheet = (
                PrintSheet(pages, batch.maker.file_format.profile, batch.request.sheet)
                if batch.request.sheet
                else None
            )
            shown = len(batch) if sheet else SHEET_CODES  # the sheets need their codes' pixels again
            try:
                for delivery in batch.deliveries(lambda job: job < shown or job not in self._paths, shown):
                    if delivery.job not in self._paths:
                        self._write(delivery, folder, journal)
                        yield len(self._paths)
                    if delivery.job < SHEET_CODES:
                        tiles.append(_tile(delivery.checked.picture, self._paths[delivery.job].name))
                    if sheet:
                        sheet.add(delivery.checked.artwork)
            except UnscannableError as error:
                failure = error
            if sheet and self._paths:
                sheet.close()
                pages.flush()
                with mmap.mmap(pages.fileno(), 0, access=mmap.ACCESS_READ) as whole:  # it may be gigabytes
                    folder.write(folder.claim("print_sheet", ".pdf"), cast(bytes, whole))
        if tiles:
            content = encoded(contact_sheet(tiles, SHEET_COLUMNS * (TILE_PX + GAP)), "JPEG", quality=92)
            journal.write("contact sheet", "contact_sheet", ".jpg", content)
        journal.finish()
        if failure:
            raise failure

    def _write(self, delivery: Delivery, folder: OutputFolder, journal: Journal) -> None:
        seed, checked, message = delivery.seed, delivery.checked, delivery.message
        ending = f"_{delivery.inference}" if len(self.batch.seeds) > 1 else ""
        if seed not in self._companions:
            names = {
                "recipe": journal.write(
                    f"recipe {seed}", f"recipe{ending}", ".json", delivery.recipe, private=True
                )
            }
            if len(delivery.style.vector):
                style = latents_text(delivery.style.vector, "qr").encode()
                names["style"] = journal.write(f"style {seed}", f"style_{seed}", ".txt", style)
            self._companions = {seed: names}
        names, stem = self._companions[seed], message.name or public_part(message.text) or "code"
        name = journal.write(f"code {delivery.job}", stem + ending, delivery.suffix, checked.content)
        record = {
            "file": name,
            "message": message.text,
            "name": message.name or None,
            "version": checked.code.version,
            "error_correction": checked.code.error_correction,
            "mask": checked.code.mask,
            "size_px": checked.size_px,
            "seed": seed,
            "style": {**delivery.style.origin, "file": names["style"]} if "style" in names else None,
            "recipe": names["recipe"],
            "tries": checked.tries,
            "scans": checked.scans.results,
        }
        folder.append_line(MANIFEST, json.dumps(record), private=True)
        self._paths[delivery.job] = folder.path / name


def _tile(picture: np.ndarray, label: str) -> np.ndarray:
    """A small copy, over the end of its file's name."""
    small = ImageOps.contain(Image.fromarray(picture), (TILE_PX, 2 * TILE_PX), Image.Resampling.BOX)
    tile = Image.new("RGB", (TILE_PX, small.height + LABEL_PX), "white")
    tile.paste(small)
    label = label if len(label) < 40 else f"...{label[-36:]}"
    ImageDraw.Draw(tile).text(
        (TILE_PX / 2, small.height + 2), label, "#333", ImageFont.load_default(13), anchor="ma"
    )
    return np.asarray(tile)
