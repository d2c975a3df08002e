"""The trained pen and word painter, from arrays to arrays. Importing this loads TensorFlow."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
from keras import ops

from config import WORD_HEIGHT
from dataset_utils.lettering.crops import frame, to_word_height
from dataset_utils.lettering.geometry import MAX_WIDTH
from models.compiled import compiled, in_chunks
from models.generators import ink_cover
from models.ink_finder import InkFinder
from models.layers import Tensor, to_bytes, to_signed
from models.loader import load
from models.model_files import StoredModel
from models.precision import best_precision

GLYPH_CHUNK, PICTURE_CHUNK, STYLE_CHUNK = 64, 4, 16
WIDTH_STEP = 32
NOISE_STARTS = 2**20  # noise is cut from one long strip, which is quicker than drawing it afresh
STRAY_COVER = 0.12  # how far the ground may go towards the ink's colour
MAX_CACHED_GLYPHS = 80_000  # 200 MB, and room for ASCII in every shipped typeface

Glyph = tuple[np.ndarray, np.ndarray]


def without_stray_ink(pictures: Tensor, masks: Tensor, colours: Tensor) -> Tensor:
    """Fade marks of the ink's colour away from the letters: a stroke in a gap would change the text."""
    near = masks
    for window in ((5, 1), (1, 5)):
        near = ops.average_pool(near, window, 1, "same")
    allowed = STRAY_COVER + 4 * near
    excess = ops.relu(1 - allowed / ops.maximum(ink_cover(pictures, colours), allowed))
    return pictures - excess * (pictures - colours[:, None, None, 3:])


def _widened(pictures: Sequence[np.ndarray], width: int, border: int) -> np.ndarray:
    return np.stack([cv2.copyMakeBorder(one, 0, 0, 0, width - one.shape[1], border) for one in pictures])


class WordPainter:
    """Its methods may be called from several threads."""

    def __init__(self, stored: StoredModel) -> None:
        self.model = model = load(stored)
        self.precision = precision = best_precision()

        def paint(masks: Tensor, appearances: Tensor, noise: Tensor) -> Tensor:
            cover = ops.cast(masks[..., None], "float32") * (1 / 255)
            pictures = model(cover, appearances, noise, precision=precision)
            return to_bytes(without_stray_ink(pictures, cover, appearances[:, :6]))

        def paint_onto(masks: Tensor, appearances: Tensor, noise: Tensor, backgrounds: Tensor) -> Tensor:
            cover = ops.cast(masks[..., None], "float32") * (1 / 255)
            return to_bytes(model(cover, appearances, noise, to_signed(backgrounds), precision=precision))

        def encode(frames: Tensor, colours: Tensor) -> tuple[Tensor, Tensor]:
            pictures = to_signed(frames)
            return model.face_logits(pictures, colours, precision), model.appearance(
                pictures, colours, precision
            )

        self._draw = compiled(lambda characters, typefaces: model.pen.ink(characters, typefaces, precision))
        self._paint = compiled(paint, (2,), (), (2,))
        self._paint_onto = compiled(paint_onto, (1, 2), (), (1, 2), (1, 2))
        self._encode = compiled(encode)
        widest = math.prod(model.painter.noise_shape(WORD_HEIGHT, MAX_WIDTH))
        self._noise_pool = np.random.default_rng(0).standard_normal(NOISE_STARTS + widest, np.float32)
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
        start = rng.integers(NOISE_STARTS)
        return self._noise_pool[start : start + math.prod(shape)].reshape(shape)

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
            by_size[len(mask), -(-mask.shape[1] // WIDTH_STEP) * WIDTH_STEP].append(index)
        pictures = {}
        for (height, width), indices in by_size.items():
            padded = _widened([masks[index] for index in indices], width, cv2.BORDER_CONSTANT)
            shape = self.model.painter.noise_shape(height, width)
            noise = np.stack([self._noise(shape, rngs[index]) for index in indices])
            styles = np.stack([appearances[index] for index in indices]).astype(np.float32)
            if backgrounds is None:
                painted = in_chunks(self._paint, PICTURE_CHUNK, padded, styles, noise)
            else:
                grounds = _widened([backgrounds[index] for index in indices], width, cv2.BORDER_REFLECT)
                painted = in_chunks(self._paint_onto, PICTURE_CHUNK, padded, styles, noise, grounds)
            for index, picture in zip(indices, painted, strict=True):
                pictures[index] = np.ascontiguousarray(picture[:, : masks[index].shape[1]])
        return [pictures[index] for index in range(len(masks))]

    def encode(self, pictures: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Each photographed word's typeface logits and appearance."""
        pictures = [to_word_height(picture) for picture in pictures]
        frames = np.stack([frame(picture) for picture in pictures])
        return in_chunks(self._encode, STYLE_CHUNK, frames, self.ink_finder.colours(pictures))
