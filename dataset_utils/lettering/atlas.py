"""Every glyph of every training typeface."""

import multiprocessing
import string
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import ImageFont

from config import InputError
from dataset_utils.lettering.fonts import Face, draw, find_faces, system_faces
from dataset_utils.lettering.glyphs import BORDER, METRICS, SIDE, Ink, set_line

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


def _render(face: Face, alphabet: str) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """One face's squares, metrics and coverage, or None if it is not a Latin text face."""
    fonts = {path: ImageFont.truetype(path, EM, layout_engine=ImageFont.Layout.BASIC) for path in face.files}
    basic = face.file_for(string.ascii_letters + string.digits + " ")
    if basic is None:
        return None
    top = {letter: -draw(fonts[basic], letter)[2] for letter in "HETZaechkl"}
    cap = float(np.median([top[letter] for letter in "HETZ"]))
    # Where small letters have no ascenders they are capitals, and would get a wrong label.
    capitals_only = min(top[letter] for letter in "aec") > 0.93 * max(top[letter] for letter in "hkl")
    if cap < EM / 4:
        return None
    squares = np.zeros((len(alphabet), SIDE, SIDE), np.uint8)
    metrics, coverage = np.zeros((len(alphabet), METRICS), np.float32), np.zeros(len(alphabet), bool)
    for place, character in enumerate(alphabet):
        path = basic if character in face.files[basic] else face.file_for(character)
        if path is None or (capitals_only and character.islower()):
            continue
        pixels, left, upper = draw(fonts[path], character)
        metrics[place, 4] = fonts[path].getlength(character) / cap
        coverage[place] = pixels.size > 0 or character == " "
        if pixels.size:
            inner = (SIDE - 2 * BORDER,) * 2
            squares[place, BORDER:-BORDER, BORDER:-BORDER] = cv2.resize(
                pixels, inner, interpolation=cv2.INTER_AREA
            )
            metrics[place, :4] = left / cap, upper / cap, *np.log(np.array(pixels.shape[::-1]) / cap)
    return squares, metrics, coverage


def render_atlas(fonts: str, alphabet: str) -> Atlas:
    """From the font files below `fonts`, or from the system's if it is empty."""
    faces = find_faces(Path(fonts)) if fonts else system_faces()
    if not fonts:
        faces = [face for face in faces if face.file_for(string.ascii_letters)]
        faces = faces[:: len(faces) // MAX_SYSTEM_FACES + 1]
    render = partial(_render, alphabet=alphabet)
    if len(faces) > 20:  # FreeType holds the interpreter's lock
        with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
            rendered = list(pool.map(render, faces, chunksize=4))
    else:
        rendered = list(map(render, faces))
    kept = {face.name: glyphs for face, glyphs in zip(faces, rendered, strict=True) if glyphs}
    if not kept:
        raise InputError(
            f"no Latin fonts in {fonts or 'the system folders'}: name some with --set fonts=FOLDER"
        )
    return Atlas(alphabet, tuple(kept), *map(np.stack, zip(*kept.values(), strict=True)))
