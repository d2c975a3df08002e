"""One or two lines of text under a code, outside its quiet zone."""

import re
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageFont

from lettering.font_ink import line_of_text
from lettering.fonts import Face, faces_with, find_faces, system_faces
from plumbing.errors import OPTION, InputError
from plumbing.pictures import LUMA
from qr_codes.border import blank

USUAL_FONTS = ("NotoSans-Regular.ttf", "Helvetica.ttc", "segoeui.ttf", "Arial.ttf", "DejaVuSans.ttf")
# As shares of the code's width.
LINE_HEIGHT, LEAST_LINE_HEIGHT, FOOT, WIDEST = 0.085, 0.035, 0.055, 0.84
WRAP_BELOW = 0.062  # a line that would have to be set smaller than this is broken
MAX_CHARACTERS = 160
MEASURING_PX = 32
BREAKS = re.compile(r" +|(?<=[\u3001-\u30ff\u4e00-\u9fff])(?=[\u3041-\u30fa\u4e00-\u9fff])")


@cache
def _usual_faces() -> list[Face]:
    for name in USUAL_FONTS:
        try:
            return find_faces(Path(str(ImageFont.truetype(name).path)))
        except OSError:
            continue
    return []


@cache
def _installed_faces() -> list[Face]:
    """List the plain sans-serif faces first."""
    return sorted(
        system_faces(), key=lambda face: ("Sans" not in face.name, len(face.name.removesuffix(" Regular")))
    )


def _line(text: str, fonts: Path | None, height: int) -> np.ndarray:
    try:
        if fonts:
            return line_of_text(text, find_faces(fonts), height)
        try:
            return line_of_text(text, _usual_faces(), height)
        except InputError:
            each = (face for one in dict.fromkeys(text) for face in faces_with(one, _installed_faces())[:1])
            faces = [*faces_with(set(text), _installed_faces())[:1], *each]
            return line_of_text(text, list(dict.fromkeys(faces)), height)
    except InputError as error:
        advice = "" if fonts else f": name a font with {OPTION.fonts}"
        raise InputError(f"caption: {error.message}{advice}") from None


@lru_cache(64)
def _lines(text: str, fonts: Path | None) -> tuple[list[str], float]:
    """Break the text if it is long. Also returns the lines' height, in the code's widths."""

    def height_for(lines: list[str]) -> float:
        widest = max(_line(one, fonts, MEASURING_PX).shape[1] for one in lines)
        return min(WIDEST * MEASURING_PX / widest, LINE_HEIGHT)

    lines = [line.strip() for line in text.splitlines() if line.strip()] or [text]
    if len(lines) <= 2 and len(text) <= MAX_CHARACTERS:
        if len(lines) == 1 and height_for(lines) < WRAP_BELOW and (breaks := list(BREAKS.finditer(lines[0]))):
            best = min(breaks, key=lambda one: abs(2 * one.start() - len(lines[0])))
            lines = [lines[0][: best.start()], lines[0][best.end() :]]
        if (height := height_for(lines)) >= LEAST_LINE_HEIGHT:
            return lines, height
    raise InputError(f"the caption {text[:20]!r}... is too long for two lines under the code")


def band_height(text: str, fonts: Path | None) -> float:
    """Check a caption, and give the height that it adds, in the code's widths."""
    lines, height = _lines(text, fonts)
    return LINE_HEIGHT + (len(lines) - 1) * height + FOOT


def caption_ink(text: str, fonts: Path | None, width: int) -> Image.Image:
    """Draw the band under a code `width` pixels wide, as a mask."""
    (lines, height), band = (
        _lines(text, fonts),
        Image.new("L", (width, round(band_height(text, fonts) * width))),
    )
    for row, line in enumerate(lines):
        ink = Image.fromarray(_line(line, fonts, round(height * width)))
        band.paste(ink, ((width - ink.width) // 2, round((LINE_HEIGHT / 2 + (row - 0.5) * height) * width)))
    return band


def with_caption(
    image: Image.Image, ink: Image.Image, colour: np.ndarray, paper: np.ndarray | None
) -> Image.Image:
    if paper is not None and abs((paper - colour) @ LUMA) < 0.35:
        colour = np.full(3, paper @ LUMA < 0.5, np.float32)
    card = blank((image.width, image.height + ink.height), paper)
    card.paste(image)
    letters = blank(ink.size, colour)
    letters.putalpha(ink)
    card.paste(letters, (0, image.height), None if paper is None else ink)
    return card
