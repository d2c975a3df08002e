"""Batches of checked codes, in memory."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from inference.code_painter import CodePainter
from inference.codes.designs import PaintedPicture
from inference.codes.formats import SUFFIXES
from inference.codes.intake import MAX_CODES, asked_messages, caption_band, check_messages
from inference.codes.loops import LoopMaker
from inference.codes.maker import CheckedCode, CodeMaker, UnscannableError
from inference.codes.messages import Message
from inference.codes.recipes import RecipeWriter, following_recipe
from inference.codes.request import CodeRequest
from inference.codes.setup import code_maker
from inference.codes.styles import CodeStyle, PaintsCodes, StyleSource
from models.model_files import StoredModel, read_card, read_model
from plumbing.errors import OPTION, InputError, seed_or_fresh
from plumbing.workers import MOST_THREADS, parallel_map, worker_count
from qr_codes import decoders

CODES_A_PROCESS = 12  # fewer would not repay its start
PIXELS_IN_FLIGHT = 70_000_000  # fewer workers take large pictures, to bound memory
NO_STYLE = CodeStyle(np.zeros(0, np.float32), {})

Order = tuple[str, np.ndarray, int, str, bool]  # message, style, seed, caption; are pixels needed?


@dataclass(frozen=True, eq=False)
class Delivery:
    """A checked code and what it was made from."""

    message: Message
    inference: int
    seed: int
    style: CodeStyle
    checked: CheckedCode
    format: str
    job: int  # its place in the batch
    recipes: RecipeWriter = field(repr=False)

    @property
    def suffix(self) -> str:
        return SUFFIXES[self.format]

    @property
    def recipe(self) -> bytes:
        """The content of a file for `--recipe`."""
        return self.recipes.content(self.seed, self.style.vector)


def open_painter(model: Path | None) -> PaintsCodes:
    """The same painter for as long as the model's files stay the same."""
    return _painter_of(read_model(model, "qr"))


@lru_cache(2)
def _painter_of(stored: StoredModel) -> PaintsCodes:
    return CodePainter(stored.folder)


class CodeBatch:
    """A request whose input has all been read and found good."""

    def __init__(self, request: CodeRequest, painter: PaintsCodes | None = None) -> None:
        request = following_recipe(request) if request.recipe else request
        self.request, self._painter, self.messages = request, painter, asked_messages(request)
        if len(self) > MAX_CODES:
            raise InputError(f"one run makes at most {MAX_CODES:,} codes")
        self.first_seed = seed_or_fresh(request.seed)
        looks = painter.looks if painter else read_card(request.model, "qr").looks
        self._styles = StyleSource(request, looks, self.seeds)
        band = max(caption_band(one, request) for one in self.messages) if request.sheet else 0
        self.maker, pictures = code_maker(request, self._styles.is_chosen, band)
        design = self.maker.design
        if isinstance(design, PaintedPicture) and design.needs_painter and not self._shows_pictures():
            raise InputError(
                f"this model has no guide, so it cannot paint a {OPTION.picture}: see docs/training.md"
            )
        self._pixels_held = check_messages(self.messages, self.maker, request)
        # A recipe keeps a clip as a PNG, which would not tell the format again.
        kind = self.maker.file_format.name if isinstance(self.maker, LoopMaker) else request.format
        self.recipes = RecipeWriter(replace(request, format=kind), pictures)

    def _shows_pictures(self) -> bool:
        if self._painter:
            return self._painter.shows_pictures
        return bool(read_model(self.request.model, "qr").config.painter.guide)

    @property
    def seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.request.num_inferences)

    def __len__(self) -> int:
        return len(self.messages) * self.request.num_inferences

    def deliveries(
        self, wanted: Callable[[int], bool] = lambda job: True, shown: int = MAX_CODES
    ) -> Iterator[Delivery]:
        """Of the `wanted` jobs, by their places in the batch. Only the first `shown` keep their pixels."""
        decoders.installed()  # before the threads, so that a missing one is reported once
        painter = self._painter or (
            open_painter(self.request.model) if self.maker.design.needs_painter else None
        )
        style_of = lru_cache(64)(
            lambda seed: (
                self._styles.style(painter, seed) if painter and self.maker.design.needs_painter else NO_STYLE
            )
        )
        places = [job for job in range(len(self)) if wanted(job)]

        def order(job: int) -> Order:
            message, seed = self.message_and_seed(job)
            caption = message.caption or self.request.caption or ""
            return message.text, style_of(seed).vector, seed, caption, job < shown

        workers = max(1, min(worker_count(self.request.workers), PIXELS_IN_FLIGHT // self._pixels_held))
        make_worker = partial(_worker, self.maker, self.request.model, self._painter)
        # A code's time is spent in native libraries, so a few threads do as well as processes.
        processes = 0 if self._painter or workers <= MOST_THREADS else len(places) / CODES_A_PROCESS
        failures = []
        with closing(
            parallel_map(make_worker, map(order, places), workers if len(places) > 1 else 1, processes)
        ) as outcomes:
            for job, outcome in zip(places, outcomes, strict=True):
                if isinstance(outcome, str):
                    failures.append(outcome)
                    continue
                message, seed = self.message_and_seed(job)
                name = self.maker.file_format.name
                yield Delivery(
                    message, seed - self.first_seed, seed, style_of(seed), outcome, name, job, self.recipes
                )
        if failures:
            raise UnscannableError(f"{len(failures)} of {len(self)} codes left out; first, {failures[0]}")

    def message_and_seed(self, job: int) -> tuple[Message, int]:
        inference, place = divmod(job, len(self.messages))
        return self.messages[place], self.seeds[inference]


def _worker(maker: CodeMaker, model: Path | None, painter: Any) -> Callable[[Order], CheckedCode | str]:
    if maker.design.needs_painter:
        painter = painter or open_painter(model)

    def make(order: Order) -> CheckedCode | str:
        """The code, or why there is none."""
        try:
            checked = maker.make(painter, *order[:-1])
        except UnscannableError as error:
            return str(error)
        return checked if order[-1] else checked.without_pixels()

    return make
