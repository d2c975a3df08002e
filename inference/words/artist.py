"""A model with the user's choices: where its ink and its styles come from."""

import zlib
from collections.abc import Sequence

import cv2
import numpy as np

from dataset_utils.lettering.geometry import Placed
from inference.words.kit import open_kit
from inference.words.options import WordOptions
from inference.words.style_choice import StyleChoice
from inference.words.styles import COLOURS, WordStyle
from inference.words.typesetting import FontSetter, PenSetter, is_drawable
from inference.words.word import Word


def word_rng(text: str, seed: int, attempt: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(text.encode()), attempt])


class WordArtist:
    """Making one only checks the input; TensorFlow loads at the first drawing. Threads may share one."""

    def __init__(self, options: WordOptions | None = None) -> None:
        options = options or WordOptions()
        self.kit = kit = open_kit(options.model)
        longest = kit.config.pen.max_characters
        self.setter = FontSetter(options.fonts, longest) if options.fonts else PenSetter(kit)
        recolours = options.model is None  # a user's own model keeps the colours of their photographs
        self.styles = StyleChoice(kit, options.style, options.style_image, options.truncation_psi, recolours)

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
    ) -> list[Word]:
        pictures = self.kit.networks.paint(
            [one.scene for one in placed], [one.appearance for one in styles], rngs
        )
        return [
            Word(text, _plainer(picture, one.scene, style, plainness), one.word, one.boxes)
            for text, one, picture, style, plainness in zip(
                texts, placed, pictures, styles, plainnesses, strict=True
            )
        ]


def _plainer(picture: np.ndarray, cover: np.ndarray, style: WordStyle, share: float) -> np.ndarray:
    """The picture mixed with its bare ink in the style's two colours."""
    if not share:
        return picture
    ink, ground = 127.5 * (style.appearance[:COLOURS].reshape(2, 3) + 1)
    shades = (ground + np.linspace(0, 1, 256)[:, None] * (ink - ground)).clip(0, 255).astype(np.uint8)
    return cv2.addWeighted(picture, 1 - share, cv2.applyColorMap(cover, shades[:, None]), share, 0)
