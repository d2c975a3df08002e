"""Shaping a text with HarfBuzz, in the first of some faces that shows it as it is written."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import uharfbuzz as hb

from lettering.fonts import Face
from lettering.layout import Flow
from lettering.outlines import Outlines, is_unseen, outlines
from lettering.scripts import Run, from_left_to_right, han_region, runs, smallest_runs
from plumbing.errors import InputError

NO_LIGATURES = {"liga": False, "clig": False}


class Glyph(NamedTuple):
    """Lengths are in font units, with y downwards."""

    number: int
    character: int  # its place in the text
    x: int
    y: int
    advance: int


class Shaped(NamedTuple):
    run: Run
    font: Outlines
    glyphs: list[Glyph]  # from left to right


class _Shaper:
    def __init__(self, text: str, language: str, flow: Flow) -> None:
        self._text, self._language, self._flow = text, language, flow

    def _shaped(self, run: Run, face: Face, font: Outlines) -> Shaped | None:
        text, buffer = self._text, hb.Buffer()
        buffer.add_codepoints(list(map(ord, text)), run.start, run.end - run.start)
        buffer.direction, buffer.script = "rtl" if run.level % 2 else "ltr", run.script
        buffer.language = self._language
        buffer.cluster_level = hb.BufferClusterLevel.CHARACTERS
        buffer.flags = hb.BufferFlags.DO_NOT_INSERT_DOTTED_CIRCLE
        features = {"vert": self._flow == "stacked"} | (NO_LIGATURES if run.script == "Latn" else {})
        hb.shape(font.shaper, buffer, features)
        glyphs = [
            Glyph(info.codepoint, info.cluster, place.x_offset, -place.y_offset, place.x_advance)
            for info, place in zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True)
        ]
        if not all(font.shows(glyph.number, text[glyph.character]) for glyph in glyphs):
            return None
        if self._marks_collide(font, glyphs):
            return None
        cases = {unicodedata.category(letter) for letter in text[run.start : run.end]} & {"Ll", "Lu"}
        return None if cases and face.false_case in cases else Shaped(run, font, glyphs)

    @staticmethod
    def _marks_collide(font: Outlines, glyphs: list[Glyph]) -> bool:
        """A font that cannot stack marks prints one over another."""
        return any(
            font.overprints((one.number, one.x, one.y), (other.number, other.x, other.y))
            for one, other in pairwise(glyphs)
            if not (one.advance or other.advance) and one.character != other.character
        )

    def _first(self, parts: Sequence[Run], faces: Iterable[Face]) -> list[Shaped] | None:
        """In the first file that shows all of `parts`."""
        for face in faces:
            for font in map(outlines, face.fonts):
                shaped = [self._shaped(part, face, font) for part in parts]
                if all(shaped):
                    return list(filter(None, shaped))
        return None

    def shape(self, faces: Sequence[Face]) -> list[Shaped]:
        shaped = self._first(runs(self._text), faces) or self._mixed(faces)
        return [shaped[index] for index in from_left_to_right([one.run.level for one in shaped])]

    def _mixed(self, faces: Sequence[Face]) -> list[Shaped]:
        parts, used, found = smallest_runs(self._text), list[Face](), {}
        # Long words choose first, and the digits and brackets between them follow where they can.
        for part in sorted(
            parts, key=lambda part: (part.start - part.end, not self._text[part.start].isalpha())
        ):
            for face in (*used, *faces):
                if shaped := self._first([part], [face]):
                    found[part] = shaped[0]
                    used += [face] * (face not in used)
                    break
            else:
                raise InputError(self._why_not(part, faces))
        return [found[part] for part in parts]

    def _why_not(self, part: Run, faces: Sequence[Face]) -> str:
        text, fonts = self._text, [outlines(font) for face in faces for font in face.fonts]
        piece = text[part.start : part.end]
        for character in piece:
            if not is_unseen(character) and not any(font.has(character) for font in fonts):
                is_listed = any(font.glyph(character) for font in fonts)
                cause = "its glyph is empty or a placeholder" if is_listed else "no font has it"
                return f"{cannot_draw(character, text)}: {cause}"
        if unicodedata.category(piece[0]) in {face.false_case for face in faces}:
            kind = "capitals" if piece[0].islower() else "small letters"
            return f"{cannot_draw(piece[0], text)}: the fonts that have it draw only {kind}"
        return f"no single font has every character of {piece!r} in {text!r} and keeps their marks apart"


def shape(
    text: str, faces: Sequence[Face], language: str | None = None, flow: Flow = "natural"
) -> list[Shaped]:
    """Runs from left to right. Where no one file has the whole text, later faces lend what is lacking."""
    region = None if text.isascii() else han_region(text, language, {r for one in faces for r in one.regions})
    if region:
        faces = sorted(faces, key=lambda face: region not in face.regions)
    return _Shaper(text, language or region or "und", flow).shape(faces)  # never the machine's own language


def cannot_draw(character: str, text: str) -> str:
    name = unicodedata.name(character, "unnamed")
    return f"cannot draw {character!r} (U+{ord(character):04X}, {name}) in {text!r}"
