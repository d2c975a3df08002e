"""Whether a font's letters look like what its character map calls them."""

import string
from collections.abc import Iterator
from functools import cache
from itertools import chain, product

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lettering.outlines import Outlines

EM, SIDE = 40, 12
# Letters whose two cases differ in shape, and not just in size.
TELLING = ("abdeghnqr", "аеб", "αγδηλξ")
SLANTS = (0, 0.3, 0.6)
SAME_SHAPE = 0.8  # a correlation
LEAST_RESEMBLANCE = 0.7  # of the other letters, the share that a glyph resembles less than its own letter


def _shape(pixels: np.ndarray) -> np.ndarray:
    """A unit vector, so that products are correlations."""
    square = cv2.resize(pixels.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    square = cv2.GaussianBlur(square, (3, 3), 0.8).ravel()
    square = square - square.mean()
    return square / (np.linalg.norm(square) + 1e-3)


@cache
def _usual_shapes(letters: str) -> np.ndarray:
    """In the plain typeface that Pillow carries."""
    font, shapes = ImageFont.load_default(EM), []
    for letter in letters:
        sheet = Image.new("L", (2 * EM, 2 * EM))
        ImageDraw.Draw(sheet).text((EM // 2, 0), letter, 255, font)
        shapes.append(_shape(np.asarray(sheet.crop(sheet.getbbox()))))
    return np.stack(shapes)


def _upright(pixels: np.ndarray, slant: float) -> np.ndarray:
    if not slant:
        return pixels
    size = (pixels.shape[1] + len(pixels), len(pixels))
    sheared = cv2.warpAffine(pixels, np.array([[1, slant, 0], [0, 1, 0]]), size)
    left, _, width, _ = cv2.boundingRect(sheared)
    return sheared[:, left : left + width] if width else pixels


def _shapes(font: Outlines, letters: str, slant: float = 0) -> np.ndarray | None:
    if not all(map(font.glyph, letters)):
        return None
    drawn = [font.draw_character(letter, EM).pixels for letter in letters]
    return (
        np.stack([_shape(_upright(one, slant)) for one in drawn]) if all(one.size for one in drawn) else None
    )


def _resemblances(font: Outlines) -> Iterator[float]:
    """How like the Latin alphabet each case is, at each slant: 0.5 by chance, and 1 at most."""
    for slant, letters in product(SLANTS, (string.ascii_lowercase, string.ascii_uppercase)):
        if (shapes := _shapes(font, letters, slant)) is not None:
            usual = _usual_shapes(letters)
            likeness = (shapes - shapes.mean(0)) @ (usual - usual.mean(0)).T
            yield float((likeness < likeness.diagonal()[:, None]).sum(1).mean() / (len(letters) - 1))


def shows_symbols(font: Outlines) -> bool:
    """Symbol fonts put Greek, ornaments or bars in the Latin letters' places."""
    from fontTools.agl import toUnicode

    name = font.shaper.get_glyph_name(font.glyph("a")) if font.glyph("a") else None
    if toUnicode(name or "", isZapfDingbats=True) not in ("", "a", "A"):
        return True
    scores = _resemblances(font)
    first = next(scores, 1.0)
    return all(score < LEAST_RESEMBLANCE for score in chain([first], scores))


def _lacks_ascenders(font: Outlines) -> bool:
    if not all(map(font.has, "aecnhkld")):
        return False
    tops = [-(font.edges(font.glyph(letter)) or (0, 0))[1] for letter in "aecnhkld"]
    return bool(np.median(tops[:4]) > 0.93 * np.median(tops[4:]))


def false_case(font: Outlines) -> str:
    """'Ll' if its small letters are drawn as capitals of any size, 'Lu' if the reverse, or else ''."""
    if _lacks_ascenders(font):
        return "Ll"
    for letters in TELLING:
        small, capitals = _shapes(font, letters), _shapes(font, letters.upper())
        if small is None or capitals is None:
            continue
        if np.median((small * capitals).sum(1)) < SAME_SHAPE:
            return ""
        if not letters.isascii():
            return "Ll"
        as_small, as_capitals = ((small * _usual_shapes(one)).sum() for one in (letters, letters.upper()))
        if as_capitals > as_small:
            return "Ll"
        # A script's capitals are large minuscules.
        return "Lu" if np.allclose(small, capitals, atol=0.02) else ""
    return ""
