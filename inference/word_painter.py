"""The trained pen and word painter, from arrays to arrays."""

import math
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from config import PainterConfig
from lettering.crops import frame, to_word_height
from models.chunks import in_chunks
from models.graphs import Graph
from models.ink_finder import InkFinder
from models.model_files import StoredModel

GLYPH_CHUNK, STYLE_CHUNK = 32, 16
NOISE_STARTS = 2**20  # noise is cut from one long strip, which is quicker than drawing it afresh
MAX_CACHED_GLYPHS = 80_000  # 200 MB, and room for ASCII in every shipped typeface

Glyph = tuple[np.ndarray, np.ndarray]


class WordPainter:
    """Its methods may be called from several threads."""

    def __init__(self, stored: StoredModel) -> None:
        self._painter: PainterConfig = stored.config.painter
        self._draw, self._encode = Graph(stored, "glyphs"), Graph(stored, "word_style", eight_bit=False)
        self._paint = Graph(stored, "word", (1, 2), (), (1, 2))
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

    def paint(self, mask: np.ndarray, appearance: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Paint an ink mask as RGB bytes."""
        (height, width), stride = mask.shape, self._painter.stride
        extra = 0, -height % stride, 0, -width % stride
        padded = cv2.copyMakeBorder(mask, *extra, cv2.BORDER_CONSTANT)
        noise = self._noise(self._painter.noise_shape(*padded.shape), rng)
        inputs = [padded[..., None], appearance.astype(np.float32), noise]
        return np.ascontiguousarray(self._paint(*(one[None] for one in inputs))[0, :height, :width])

    def encode(self, pictures: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Each photographed word's typeface logits and appearance."""
        pictures = [to_word_height(picture) for picture in pictures]
        frames = np.stack([frame(picture) for picture in pictures])
        return in_chunks(self._encode, STYLE_CHUNK, frames, self.ink_finder.colours(pictures))
