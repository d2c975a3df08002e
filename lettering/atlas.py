"""Every glyph of every training typeface."""

import multiprocessing
import string
import unicodedata
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from lettering.fonts import Face, find_faces, system_faces
from lettering.glyphs import BORDER, METRICS, SIDE, Ink, set_line
from lettering.outlines import Outlines, outlines
from plumbing.errors import OPTION, InputError

EM = 112
MAX_SYSTEM_FACES = 200


@dataclass(frozen=True)
class Atlas:
    alphabet: str
    names: tuple[str, ...]
    squares: np.ndarray  # bytes [faces, characters, SIDE, SIDE]
    metrics: np.ndarray  # [faces, characters, METRICS]
    coverage: np.ndarray  # bool [faces, characters]

    def faces_for(self, text: str) -> np.ndarray:
        places = [self.alphabet.find(character) for character in text]
        return np.flatnonzero(self.coverage[:, places].all(1) & (min(places) >= 0))

    def ink(self, text: str, face: int, tracking: float = 0.0) -> Ink:
        places = [self.alphabet.index(character) for character in text]
        return set_line(text, self.squares[face, places], self.metrics[face, places], tracking)


def _holder(face: Face, characters: str) -> Outlines | None:
    return next((font for font in map(outlines, face.fonts) if all(map(font.has, characters))), None)


def _render(face: Face, alphabet: str) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """One face's squares, metrics and coverage, or None if it is not a Latin text face."""
    basic = _holder(face, string.ascii_letters + string.digits + " ")
    if basic is None:
        return None
    cap = -float(np.median([basic.draw_character(letter, EM).top for letter in "HETZ"]))
    if cap < EM / 4:
        return None
    squares = np.zeros((len(alphabet), SIDE, SIDE), np.uint8)
    metrics, coverage = np.zeros((len(alphabet), METRICS), np.float32), np.zeros(len(alphabet), bool)
    for place, character in enumerate(alphabet):
        font = basic if basic.has(character) else _holder(face, character)
        if font is None or unicodedata.category(character) == face.false_case:
            continue
        pixels, left, upper = font.draw_character(character, EM)
        metrics[place, 4] = font.shaper.get_glyph_h_advance(font.glyph(character)) * EM / font.em / cap
        coverage[place] = True
        if pixels.size:
            inner = (SIDE - 2 * BORDER,) * 2
            squares[place, BORDER:-BORDER, BORDER:-BORDER] = cv2.resize(
                pixels, inner, interpolation=cv2.INTER_AREA
            )
            metrics[place, :4] = left / cap, upper / cap, *np.log(np.array(pixels.shape[::-1]) / cap)
    return squares, metrics, coverage


def render_atlas(fonts: str, alphabet: str) -> Atlas:
    """From the font files below `fonts`, or from the system's if it is empty.

    Each file gives one typeface, as saved runs expect: they resume with a table of that length.
    """
    faces = find_faces(Path(fonts), first_only=True) if fonts else system_faces()
    if not fonts:
        faces = [face for face in faces if _holder(face, string.ascii_letters)]
        faces = faces[:: len(faces) // MAX_SYSTEM_FACES + 1]
    render = partial(_render, alphabet=alphabet)
    if len(faces) > 20:  # drawing holds the interpreter's lock
        with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
            rendered = list(pool.map(render, faces, chunksize=4))
    else:
        rendered = list(map(render, faces))
    kept = {face.name: glyphs for face, glyphs in zip(faces, rendered, strict=True) if glyphs}
    if not kept:
        raise InputError(
            f"no Latin fonts in {fonts or 'the system folders'}: name some with {OPTION.set} fonts=FOLDER"
        )
    return Atlas(alphabet, tuple(kept), *map(np.stack, zip(*kept.values(), strict=True)))
