"""From texts to lines of ink, with the pen or with font files."""

import unicodedata
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

import numpy as np

from dataset_utils.sources.texts import other_text, random_text
from inference.words.generator import WordGenerator
from inference.words.styles import WordStyle
from lettering.font_ink import font_ink
from lettering.fonts import Face
from lettering.glyphs import Ink, set_line
from lettering.layout import Flow
from lettering.outlines import is_unseen
from lettering.shaping import cannot_draw, shape
from plumbing.errors import OPTION, InputError

LONGEST_LINE = 200
NEIGHBOURS = 96
NATURAL: Flow = "natural"


def require_drawable(text: str, drawable: Container[str] | None, longest: int, advice: str = "") -> None:
    """Refuse a text that would not come out exactly as its label says."""
    if not text.strip() or all(map(is_unseen, text)):
        raise InputError("a text is empty")
    if text != text.strip():
        raise InputError(f"{text!r} begins or ends with a space, which a picture cannot show")
    if len(text) > longest:
        raise InputError(f"{text[:20]!r}... has {len(text)} characters, and the limit is {longest}")
    for character in text:
        if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp"):
            raise InputError(cannot_draw(character, text))
        if drawable is not None and character not in drawable:
            raise InputError(cannot_draw(character, text) + advice)


def is_drawable(require: Callable[[str], None], text: str) -> bool:
    try:
        require(text)
    except InputError:
        return False
    return True


def with_plain_spaces(text: str) -> str:
    """No-break and thin spaces look like any other."""
    return text if text.isascii() else "".join(" " if unicodedata.category(c) == "Zs" else c for c in text)


class PenSetter:
    def __init__(self, generator: WordGenerator) -> None:
        self._generator = generator

    def __reduce__(self) -> tuple[type, tuple[WordGenerator]]:
        return PenSetter, (self._generator,)

    def require_drawable(self, text: str) -> None:
        advice = f": give {OPTION.fonts} that have it"
        require_drawable(with_plain_spaces(text), self._generator.tables.places, LONGEST_LINE, advice)

    def inks(
        self,
        texts: Sequence[str],
        styles: Sequence[WordStyle],
        spacings: Sequence[float],
        seeds: Sequence[int],
        flows: Sequence[Flow] | None = None,
    ) -> list[Ink]:
        keys = [
            key
            for text, style in zip(texts, styles, strict=True)
            for key in self._generator.tables.glyph_keys(with_plain_spaces(text), style)
        ]
        glyphs = iter(self._generator.networks.glyphs(keys))
        lines = []
        for text, spacing, flow in zip(texts, spacings, flows or [NATURAL] * len(texts), strict=True):
            squares, metrics = zip(*islice(glyphs, len(text)), strict=True)
            lines.append(set_line(text, np.array(squares), np.array(metrics), spacing, flow))
        return lines

    @cached_property
    def _neighbours(self) -> list[tuple[str, Ink]]:
        """Drawn once: a picture shows only a strip of one."""
        rng, tables = np.random.default_rng(0), self._generator.tables
        texts = (random_text(rng) for _ in range(NEIGHBOURS))
        kept = [text for text in texts if len(text) > 3 and is_drawable(self.require_drawable, text)]
        styles = [tables.of_face(tables.face_for(text, rng), tables.appearances[0]) for text in kept]
        return list(zip(kept, self.inks(kept, styles, [0.0] * len(kept), range(len(kept))), strict=True))

    def neighbour(self, text: str, seed: int) -> Ink | None:
        """Some other text, to show beside `text`."""
        own, count = text.casefold(), len(self._neighbours)
        lines = (self._neighbours[(seed + step) % count] for step in range(count))
        return next(
            (ink for other, ink in lines if own not in other.casefold() and other.casefold() not in own), None
        )


class FontSetter:
    def __init__(self, faces: Sequence[Face], language: str | None = None) -> None:
        self.faces, self.language = faces, language

    def require_drawable(self, text: str) -> None:
        require_drawable(text, None, LONGEST_LINE)
        shape(text, self.faces, self.language)

    def inks(
        self,
        texts: Sequence[str],
        styles: Sequence[WordStyle],
        spacings: Sequence[float],
        seeds: Sequence[int],
        flows: Sequence[Flow] | None = None,
    ) -> list[Ink]:
        return list(map(self.ink, texts, seeds, spacings, flows or [NATURAL] * len(texts), strict=True))

    def ink(self, text: str, seed: int, spacing: float = 0.0, flow: Flow = "natural") -> Ink:
        """The seed orders the faces, and the first that has the whole text draws it."""
        order = np.random.default_rng(seed).permutation(len(self.faces))
        shaped = shape(text, [self.faces[index] for index in order], self.language, flow)
        return font_ink(text, shaped, spacing, flow)

    def neighbour(self, text: str, seed: int) -> Ink | None:
        """Some other text of the same script, to show beside `text`."""
        with suppress(InputError):
            if other := other_text(text, np.random.default_rng(seed)):
                return self.ink(other, seed)
        return None
