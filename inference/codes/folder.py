"""A batch of codes written to a folder, with recipes, a manifest and contact and print sheets."""

import json
import mmap
import tempfile
from collections import Counter
from pathlib import Path
from typing import cast

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from inference.codes.batch import CodeBatch, Delivery
from inference.codes.journal import MANIFEST, Journal
from inference.codes.maker import UnscannableError
from inference.codes.print_sheet import print_sheet
from plumbing.errors import OPTION, InputError, counted
from plumbing.latents import latents_text
from plumbing.output_folder import OutputFolder
from plumbing.pictures import encoded
from plumbing.progress import advance, say
from plumbing.sheets import GAP, contact_sheet
from qr_codes.checking import FILE, READ, READ_REDUCED

SHEET_CODES, SHEET_COLUMNS, TILE_PX, LABEL_PX = 48, 6, 296, 22
MAX_RECIPE_BYTES = 2 * 2**30  # of pictures and logos, over all of a run's recipes


class CodeFolder:
    """Writes a batch, or the rest of it if this same request was stopped."""

    def __init__(self, batch: CodeBatch) -> None:
        if (
            sum(len(file.base64) for file in batch.recipes.files.values()) * batch.request.num_inferences
            > MAX_RECIPE_BYTES
        ):
            raise InputError(
                f"the recipes, each with its picture or logo, would pass 2 GB: lower {OPTION.num_inferences}"
            )
        self.batch, self._paths = batch, dict[int, Path]()
        self._companions: dict[int, dict[str, str]] = {}  # the last seed's files
        self.print_sheet: Path | None = None
        self.contact_sheet: Path | None = None
        self.files_read = Counter[str]()  # by decoder

    @property
    def paths(self) -> list[Path]:
        return [path for _, path in sorted(self._paths.items())]

    def write(self) -> None:
        with OutputFolder(self.batch.request.output_dir) as folder:
            self._fill(folder)
        readers = (
            name if count == len(self._paths) else f"{name} ({count} of them)"
            for name, count in self.files_read.items()
        )
        say(
            f"Wrote {counted(len(self._paths), 'code')} to {folder.path}, read back with {', '.join(readers)}"
        )

    def _fill(self, folder: OutputFolder) -> None:
        batch, journal = self.batch, Journal(folder, self.batch)
        batch.first_seed = journal.seed
        for job in range(len(batch)):
            message, seed = batch.message_and_seed(job)
            if record := journal.done(job, message.text, seed):
                self._enter(job, record, folder)
        say(f"Seed {batch.first_seed}" + f", resuming after {len(self._paths):,} codes" * bool(self._paths))
        advance(len(self._paths), len(batch), "codes")
        tiles, failure = [], None
        with tempfile.TemporaryFile(dir=folder.path) as pages:
            sheet = (
                print_sheet(pages, batch.maker.file_format, batch.request.sheet)
                if batch.request.sheet
                else None
            )
            sheet_name = folder.claim("print_sheet", ".pdf") if sheet else ""  # before a code can take it
            shown = len(batch) if sheet else SHEET_CODES  # the sheets need their codes' pixels again
            try:
                for delivery in batch.deliveries(lambda job: job < shown or job not in self._paths, shown):
                    if delivery.job not in self._paths:
                        self._write(delivery, folder, journal)
                        advance(len(self._paths), len(batch), "codes")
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
                    folder.write(sheet_name, cast(bytes, whole))
                self.print_sheet = folder.path / sheet_name
        if tiles:
            content = encoded(contact_sheet(tiles, SHEET_COLUMNS * (TILE_PX + GAP)), "JPEG", quality=92)
            self.contact_sheet = folder.path / journal.write(
                "contact sheet", "contact_sheet", ".jpg", content
            )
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
        names = self._companions[seed]
        name = journal.write(f"code {delivery.job}", message.stem + ending, delivery.suffix, checked.content)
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
        } | ({"box": checked.box} if checked.box else {})
        folder.append_line(MANIFEST, json.dumps(record), private=True)
        self._enter(delivery.job, record, folder)

    def _enter(self, job: int, record: dict, folder: OutputFolder) -> None:
        self._paths[job] = folder.path / record["file"]
        self.files_read.update(
            name for name, result in record["scans"][FILE].items() if result in (READ, READ_REDUCED)
        )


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
