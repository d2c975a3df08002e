"""A model with the user's choices: where its ink and its styles come from."""

import re
import zlib
from collections.abc import Sequence

import cv2
import numpy as np

from inference.words.generator import WordGenerator, open_generator
from inference.words.request import FontOptions, WordOptions
from inference.words.style_choice import StyleChoice
from inference.words.styles import WordStyle
from inference.words.typesetting import FontSetter, PenSetter, is_drawable
from inference.words.word import DrawnWord
from lettering.fonts import find_faces, named_faces
from lettering.geometry import Placed
from plumbing.errors import OPTION, InputError

RAMP = np.linspace(0, 1, 256)[:, None]
LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")


def word_rng(text: str, seed: int, attempt: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(text.encode()), attempt])


def setter_for(generator: WordGenerator, options: FontOptions) -> FontSetter | PenSetter:
    if options.language is not None and not LANGUAGE_TAG.fullmatch(options.language):
        raise InputError(f"{OPTION.language} takes a tag such as ja, zh-Hant or sr, not {options.language!r}")
    if options.fonts:
        return FontSetter(named_faces(find_faces(options.fonts), options.faces), options.language)
    return PenSetter(generator)


class WordArtist:
    """Making one only checks the input. Threads may share one."""

    def __init__(self, options: WordOptions | None = None) -> None:
        options = options or WordOptions()
        self.generator = generator = open_generator(options.model)
        self.setter = setter_for(generator, options)
        self.styles = StyleChoice(generator, options)

    def require_drawable(self, text: str) -> None:
        self.setter.require_drawable(text)

    def can_draw(self, text: str) -> bool:
        return is_drawable(self.require_drawable, text)

    def paint(
        self,
        texts: Sequence[str],
        placed: Sequence[Placed],
        styles: Sequence[WordStyle],
        plainnesses: Sequence[float],
        rngs: Sequence[np.random.Generator],
    ) -> list[DrawnWord]:
        """A picture of plainness 1 is its bare ink in the style's two colours, and needs no painter."""
        return list(map(self._painted, texts, placed, styles, plainnesses, rngs, strict=True))

    def _painted(
        self, text: str, placed: Placed, style: WordStyle, plainness: float, rng: np.random.Generator
    ) -> DrawnWord:
        picture = flat(placed.scene, style)
        if plainness < 1:
            painted = self.generator.networks.paint(placed.scene, style.appearance, rng)
            picture = cv2.addWeighted(painted, 1 - plainness, picture, plainness, 0)
        return DrawnWord(text, picture, placed.word, placed.boxes, placed.period)


def flat(cover: np.ndarray, style: WordStyle) -> np.ndarray:
    ink, ground = style.colours
    shades = (ground + RAMP * (ink - ground)).clip(0, 255).round().astype(np.uint8)
    return cv2.applyColorMap(cover, shades[:, None])
