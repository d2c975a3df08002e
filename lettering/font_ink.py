"""The ink of shaped text, with a box on each character."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from lettering.fonts import Face
from lettering.glyphs import CAP_HEIGHT, Ink, corners, pasted, stroke_period
from lettering.layout import Flow, Pieces, laid_out
from lettering.outlines import EM_PER_CAP, Outlines, is_unseen
from lettering.scripts import is_attached, is_separate
from lettering.shaping import Glyph, Shaped, shape
from plumbing.errors import InputError

MARK_PERIOD = 0.75  # marks are finer than the letters that carry them, and too few to show in the measure
VIRAMA = 9  # the combining class of the marks that join consonants


class _Piece(NamedTuple):
    """Lengths are in pixels, from the piece's own start on the baseline."""

    text: str
    pixels: np.ndarray | None
    edges: tuple[float, ...]
    advance: float
    boxes: dict[int, np.ndarray]  # by the places of the characters that have glyphs


def _groups(text: str, glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    """Separate letters, each with its marks; in other scripts, whole words."""

    def stands_alone(glyph: Glyph) -> bool:
        return is_separate(text[glyph.character]) and not is_attached(text[glyph.character])

    def parts(left: Glyph, right: Glyph) -> bool:
        if text[left.character].isspace() or text[right.character].isspace():
            return True
        return left.character < right.character and stands_alone(right) and is_separate(text[left.character])

    cuts = [index + 1 for index, pair in enumerate(pairwise(glyphs)) if parts(*pair)]
    return (glyphs[start:end] for start, end in pairwise([0, *cuts, len(glyphs)]))


def _piece(text: str, font: Outlines, glyphs: list[Glyph], cap: float) -> _Piece:
    scale = cap * EM_PER_CAP / font.em
    *starts, advance = accumulate((glyph.advance for glyph in glyphs), initial=0)
    placed = [(glyph.number, start + glyph.x, glyph.y) for glyph, start in zip(glyphs, starts, strict=True)]
    boxes: dict[int, np.ndarray] = {}
    for glyph, (number, x, y) in zip(glyphs, placed, strict=True):
        if edges := font.edges(number):
            box = scale * np.add(edges, (x, y, x, y))
            other = boxes.get(glyph.character, box)
            boxes[glyph.character] = np.r_[np.minimum(box, other)[:2], np.maximum(box, other)[2:]]
    pixels, left, top = font.draw(placed, cap * EM_PER_CAP)
    if not pixels.size:
        room = (0, -cap, max(scale * advance, 1), 0)
        return _Piece(" ", None, room, scale * advance, {glyph.character: np.array(room) for glyph in glyphs})
    edges = (left, top, left + pixels.shape[1], top + len(pixels))
    return _Piece(text[min(glyph.character for glyph in glyphs)], pixels, edges, scale * advance, boxes)


def _shared(text: str, boxes: dict[int, np.ndarray], backwards: set[int]) -> np.ndarray:
    """A character with no glyph of its own is in a ligature, or a composed letter, and takes its box."""
    members = {holder: [holder] for holder in boxes}
    for index in sorted(set(range(len(text))) - boxes.keys()):
        earlier = [holder for holder in sorted(boxes) if holder < index]
        if not is_attached(text[index]):  # a ligature passes over the vowels of its first letter
            earlier = [
                holder
                for holder in earlier
                if not is_attached(text[holder]) or unicodedata.combining(text[holder]) == VIRAMA
            ] or earlier
        members[earlier[-1] if earlier else min(boxes)].append(index)
    edges = np.zeros((len(text), 4))
    for holder, places in members.items():
        edges[places] = boxes[holder]
        if not any(is_attached(text[place]) for place in places):  # letters side by side
            cuts = np.linspace(boxes[holder][0], boxes[holder][2], len(places) + 1)
            edges[places[:: -1 if holder in backwards else 1], ::2] = list(pairwise(cuts))
    return edges


def font_ink(
    text: str,
    shaped: Sequence[Shaped],
    tracking: float = 0.0,
    flow: Flow = "natural",
    cap: float = CAP_HEIGHT,
) -> Ink:
    """Only separate letters take `tracking` and `flow`: joined scripts keep their font's spacing."""
    if not is_separate(text):
        tracking, flow = 0.0, "natural"
    pieces = [_piece(text, one.font, group, cap) for one in shaped for group in _groups(text, one.glyphs)]
    pieces = [piece for piece in pieces if piece.pixels is not None or piece.advance]
    if all(piece.pixels is None for piece in pieces):
        raise InputError(f"{text!r} leaves no ink")
    own = np.array([piece.edges for piece in pieces], float)
    cell = min(one.font.cell * EM_PER_CAP / one.font.em for one in shaped)
    advances = np.array([piece.advance / cap for piece in pieces])
    line = Pieces([piece.text for piece in pieces], own / cap, advances, cell)
    pixels, edges = pasted([piece.pixels for piece in pieces], placed := cap * laid_out(line, tracking, flow))
    boxes = {}
    for piece, before, after in zip(pieces, own, edges, strict=True):
        stretch = np.tile((after[2:] - after[:2]) / (before[2:] - before[:2]), 2)
        for place, box in piece.boxes.items():
            boxes[place] = np.tile(after[:2], 2) + stretch * (box - np.tile(before[:2], 2))
    backwards = {place for one in shaped if one.run.level % 2 for place in range(one.run.start, one.run.end)}
    edges = _shared(text, boxes, backwards).clip(0, np.tile(pixels.shape[::-1], 2))
    has_marks = any(unicodedata.category(character) == "Mn" for character in text)
    period = MARK_PERIOD * stroke_period(pixels) if has_marks else None
    return Ink(pixels, corners(edges), period, -placed[:, 1].min())


def line_of_text(text: str, faces: Sequence[Face], height: int, language: str | None = None) -> np.ndarray:
    """One line in any script, as bytes [height, width] from 0 for paper to 255 for ink.

    Capitals are half as high as the line, unless the text's own
    marks need more room. What the fonts cannot show as it is written is an `InputError`.
    """
    if all(map(is_unseen, text)):
        raise InputError("a text is empty")
    faces = sorted(faces, key=lambda face: len(face.name.removesuffix(" Regular")))
    cap = max(height, CAP_HEIGHT)  # at least twice the final size, as pieces fall on whole pixels
    pixels = font_ink(text, shape(text, faces, language), cap=cap).pixels
    spare = max(2 * cap - len(pixels), 0)
    pixels = np.pad(pixels, ((spare // 2, spare - spare // 2), (0, 0)))
    width = max(round(pixels.shape[1] * height / len(pixels)), 1)
    return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
