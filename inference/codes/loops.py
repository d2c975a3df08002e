"""A code that moves: its modules stay, while its style goes round a circle or its picture plays."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from PIL import Image, ImageSequence

from inference.codes.animations import Reel, gif, gif_palette, webp
from inference.codes.clips import Clip
from inference.codes.designs import PaintedPicture, Plan
from inference.codes.maker import CheckedCode, CodeMaker, UnscannableError
from inference.codes.pdf import Artwork
from inference.codes.styles import PaintsCodes, nearest_look
from plumbing.errors import OPTION, InputError
from plumbing.workers import parallel_map
from qr_codes.checking import Scans
from qr_codes.encoding import Code
from qr_codes.subject import Subject

FRAME_MS = 80
MAX_PIXELS, MAX_SIDE = 120_000_000, 2048  # of all frames together, and of one
MODULE_PX = {"webp": 12, "gif": 9}  # by default, for small files; at 8, modules fall on ZXing's blocks
RADIUS, FULL_LOOP = 0.45, 48  # in distances between two styles; a shorter loop goes round a smaller circle
KEY_FRAMES = 16  # paintings round the circle; blends between them look the same, and flicker less
CATMULL_ROM = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]], np.float32) / 2
FIRM = 2.0
FIRST_FIRMNESS, FIRMING, FIRMING_FRAMES, ROUNDS = 1.15, 0.3, 3, 4


def orbit(painter: PaintsCodes, style: np.ndarray, seed: int, count: int) -> np.ndarray:
    """List the key frames' styles, on a circle round this one and in the plane of others of its look."""
    look = nearest_look(painter, style)
    known = np.array([painter.sample_style(4 * seed + one, look) for one in range(4)])
    angles = np.linspace(0, 2 * np.pi, min(count, KEY_FRAMES), endpoint=False)
    ways = np.stack([np.cos(angles), np.sin(angles)], 1) @ (known[:2] - known[2:])
    return (style + RADIUS * min(count / FULL_LOOP, 1) ** 0.5 * ways).astype(np.float32)


def between(keys: Sequence[Image.Image], place: float) -> np.ndarray:
    """Interpolate round a ring of key frames."""
    first, share = divmod(place, 1)
    nearest = np.array([keys[(int(first) + step) % len(keys)] for step in (-1, 0, 1, 2)])
    weights = share ** np.arange(4, dtype=np.float32) @ CATMULL_ROM
    return np.rint(np.einsum("k,k...", weights, nearest)).clip(0, 255).astype(np.uint8)


@dataclass(frozen=True, eq=False, kw_only=True)
class LoopMaker(CodeMaker):
    durations: tuple[int, ...]
    workers: int
    clip: Clip | None = None
    as_subject: Callable[[Image.Image], Subject] | None = None  # for the clip's frames

    def pixels_held(self, code: Code) -> int:
        side = self.design.size.pixels(code)
        if side > MAX_SIDE or len(self.durations) * side**2 > MAX_PIXELS:
            raise InputError(
                f"{len(self.durations)} frames of {side} px are over the limits of {MAX_SIDE} px a side and "
                f"{MAX_PIXELS // 10**6} megapixels in all: lower {OPTION.size_px}"
            )
        return MAX_PIXELS  # its frames take every core, so loops are made one at a time

    def make(
        self, painter: PaintsCodes, message: str, style: np.ndarray, seed: int, caption: str = ""
    ) -> CheckedCode:
        count, tries, failure = len(self.durations), 0, None
        styles = [] if self.clip else list(orbit(painter, style, seed, count))
        with closing(Reel(count)) as reel, closing(Reel(len(styles))) as keys:
            for plan in self.design.plans(message, seed):
                paintings = self._each(partial(self.design.painted, painter, plan), iter(styles))
                for index, painting in enumerate(paintings):
                    keys[index] = Image.fromarray(painting)
                firmness, drawn, known = np.full(count, FIRST_FIRMNESS), np.zeros(count), dict[int, Scans]()
                palette = None  # kept from the first round, or frames that passed would change
                for _ in range(ROUNDS):
                    changed = np.flatnonzero(firmness != drawn).tolist()
                    draw = partial(self._frame, painter, plan, style, keys, firmness, caption)
                    for index, artwork in zip(changed, self._each(draw, iter(changed)), strict=True):
                        reel[index] = artwork.image
                    if self.file_format.name == "gif":
                        content = gif(reel, self.durations, palette := palette or gif_palette(reel))
                    else:
                        content = webp(reel, self.durations, bool(self.design.inks))
                    frames = (
                        np.asarray(one.convert("RGB"))
                        for one in ImageSequence.Iterator(Image.open(io.BytesIO(content)))
                    )
                    scans = list(self._each(partial(self._scans, plan.code, artwork.bleed_px, known), frames))
                    failed, tries = [place for place, one in enumerate(scans) if one.failure], tries + 1
                    if not failed:
                        seen = np.asarray(Image.open(io.BytesIO(content)).convert("RGB"))
                        return CheckedCode(
                            plan.code, content, seen, scans[0], tries, replace(artwork, image=reel[0])
                        )
                    failure, drawn = f"in frame {failed[0] + 1}, {scans[failed[0]].failure}", firmness
                    # Neighbours get firmer too, or the mended frames would flash.
                    apart = np.abs((np.arange(count)[:, None] - failed + count / 2) % count - count / 2)
                    firmness = firmness * (1 + FIRMING * (1 - apart.min(1) / FIRMING_FRAMES).clip(0))
                    if 2 * len(failed) > count and plan.firmness < FIRM:  # other modules will do better
                        break
        raise UnscannableError.of(message, seed, tries, failure)

    def _each(self, work: Callable[[Any], Any], jobs: Iterator[Any]) -> Iterator[Any]:
        return parallel_map(lambda: work, jobs, self.workers, 0)

    def _frame(
        self,
        painter: PaintsCodes,
        plan: Plan,
        style: np.ndarray,
        keys: Reel,
        firmness: np.ndarray,
        caption: str,
        index: int,
    ) -> Artwork:
        design = self.design
        if self.clip and self.as_subject and isinstance(design, PaintedPicture):
            design = replace(design, frame=self.as_subject(self.clip.frame(index)))
            artwork = design.painted(painter, plan, style)
        else:
            artwork = between(keys, index * len(keys) / len(self.durations))
        return self.artwork(design.finished(painter, plan, artwork, float(firmness[index])), caption)

    def _scans(self, code: Code, bleed_px: int, known: dict[int, Scans], frame: np.ndarray) -> Scans:
        if (key := hash(frame.tobytes())) not in known:
            known[key] = self.scans(frame, code, bleed_px)
        return known[key]
