"""CSS colours that the SVG renderer would draw in black, rewritten as sRGB."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from plumbing.errors import InputError

DEFINITION = re.compile(r"(--[\w-]+)\s*:\s*([^;{}]+)")
VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)", re.IGNORECASE)
FUNCTION = re.compile(
    r"(?<![\w-])(color|color-mix|light-dark|device-cmyk|hwb|(?:ok)?l(?:ab|ch)|rgba?|hsla?)\([^;{}]*?\)",
    re.IGNORECASE,
)
MOST_INDIRECTIONS = 8


def rewrite_colours(root: Element, path: Path) -> None:
    """Replace each variable and colour function in the drawing's attributes and style sheets."""
    sheets = [element for element in root.iter() if element.tag.rpartition("}")[2] == "style"]
    styles = [*(sheet.text or "" for sheet in sheets), *(one.get("style", "") for one in root.iter())]
    variables: dict[str, set[str]] = {}
    for name, value in DEFINITION.findall(";".join(styles)):
        variables.setdefault(name, set()).add(value.strip())

    def value_of(found: re.Match[str]) -> str:
        values = variables.get(found[1]) or {found[2]} - {None}
        if len(values) != 1:
            raise InputError(f"{path} gives the colour var({found[1]}) no single value: write it as #rrggbb")
        return next(iter(values)).strip()

    def in_srgb(found: re.Match[str]) -> str:
        from coloraide import Color  # slow to import, and most drawings have only hex colours

        try:
            return Color(found[0]).convert("srgb").to_string(hex=True, fit="clip")
        except ValueError:
            raise InputError(f"{path} has the colour {found[0][:60]}: write it as #rrggbb") from None

    def rewritten(css: str) -> str:
        css = DEFINITION.sub("", css)
        for _ in range(MOST_INDIRECTIONS):
            css = VARIABLE.sub(value_of, css)
        return FUNCTION.sub(in_srgb, css)

    for sheet in sheets:
        sheet.text = rewritten(sheet.text or "")
    for element in root.iter():
        for name in ("style", "fill", "stroke", "color", "stop-color", "flood-color", "lighting-color"):
            if name in element.attrib:
                element.set(name, rewritten(element.attrib[name]))
