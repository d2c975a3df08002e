"""Font files, and the ink that Pillow draws with them."""

import logging
import os
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, features

from config import InputError
from dataset_utils.files.pictures import find_files
from dataset_utils.lettering.glyphs import CAP_HEIGHT, Ink, corners

SUFFIXES = (".ttf", ".otf", ".ttc", ".woff", ".woff2")
SYSTEM_FOLDERS = (
    "/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts", "/System/Library/Fonts",
    "/Library/Fonts", "~/Library/Fonts", os.environ.get("WINDIR", "C:/Windows") + "/Fonts",
)  # fmt: skip
EM_PER_CAP = 1.43


@dataclass(frozen=True)
class Face:
    """One style of one family. Web fonts split it over several files, by script."""

    name: str
    files: dict[Path, frozenset[str]]

    def file_for(self, text: str) -> Path | None:
        """A file that holds every visible character of `text`."""
        needed = {character for character in text if unicodedata.category(character) != "Cf"}
        return next((path for path, characters in self.files.items() if needed <= characters), None)


def _describe(path: Path) -> tuple[str, frozenset[str]]:
    from fontTools.agl import toUnicode
    from fontTools.ttLib import TTFont

    logging.getLogger("fontTools").setLevel(logging.ERROR)
    try:
        with TTFont(path, fontNumber=0, lazy=True) as font:
            glyph_names = font.getBestCmap() or {}
            name = font["name"].getBestFullName() or path.stem
        ImageFont.truetype(path, 17)
    except Exception as error:  # fontTools raises whatever its parser meets
        raise InputError(f"cannot read the font {path}: {error}") from None
    # Symbol fonts put Greek or ornaments in the Latin letters' places, which would get wrong labels.
    is_symbols = toUnicode(glyph_names.get(ord("a"), ""), isZapfDingbats=True) not in ("", "a", "A")
    return name, frozenset(chr(point) for point in glyph_names if point > 255 or not is_symbols)


def _faces(paths: list[Path], skip_unreadable: bool) -> list[Face]:
    files: dict[str, dict[Path, frozenset[str]]] = {}
    for path in paths:
        try:
            name, characters = _describe(path)
        except InputError:
            if skip_unreadable:
                continue
            raise
        files.setdefault(name, {})[path] = characters
    return [Face(name, files[name]) for name in sorted(files)]


def find_faces(path: Path) -> list[Face]:
    return _faces(find_files(path, SUFFIXES, "fonts"), skip_unreadable=False)


def system_faces() -> list[Face]:
    folders = [Path(folder).expanduser() for folder in SYSTEM_FOLDERS]
    paths = sorted(
        file for folder in folders for file in folder.rglob("*") if file.suffix.lower() in SUFFIXES
    )
    return _faces(paths, skip_unreadable=True)


def require_shaping(text: str) -> None:
    """Without Raqm, Pillow sets letters one by one from the left, which garbles these scripts silently."""
    kinds = {unicodedata.bidirectional(character) for character in text}
    kinds |= {unicodedata.category(character) for character in text}
    if kinds & {"R", "AL", "Mn", "Mc"} and not features.check_feature("raqm"):
        raise InputError(f"{text!r} needs text shaping: install the FriBiDi library (libfribidi0)")


def draw(font: ImageFont.FreeTypeFont, text: str) -> tuple[np.ndarray, int, int]:
    """The ink, and its top left corner from the start of the baseline."""
    left, top, right, bottom = map(int, font.getbbox(text, anchor="ls"))
    picture = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
    ImageDraw.Draw(picture).text((-left, -top), text, 255, font, anchor="ls")
    box = picture.getbbox()
    if box is None:
        return np.zeros((0, 0), np.uint8), 0, 0
    return np.asarray(picture.crop(box)), left + box[0], top + box[1]


def shaped_ink(path: Path, text: str) -> Ink:
    """`text` as the font shapes it, in any script. Boxes follow the advances, so they are approximate."""
    font = ImageFont.truetype(path, round(CAP_HEIGHT * EM_PER_CAP))
    pixels, left, _ = draw(font, text)
    edges = np.array([font.getlength(text[:end]) for end in range(len(text) + 1)])
    directions = [unicodedata.bidirectional(character) for character in text]
    if next((direction for direction in directions if direction in ("L", "R", "AL")), "L") != "L":
        edges = edges[-1] - edges
    edges = np.clip(edges - left, 0, pixels.shape[1])
    starts, ends = np.minimum(edges[:-1], edges[1:]), np.maximum(edges[:-1], edges[1:])
    return Ink(pixels, corners(np.stack([starts, 0 * starts, ends, 0 * ends + len(pixels)], -1)))
