"""From texts to lines of ink, with the pen or with font files."""

import unicodedata
from collections.abc import Callable, Container, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from config import InputError
from dataset_utils.lettering.fonts import find_faces, require_shaping, shaped_ink
from dataset_utils.lettering.glyphs import Ink, set_line
from inference.words.kit import WordKit
from inference.words.styles import WordStyle


def require_drawable(text: str, drawable: Container[str], longest: int, advice: str = "") -> None:
    """Refuse a text that would not come out exactly as its label says."""
    if not text.strip():
        raise InputError("a text is empty")
    if text != text.strip():
        raise InputError(f"{text!r} begins or ends with a space, which a picture cannot show")
    if len(text) > longest:
        raise InputError(f"{text[:20]!r}... has {len(text)} characters, and the limit is {longest}")
    for character in text:
        if character not in drawable or unicodedata.category(character) in ("Cc", "Zl", "Zp"):
            name = unicodedata.name(character, "unnamed")
            raise InputError(
                f"cannot draw {character!r} (U+{ord(character):04X}, {name}) in {text!r}{advice}"
            )


def is_drawable(require: Callable[[str], None], text: str) -> bool:
    try:
        require(text)
    except InputError:
        return False
    return True


class PenSetter:
    def __init__(self, kit: WordKit) -> None:
        self._kit = kit

    def require_drawable(self, text: str) -> None:
        longest = self._kit.config.pen.max_characters
        require_drawable(text, self._kit.tables.places, longest, ": give --fonts that have it")

    def inks(
        self,
        texts: Sequence[str],
        styles: Sequence[WordStyle],
        spacings: Sequence[float],
        seeds: Sequence[int],
    ) -> list[Ink]:
        keys = [
            key
            for text, style in zip(texts, styles, strict=True)
            for key in self._kit.tables.glyph_keys(text, style)
        ]
        glyphs = iter(self._kit.networks.glyphs(keys))
        lines = []
        for text, spacing in zip(texts, spacings, strict=True):
            squares, metrics = zip(*islice(glyphs, len(text)), strict=True)
            lines.append(set_line(text, np.array(squares), np.array(metrics), spacing))
        return lines


class FontSetter:
    def __init__(self, fonts: Path, longest: int) -> None:
        self._faces, self._longest = find_faces(fonts), longest
        self._held = {character for face in self._faces for held in face.files.values() for character in held}

    def require_drawable(self, text: str) -> None:
        require_shaping(text)
        joiners = {character for character in text if unicodedata.category(character) == "Cf"}
        require_drawable(
            text, self._held | joiners if joiners else self._held, self._longest, ": no font has it"
        )
        if not any(face.file_for(text) for face in self._faces):
            raise InputError(f"no single font file has every character of {text!r}")

    def inks(
        self,
        texts: Sequence[str],
        styles: Sequence[WordStyle],
        spacings: Sequence[float],
        seeds: Sequence[int],
    ) -> list[Ink]:
        return [self._font_ink(text, seed) for text, seed in zip(texts, seeds, strict=True)]

    def _font_ink(self, text: str, seed: int) -> Ink:
        """The seed orders the fonts, and the first that has the whole text draws it."""
        order = np.random.default_rng(seed).permutation(len(self._faces))
        path = next(filter(None, (self._faces[index].file_for(text) for index in order)))
        ink = shaped_ink(path, text)
        if not ink.pixels.size:
            raise InputError(f"the font {path} draws nothing for {text!r}")
        return ink
