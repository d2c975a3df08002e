"""ASTER's verdicts, and the controls that tell a bad picture from a text that is beyond ASTER."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from aster_ocr.reader import shipped_aster
from inference.words.checks import reads_as
from inference.words.typesetting import FontSetter, PenSetter, with_plain_spaces
from inference.words.word import DrawnWord

CONTROL_EM = 64
# Each control is read dark on pale and pale on dark, with these margins and thickenings in pixels.
CONTROLS = ((6, 1), (16, 1), (10, 4), (22, 3))


def are_read(words: Sequence[DrawnWord]) -> list[bool | None]:
    """None for texts outside the reader's alphabet and length."""
    texts = {word: with_plain_spaces(word.text) for word in words}
    readable = [word for word in words if shipped_aster().can_read(texts[word])]
    readings = dict(zip(readable, shipped_aster().texts([word.picture for word in readable]), strict=True))
    return [reads_as(readings[word], texts[word]) if word in readings else None for word in words]


def _printed(text: str) -> np.ndarray:
    """In the plain typeface that Pillow carries, which no model has a hand in."""
    font = ImageFont.load_default(CONTROL_EM)
    sheet = Image.new("L", (round(font.getlength(text)) + 2 * CONTROL_EM, 2 * CONTROL_EM))
    ImageDraw.Draw(sheet).text((CONTROL_EM, CONTROL_EM // 4), text, 255, font)
    return np.asarray(sheet.crop(sheet.getbbox()))


def can_be_judged(setter: FontSetter | PenSetter, texts: Sequence[str], seeds: Sequence[int]) -> list[bool]:
    """Whether ASTER reads each text in every control: a font's own ink, in black and white."""
    texts = list(map(with_plain_spaces, texts))
    inks = [
        setter.ink(text, seed).pixels if isinstance(setter, FontSetter) else _printed(text)
        for text, seed in zip(texts, seeds, strict=True)
    ]
    verdicts = []
    for text, ink in zip(texts, inks, strict=True):
        bold = (cv2.dilate(np.pad(ink, margin), np.ones((side, side), np.uint8)) for margin, side in CONTROLS)
        pale = [cv2.cvtColor(one, cv2.COLOR_GRAY2RGB) for one in bold]
        readings = shipped_aster().texts([*pale, *(255 - picture for picture in pale)])
        verdicts.append(all(reads_as(reading, text) for reading in readings))
    return verdicts
