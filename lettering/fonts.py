"""Finding the typefaces in font files: every face of a collection, and every weight of a variable font."""

import logging
import os
import struct
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from lettering.letterforms import false_case, shows_symbols
from lettering.outlines import Font, outlines
from plumbing.errors import NOTICES, OPTION, InputError
from plumbing.pictures import find_files

SUFFIXES = (".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2")
SYSTEM_FOLDERS = (
    "/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts", "/System/Library/Fonts",
    "/Library/Fonts", "~/Library/Fonts", os.environ.get("WINDIR", "C:/Windows") + "/Fonts",
)  # fmt: skip
# How a font says whose forms of the Han characters it has: in its name, or by its OS/2 table's bits.
REGION_WORDS = {
    "JP": "ja", "SC": "zh-Hans", "CN": "zh-Hans", "TC": "zh-Hant", "TW": "zh-Hant", "HK": "zh-Hant",
    "KR": "ko",
}  # fmt: skip
REGION_BITS = {17: "ja", 18: "zh-Hans", 19: "ko", 20: "zh-Hant", 21: "ko"}
GRINNING_FACE = "\U0001f600"


@dataclass(frozen=True)
class Face:
    """One style of one family. Web fonts split it over several files, by script."""

    name: str
    fonts: tuple[Font, ...]
    regions: frozenset[str]

    @cached_property
    def false_case(self) -> str:
        """The Unicode category of the letters that it would draw in the other case."""
        return next(filter(None, (false_case(outlines(font)) for font in self.fonts)), "")


def _unusable(font: Font, tables: Any) -> str:
    """Why the font cannot draw text, if it cannot."""
    has_colours = any(name in tables for name in ("COLR", "SVG ", "CBDT", "sbix"))
    if not any(name in tables for name in ("glyf", "CFF ", "CFF2")) or (
        has_colours and outlines(font).glyph(GRINNING_FACE)
    ):
        return "a colour emoji or bitmap font"
    table = tables.getTableData("cmap")  # only its directory: unpacking a Chinese one is slow
    maps = {struct.unpack_from(">HH", table, 4 + 8 * row) for row in range(int.from_bytes(table[2:4]))}
    if (3, 0) in maps:
        return "a symbol font, by its character map"
    if not any(platform == 0 for platform, _ in maps) and not maps & {(1, 0), (3, 1), (3, 10)}:
        return "a font with no Unicode or Mac Roman character map"
    return "a symbol font, with other shapes in the letters' places" if shows_symbols(outlines(font)) else ""


def _regions(name: str, tables: Any) -> frozenset[str]:
    pages = getattr(tables.get("OS/2"), "ulCodePageRange1", 0)
    named = frozenset(REGION_WORDS[word] for word in name.split() if word in REGION_WORDS)
    return named or frozenset(region for bit, region in REGION_BITS.items() if pages >> bit & 1)


def _instances(tables: Any) -> dict[str, dict[str, float]]:
    """A variable font's named styles, or every hundredth weight if it names none."""
    names, variations = tables["name"], tables["fvar"]
    styles = {str(names.getDebugName(one.subfamilyNameID)): one.coordinates for one in variations.instances}
    styles = styles or {
        str(weight): {"wght": float(weight)}
        for axis in variations.axes
        for weight in range(100, 1000, 100)
        if axis.axisTag == "wght" and axis.minValue <= weight <= axis.maxValue
    }
    weights = {style.split()[0] for style in styles}  # web fonts put the default one in the family's name
    family = " ".join(word for word in str(names.getBestFamilyName()).split() if word not in weights)
    return {f"{family} {style}": axes for style, axes in styles.items()}


def _faces_in(path: Path, first_only: bool) -> Iterator[tuple[Face, str]]:
    """Each with the reason why it is unusable, if it is."""
    from fontTools.ttLib import TTFont

    logging.getLogger("fontTools").setLevel(logging.ERROR)
    for index in range(1 if first_only else outlines(Font(path)).face.count or 1):
        with TTFont(path, fontNumber=index, lazy=True) as tables:
            reason = _unusable(Font(path, index), tables)
            own = ("name" in tables and tables["name"].getBestFullName()) or path.stem
            instances = _instances(tables) if "fvar" in tables and not first_only else {}
            for name, axes in (instances or {own: {}}).items():
                yield Face(name, (Font(path, index, tuple(axes.items())),), _regions(own, tables)), reason


def _faces(paths: Sequence[Path], first_only: bool) -> tuple[list[Face], dict[Path, str]]:
    """Also the files that were left out, each with the reason. One file speaks for the rest of its face."""
    found: dict[str, Face] = {}
    reasons, left_out = dict[str, str](), dict[Path, str]()
    for path in paths:
        try:
            faces = list(_faces_in(path, first_only))
        except Exception:  # fontTools raises whatever its parser meets
            faces, left_out[path] = [], "damaged, or not a font"
        for face, reason in faces:
            earlier = found[face.name].fonts if face.name in found else ()
            found[face.name] = replace(face, fonts=earlier + face.fonts)
            reasons |= {face.name: reason} if reason else {}
    left_out |= {font.path: reason for name, reason in reasons.items() for font in found[name].fonts}
    return [found[name] for name in sorted(found.keys() - reasons.keys())], left_out


@lru_cache(8)
def _remembered_faces(
    files: tuple[tuple[Path, int], ...], first_only: bool
) -> tuple[list[Face], dict[Path, str]]:
    return _faces([path for path, _ in files], first_only)


def find_faces(path: Path, first_only: bool = False) -> list[Face]:
    """In a font file, or below a folder. `first_only` takes one face from each file."""
    faces, left_out = _remembered_faces(
        tuple((file, file.stat().st_mtime_ns) for file in find_files(path, SUFFIXES, "fonts")), first_only
    )
    if not faces:
        file, reason = next(iter(left_out.items()))
        raise InputError(f"cannot draw text with the fonts in {path}: {file.name} is {reason}")
    examples = {reason: file.name for file, reason in reversed(left_out.items())}
    for reason, count in Counter(left_out.values()).items():
        more = f" and {count - 1} more" if count > 1 else ""
        NOTICES.info(f"Left out {count} font file{'s' * (count > 1)} ({examples[reason]}{more}): {reason}")
    return faces


def named_faces(faces: Sequence[Face], names: Sequence[str]) -> list[Face]:
    """For each name, the face of that name, or else all whose names hold it. Case does not matter."""
    chosen: set[Face] = set()
    for name in names:
        wanted = name.casefold()
        found = [face for face in faces if face.name.casefold() == wanted]
        found = found or [face for face in faces if wanted in face.name.casefold()]
        if not found:
            some = ", ".join(face.name for face in faces[:20]) + ", ..." * (len(faces) > 20)
            raise InputError(f"{OPTION.faces} {name!r} is not in the name of any of these: {some}")
        chosen.update(found)
    return [face for face in faces if face in chosen or not names]


def faces_with(characters: Collection[str], faces: Sequence[Face]) -> list[Face]:
    """Choose the faces that have the most of these characters, if any has some."""
    counts = [
        sum(any(outlines(font).has(one) for font in face.fonts) for one in characters) for face in faces
    ]
    return [face for face, count in zip(faces, counts, strict=True) if count == max(*counts, 1)]


def system_faces() -> list[Face]:
    """One from each file."""
    folders = [Path(folder).expanduser() for folder in SYSTEM_FOLDERS]
    paths = sorted(
        file for folder in folders for file in folder.rglob("*") if file.suffix.lower() in SUFFIXES
    )
    return _faces(paths, first_only=True)[0]
