"""Batches of checked codes, in memory or written to a folder."""

import json
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from tqdm import tqdm

from config import InputError, seed_or_fresh
from dataset_utils.files.latents import latents_text
from dataset_utils.files.output_folder import OutputFolder
from dataset_utils.files.pictures import read_rgba
from dataset_utils.files.sheets import GAP, contact_sheet
from dataset_utils.workers import cores, in_order
from inference.codes.formats import FileFormat, PrintSize
from inference.codes.maker import CheckedCode, CodeMaker, UnscannableError
from inference.codes.messages import Message, read_messages, vcard_message, wifi_message
from inference.codes.styles import PaintsCodes, Style, StyleSource
from models.framework import load_framework
from models.model_files import StoredModel, read_card, read_model
from qr_codes import decoders
from qr_codes.colors import parse_palette
from qr_codes.encoding import check_fits
from qr_codes.logo import Logo
from qr_codes.tones import rescaled

MANIFEST = "manifest.jsonl"
MAX_CODES = 1_000_000
SHEET_CODES, SHEET_COLUMNS, SHEET_TILE_PX = 48, 6, 296
MAX_WORKERS = 16
PIXELS_IN_FLIGHT = 20_000_000  # fewer threads work on large pictures, to bound memory


@dataclass(frozen=True)
class CodeRequest:
    """The fields are named as the flags of `infer.py --infer_type qr`."""

    messages: Sequence[str] = ()
    messages_file: Path | None = None
    wifi_ssid: str | None = None
    wifi_password: str | None = None
    wifi_security: str | None = None
    wifi_hidden: bool = False
    vcard: Sequence[str] = ()
    output_dir: Path = Path("output/codes")
    num_inferences: int = 1  # inference i takes seed + i
    seed: int | None = None  # None: a fresh one
    truncation_psi: float = 1.0
    model: Path | None = None
    style: Path | np.ndarray | None = None  # a latents file, or an earlier code's `style.vector`
    style_image: Path | None = None
    look: str | None = None
    colors: Sequence[str] = ()
    logo: Path | None = None
    error_correction: str = "M"
    format: str | None = None  # None: PNG, or TIFF with an ICC profile
    size_px: int | None = None
    size_mm: float | None = None
    dpi: float | None = None
    icc_profile: Path | None = None
    thorough: bool = False


@dataclass(frozen=True, eq=False)
class Delivery:
    """A checked code and what it was made from."""

    message: Message
    inference: int
    seed: int
    style: Style
    checked: CheckedCode
    suffix: str


def open_painter(model: Path | None) -> PaintsCodes:
    """The same painter for as long as the model's files stay the same."""
    return _painter_of(read_model(model, "qr"))


@lru_cache(2)
def _painter_of(stored: StoredModel) -> PaintsCodes:
    load_framework()
    from inference.code_painter import CodePainter

    return CodePainter(stored.folder)


def make_codes(request: CodeRequest, painter: PaintsCodes | None = None) -> Iterator[Delivery]:
    """The codes in order, in memory. If any cannot be made to scan, the error comes after the others."""
    batch = _Batch(request, painter.looks if painter else read_card(request.model, "qr").looks)
    return batch.deliveries(painter or open_painter(request.model))


def write_codes(request: CodeRequest, painter: PaintsCodes | None = None) -> list[Path]:
    """Write the codes, their styles, a manifest and a contact sheet. Returns the codes' paths."""
    batch = _Batch(request, painter.looks if painter else read_card(request.model, "qr").looks)
    paths: list[Path] = []
    tiles: list[np.ndarray] = []
    style_files: dict[int, str] = {}
    with OutputFolder(request.output_dir) as folder:
        painter = painter or open_painter(request.model)  # only for valid input
        print(f"Seed {batch.seeds[0]}")
        progress = tqdm(batch.deliveries(painter), total=len(batch), unit="code", disable=None, leave=False)
        try:
            for delivery in progress:
                if delivery.seed not in style_files:
                    name = style_files[delivery.seed] = folder.claim(f"style_{delivery.seed}", ".txt")
                    folder.write(name, latents_text(delivery.style.vector, "qr").encode())
                stem = delivery.message.name or delivery.message.text
                name = folder.claim(
                    f"{stem}_{delivery.inference}" if len(batch.seeds) > 1 else stem, delivery.suffix
                )
                folder.write(name, delivery.checked.content)
                folder.append_line(MANIFEST, _manifest_line(delivery, name, style_files[delivery.seed]))
                paths.append(folder.path / name)
                if len(tiles) < SHEET_CODES:
                    tiles.append(rescaled(delivery.checked.picture, SHEET_TILE_PX))
        finally:
            if tiles:
                sheet = contact_sheet(tiles, SHEET_COLUMNS * (SHEET_TILE_PX + GAP))
                folder.write(folder.claim("contact_sheet", ".jpg"), FileFormat("jpeg").render(sheet, 150)[0])
    codes = "1 code" if len(paths) == 1 else f"{len(paths)} codes"
    print(f"Wrote {codes} to {folder.path}, checked with {', '.join(decoders.installed())}")
    return paths


class _Batch:
    """A request whose input has all been read and found good."""

    def __init__(self, request: CodeRequest, looks: tuple[str, ...]) -> None:
        self.messages = _messages(request)
        if request.num_inferences < 1:
            raise InputError(f"--num_inferences must be at least 1, not {request.num_inferences}")
        if len(self.messages) * request.num_inferences > MAX_CODES:
            raise InputError(f"one run makes at most {MAX_CODES:,} codes")
        seed = seed_or_fresh(request.seed)
        self.seeds = range(seed, seed + request.num_inferences)
        self.styles = StyleSource(
            looks, self.seeds, request.look, request.style, request.style_image, request.truncation_psi
        )
        colors = re.findall(
            r"[^\s,(]+(?:\(.*?\))?", " ".join(request.colors)
        )  # "navy,gold" and "rgb(0, 9, 90)"
        self.maker = CodeMaker(
            request.error_correction,
            parse_palette(colors) if colors else None,
            Logo.of(read_rgba(request.logo, 4096)) if request.logo else None,
            PrintSize(request.size_px, request.size_mm, request.dpi),
            FileFormat(request.format, request.icc_profile),
            request.thorough,
        )
        self._largest_px = self._check_messages()

    def __len__(self) -> int:
        return len(self.messages) * len(self.seeds)

    def _check_messages(self) -> int:
        """Refuse a message that fits no code, or not this size. Returns the side of the largest picture."""
        largest = 0
        checked: set[tuple[int, int]] = set()
        for message in self.messages:
            try:
                # Encoding is slow, and messages of one mode and length take the same version.
                kind = check_fits(message.text, self.maker.error_correction), len(message.text.encode())
                if kind not in checked:
                    checked.add(kind)
                    code = self.maker.encode(message.text, mask=0)
                    largest = max(largest, self.maker.size.pixels(code), PrintSize().pixels(code))
            except InputError as error:
                raise InputError(f"{message.origin}: {error}" if message.origin else str(error)) from None
        return largest

    def deliveries(self, painter: PaintsCodes) -> Iterator[Delivery]:
        decoders.installed()  # before the threads, so that a missing one is reported once
        workers = max(1, min(cores(), MAX_WORKERS, PIXELS_IN_FLIGHT // self._largest_px**2))
        styles = (self.styles.style(painter, seed) for seed in self.seeds)
        jobs = ((message, *inference) for inference in enumerate(styles) for message in self.messages)
        failures = []
        for outcome in in_order(
            ThreadPoolExecutor(workers), lambda job: self._deliver(painter, *job), jobs, 3 * (workers - 1)
        ):
            if isinstance(outcome, Delivery):
                yield outcome
            else:
                failures.append(outcome)
        if failures:
            raise UnscannableError(f"{len(failures)} of {len(self)} codes left out; first, {failures[0]}")

    def _deliver(
        self, painter: PaintsCodes, message: Message, inference: int, style: Style
    ) -> Delivery | str:
        """The code, or why there is none."""
        seed = self.seeds[inference]
        try:
            checked = self.maker.make(painter, message.text, style.vector, seed)
        except UnscannableError as error:
            return str(error)
        return Delivery(message, inference, seed, style, checked, self.maker.file_format.suffix)


def _messages(request: CodeRequest) -> list[Message]:
    messages = [Message(text) for text in request.messages]
    if request.messages_file:
        messages += read_messages(request.messages_file)
    wifi = request.wifi_password, request.wifi_security, request.wifi_hidden
    if request.wifi_ssid is not None or any(wifi):
        messages.append(wifi_message(request.wifi_ssid or "", *wifi))
    if request.vcard:
        messages.append(vcard_message(request.vcard))
    if not messages:
        raise InputError("say what to encode, with --messages, --messages_file, --wifi_ssid or --vcard")
    return messages


def _manifest_line(delivery: Delivery, file: str, style_file: str) -> str:
    checked = delivery.checked
    record = {
        "file": file,
        "message": delivery.message.text,
        "name": delivery.message.name or None,
        "version": checked.code.version,
        "error_correction": checked.code.error_correction,
        "mask": checked.code.mask,
        "size_px": len(checked.picture),
        "seed": delivery.seed,
        "style": {**delivery.style.origin, "file": style_file},
        "tries": checked.tries,
        "scans": checked.scans.results,
    }
    return json.dumps(record)
