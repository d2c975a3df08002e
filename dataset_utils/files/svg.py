"""Drawing an SVG from nothing but its own bytes."""

import io
import re
from base64 import b64decode
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import resvg_py
from PIL import Image

from dataset_utils.user_input import NOTICES, InputError

MAX_SVG_BYTES = 32 * 2**20
EMBEDDED = re.compile(r"\s*data:image/(png|jpe?g|gif|webp);base64,", re.IGNORECASE)
GENERIC_FAMILIES = ("font", "serif", "sans_serif", "cursive", "fantasy", "monospace")
COMMON_FAMILIES = ("Arial", "Liberation Sans", "Noto Sans", "DejaVu Sans")
PROBE = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><text y="14" font-family="{}">H</text></svg>'
)
RASTER_SIGNATURES = (b"\x89PNG", b"\xff\xd8", b"GIF8", b"RIFF")


def draw_svg(path: Path, longest_side: int) -> Image.Image:
    if path.stat().st_size > MAX_SVG_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_SVG_BYTES // 2**20} MB for an SVG")
    root = ElementTree.fromstring(path.read_bytes())  # expands no outside entity
    has_text = False
    for element in root.iter():
        tag = element.tag.rpartition("}")[2]
        has_text |= tag == "text"
        for name, target in element.attrib.items():
            if tag != "a" and name.rpartition("}")[2] == "href" and not _is_inside(tag, target):
                raise InputError(f"{path} refers to another file: embed its pictures as PNG or JPEG")
    fonts: dict[str, Any] = {"skip_system_fonts": True}
    if has_text:
        if not (family := _installed_family()):
            raise InputError(f"{path} holds text, and no font is installed for it: convert it to outlines")
        NOTICES.info(
            "%s holds text, which may be set in another font: convert it to outlines to be sure", path
        )
        fonts = {f"{kind}_family": family for kind in GENERIC_FAMILIES}
    # The renderer gets the tree that was checked, and a file as its folder, so that no name leads anywhere.
    return _drawn(ElementTree.tostring(root, "unicode"), longest_side, resources_dir=str(path), **fonts)


def _drawn(svg: str, side: int, **options: Any) -> Image.Image:
    content = resvg_py.svg_to_bytes(svg, width=side, height=side, dpi=96, **options)
    return Image.open(io.BytesIO(content), formats=["PNG"]).convert("RGBA")


@cache
def _installed_family() -> str | None:
    """The renderer silently leaves out text whose font it lacks, unless it is given one that it has."""
    return next((family for family in COMMON_FAMILIES if _drawn(PROBE.format(family), 16).getbbox()), None)


def _is_inside(tag: str, target: str) -> bool:
    if embedded := EMBEDDED.match(target):
        return b64decode("".join(target[embedded.end() :][:400].split())[:8]).startswith(RASTER_SIGNATURES)
    # An image would take it for a file's name.
    return tag != "image" and bool(re.fullmatch(r"#[^/\\]*", target))
