"""The trained pen and word painter, from arrays to arrays. Importing this loads TensorFlow."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
from keras import ops

from dataset_utils.lettering.crops import frame, to_word_height
from models.compiled import compiled, in_chunks
from models.ink_finder import InkFinder
from models.layers import Tensor, to_bytes, to_signed
from models.loader import load
from models.model_files import StoredModel
from models.precision import best_precision

GLYPH_CHUNK, STYLE_CHUNK = 64, 16
CHUNK_PIXELS, LARGEST_CHUNK = (
    64_000,
    12,
)  # a call costs as much as 20,000 pixels do, so small pictures share one
WIDTH_STEP = 32
NOISE_STARTS = 2**20  # noise is cut from one long strip, which is quicker than drawing it afresh
MAX_CACHED_GLYPHS = 80_000  # 200 MB, and room for ASCII in every shipped typeface

Glyph = tuple[np.ndarray, np.ndarray]


def _rounded_up(length: int, step: int) -> int:
    return -(-length // step) * step


def _padded(pictures: Sequence[np.ndarray], height: int, width: int, border: int) -> np.ndarray:
    return np.stack(
        [cv2.copyMakeBorder(one, 0, height - len(one), 0, width - one.shape[1], border) for one in pictures]
    )


class WordPainter:
    """Its methods may be called from several threads."""

    def __init__(self, stored: StoredModel) -> None:
        self.model = model = load(stored)
        self.precision = precision = best_precision()

        def paint(masks: Tensor, appearances: Tensor, noise: Tensor, backgrounds: Tensor = None) -> Tensor:
            cover = ops.cast(masks[..., None], "float32") * (1 / 255)
            grounds = None if backgrounds is None else to_signed(backgrounds)
            return to_bytes(model(cover, appearances, noise, grounds, precision=precision))

        def encode(frames: Tensor, colours: Tensor) -> tuple[Tensor, Tensor]:
            pictures = to_signed(frames)
            return model.face_logits(pictures, colours, precision), model.appearance(
                pictures, colours, precision
            )

        self._draw = compiled(lambda characters, typefaces: model.pen.ink(characters, typefaces, precision))
        self._paint = compiled(paint, (0, 1, 2), (0,), (0, 1, 2), (0, 1, 2))
        self._encode = compiled(encode)
        self._noise_pool = np.random.default_rng(0).standard_normal(2 * NOISE_STARTS, np.float32)
        self._glyphs: dict[tuple[int, bytes], Glyph] = {}

    @cached_property
    def ink_finder(self) -> InkFinder:
        return InkFinder()

    def draw_glyphs(self, characters: np.ndarray, typefaces: np.ndarray) -> Glyph:
        """Squares and metrics for places in the alphabet, each in its own typeface."""
        return in_chunks(self._draw, GLYPH_CHUNK, characters.astype(np.int32), typefaces)

    def glyphs(self, wanted: Sequence[tuple[int, bytes]]) -> list[Glyph]:
        """As `draw_glyphs`, with typefaces as bytes. A glyph is drawn once and then remembered."""
        found = {key: self._glyphs.get(key) for key in wanted}
        if missing := [key for key, glyph in found.items() if glyph is None]:
            characters = np.array([character for character, _ in missing])
            typefaces = np.stack([np.frombuffer(typeface, np.float32) for _, typeface in missing])
            drawn = dict(
                zip(missing, zip(*self.draw_glyphs(characters, typefaces), strict=True), strict=True)
            )
            if len(self._glyphs) > MAX_CACHED_GLYPHS:
                self._glyphs.clear()
            self._glyphs |= drawn
            found |= drawn
        return [glyph for key in wanted if (glyph := found[key]) is not None]

    def _noise(self, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
        start, size = rng.integers(NOISE_STARTS), math.prod(shape)
        strip = self._noise_pool[start : start + size]
        return (strip if len(strip) == size else np.resize(np.roll(self._noise_pool, -start), size)).reshape(
            shape
        )

    def paint(
        self,
        masks: Sequence[np.ndarray],
        appearances: Sequence[np.ndarray],
        rngs: Sequence[np.random.Generator],
        backgrounds: Sequence[np.ndarray] | None = None,
    ) -> list[np.ndarray]:
        """RGB bytes for each mask, on a ground of its own or on its RGB background of the same size."""
        by_size = defaultdict(list)  # pictures of like size go through together
        for index, mask in enumerate(masks):
            by_size[
                _rounded_up(len(mask), self.model.painter.stride), _rounded_up(mask.shape[1], WIDTH_STEP)
            ].append(index)
        pictures = {}
        for (height, width), indices in by_size.items():
            padded = _padded([masks[index] for index in indices], height, width, cv2.BORDER_CONSTANT)
            shape = self.model.painter.noise_shape(height, width)
            noise = np.stack([self._noise(shape, rngs[index]) for index in indices])
            styles = np.stack([appearances[index] for index in indices]).astype(np.float32)
            chunk = min(max(CHUNK_PIXELS // (height * width), 1), LARGEST_CHUNK)
            if backgrounds is None:
                painted = in_chunks(self._paint, chunk, padded, styles, noise)
            else:
                grounds = _padded(
                    [backgrounds[index] for index in indices], height, width, cv2.BORDER_REFLECT
                )
                painted = in_chunks(self._paint, chunk, padded, styles, noise, grounds)
            for index, picture in zip(indices, painted, strict=True):
                pictures[index] = np.ascontiguousarray(picture[: len(masks[index]), : masks[index].shape[1]])
        return [pictures[index] for index in range(len(masks))]

    def encode(self, pictures: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Each photographed word's typeface logits and appearance."""
        pictures = [to_word_height(picture) for picture in pictures]
        frames = np.stack([frame(picture) for picture in pictures])
        return in_chunks(self._encode, STYLE_CHUNK, frames, self.ink_finder.colours(pictures))
