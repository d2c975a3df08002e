"""Drawing an SVG from nothing but its own bytes."""

import io
import json
import re
import subprocess
import sys
from base64 import b64decode
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import resvg_py
from PIL import Image

from plumbing.errors import NOTICES, InputError
from plumbing.svg_colours import rewrite_colours

MAX_SVG_BYTES = 32 * 2**20
MAX_DEPTH, MAX_LAYERS, MAX_SECONDS = 100, 12, 20
LAYERED = re.compile(r"(?<![\w-])(opacity|mask|clip-path|filter)(?![\w-])")
RENDERER = (
    "import json, sys; sys.path.append(sys.argv[1]); import resvg_py; "
    "sys.stdout.buffer.write(resvg_py.svg_to_bytes(**json.load(sys.stdin)))"
)
NOTES = re.compile(
    r"^\{(?!http://www\.w3\.org/(2000/svg|1999/xlink|XML/))|(^|\})(metadata|title|desc|script|on[a-z]+)$"
)
EMBEDDED = re.compile(r"\s*data:image/(png|jpe?g|gif|webp);base64,", re.IGNORECASE)
GENERIC_FAMILIES = ("font", "serif", "sans_serif", "cursive", "fantasy", "monospace")
COMMON_FAMILIES = ("Arial", "Liberation Sans", "Noto Sans", "DejaVu Sans")
PROBE = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><text y="14" font-family="{}">H</text></svg>'
)
RASTER_SIGNATURES = (b"\x89PNG", b"\xff\xd8", b"GIF8", b"RIFF")


def read_svg(path: Path) -> str:
    """Read and check a drawing. Editors' notes, which name people and folders, are left out."""
    if path.stat().st_size > MAX_SVG_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_SVG_BYTES // 2**20} MB for an SVG")
    root = ElementTree.fromstring(path.read_bytes())  # expands no outside entity
    _require_shallow(root, path)
    rewrite_colours(root, path)
    for element in root.iter():
        tag = element.tag.rpartition("}")[2]
        element[:] = [child for child in element if not NOTES.search(child.tag)]
        element.attrib = {name: value for name, value in element.items() if not NOTES.search(name)}
        for name, target in element.attrib.items():
            if tag != "a" and name.rpartition("}")[2] == "href" and not _is_inside(tag, target):
                raise InputError(f"{path} refers to another file: embed its pictures as PNG or JPEG")
    return ElementTree.tostring(root, "unicode")


def draw_svg(path: Path, longest_side: int) -> Image.Image:
    svg = read_svg(path)
    fonts: dict[str, Any] = {"skip_system_fonts": True}
    if re.search(r"<(\w+:)?text\b", svg):
        if not (family := _installed_family()):
            raise InputError(f"{path} holds text, and no font is installed for it: convert it to outlines")
        NOTICES.info(
            "%s holds text, which may be set in another font: convert it to outlines to be sure", path
        )
        fonts = {f"{kind}_family": family for kind in GENERIC_FAMILIES}
    # The renderer gets the tree that was checked, and a file as its folder, so that no name leads anywhere.
    return _drawn(svg, longest_side, resources_dir=str(path), **fonts)


def _drawn(svg: str, side: int, **options: Any) -> Image.Image:
    """Draw in a process of its own: references and filters can make the renderer crash, or run for hours."""
    order = json.dumps({"svg_string": svg, "width": side, "height": side, "dpi": 96, **options}).encode()
    command = [sys.executable, "-I", "-c", RENDERER, str(Path(resvg_py.__file__).parents[1])]
    try:
        done = subprocess.run(command, input=order, capture_output=True, timeout=MAX_SECONDS, check=True)
    except subprocess.TimeoutExpired:
        raise ValueError(f"it takes over {MAX_SECONDS} s to draw: flatten it") from None
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip().rpartition("Error: ")[2]
        raise ValueError(cause[:200] or "the renderer fails on it: flatten it") from None
    return Image.open(io.BytesIO(done.stdout), formats=["PNG"]).convert("RGBA")


def _require_shallow(root: ElementTree.Element, path: Path) -> None:
    """Refuse deep nesting at once. Each opacity, mask or filter costs a layer as large as the picture."""
    waiting = [(root, 0, 0)]
    while waiting:
        element, depth, layers = waiting.pop()
        layers += bool(LAYERED.search(" ".join([*element.attrib, element.get("style", "")])))
        if depth > MAX_DEPTH or layers > MAX_LAYERS:
            limit = (
                f"{MAX_DEPTH} groups" if depth > MAX_DEPTH else f"{MAX_LAYERS} opacities, masks or filters"
            )
            raise InputError(f"{path} has over {limit} inside one another: ungroup or flatten it")
        waiting += [(child, depth + 1, layers) for child in element]


@cache
def _installed_family() -> str | None:
    """The renderer silently leaves out text whose font it lacks, unless it is given one that it has."""
    return next((family for family in COMMON_FAMILIES if _drawn(PROBE.format(family), 16).getbbox()), None)


def _is_inside(tag: str, target: str) -> bool:
    if embedded := EMBEDDED.match(target):
        return b64decode("".join(target[embedded.end() :][:400].split())[:8]).startswith(RASTER_SIGNATURES)
    # An image would take it for a file's name.
    return tag != "image" and bool(re.fullmatch(r"#[^/\\]*", target))
