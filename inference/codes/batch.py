"""Batches of checked codes, in memory."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from dataset_utils.user_input import InputError, seed_or_fresh
from dataset_utils.workers import MOST_THREADS, spread, worker_count
from inference.code_painter import CodePainter
from inference.codes.intake import MAX_CODES, asked_messages, check_messages, code_maker
from inference.codes.maker import CheckedCode, CodeMaker, UnscannableError
from inference.codes.messages import Message
from inference.codes.recipes import RecipeWriter, following_recipe
from inference.codes.request import CodeRequest
from inference.codes.styles import PaintsCodes, Style, StyleSource
from models.model_files import StoredModel, read_card, read_model
from qr_codes import decoders

CODES_A_PROCESS = 12  # fewer would not repay its start
PIXELS_IN_FLIGHT = 70_000_000  # fewer workers take large pictures, to bound memory
NO_STYLE = Style(np.zeros(0, np.float32), {})

Order = tuple[str, np.ndarray, int, str, bool]  # message, style, seed, caption; are pixels needed?


@dataclass(frozen=True, eq=False)
class Delivery:
    """A checked code and what it was made from."""

    message: Message
    inference: int
    seed: int
    style: Style
    checked: CheckedCode
    suffix: str
    job: int  # its place in the batch
    recipes: RecipeWriter = field(repr=False)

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


def make_codes(request: CodeRequest, painter: PaintsCodes | None = None) -> Iterator[Delivery]:
    """The codes in order, in memory. If any cannot be made to scan, the error comes after the others."""
    return Batch(request, painter).deliveries()


class Batch:
    """A request whose input has all been read and found good."""

    def __init__(self, request: CodeRequest, painter: PaintsCodes | None = None) -> None:
        if request.recipe:
            # It goes when the batch does.
            self._scratch = tempfile.TemporaryDirectory(prefix="scangan-recipe-")
            request = following_recipe(request, Path(self._scratch.name))
        self.request, self._painter, self.messages = request, painter, asked_messages(request)
        if request.num_inferences < 1:
            raise InputError(f"--num_inferences must be at least 1, not {request.num_inferences}")
        if len(self) > MAX_CODES:
            raise InputError(f"one run makes at most {MAX_CODES:,} codes")
        self.first_seed = seed_or_fresh(request.seed)
        self._styles = StyleSource(
            painter.looks if painter else read_card(request.model, "qr").looks,
            self.seeds,
            request.look,
            request.style,
            request.style_image,
            request.truncation_psi,
        )
        self.maker = code_maker(request, painted=self._styles.is_chosen)
        if request.picture and self._styles.is_chosen and not self._shows_pictures():
            raise InputError("this model has no guide, so it cannot paint a --picture: see docs/training.md")
        self._largest_px = check_messages(self.messages, self.maker, request)
        self.recipes = RecipeWriter(request)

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

        workers = max(1, min(worker_count(self.request.workers), PIXELS_IN_FLIGHT // self._largest_px**2))
        make_worker = partial(_worker, self.maker, self.request.model, self._painter)
        # A code's time is spent in native libraries, so a few threads do as well as processes.
        processes = 0 if self._painter or workers <= MOST_THREADS else len(places) / CODES_A_PROCESS
        failures = []
        with closing(
            spread(make_worker, map(order, places), workers if len(places) > 1 else 1, processes)
        ) as outcomes:
            for job, outcome in zip(places, outcomes, strict=True):
                if isinstance(outcome, str):
                    failures.append(outcome)
                    continue
                message, seed = self.message_and_seed(job)
                suffix = self.maker.file_format.suffix
                yield Delivery(
                    message, seed - self.first_seed, seed, style_of(seed), outcome, suffix, job, self.recipes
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
