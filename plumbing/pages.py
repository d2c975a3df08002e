"""Reports as single HTML files, in which users' text stays text."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from plumbing.pictures import encoded

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; width: 100% } img { display: block; max-width: 24em; max-height: 64px }
th, td { padding: .35em .5em; border-bottom: 1px solid #ddd; text-align: left; overflow-wrap: anywhere }
.text { font-family: ui-monospace, monospace; white-space: pre-wrap } .right { color: #14663a }
.wrong { color: #b3261e; text-decoration: underline wavy } .verdict { font-size: 1.2em; font-weight: 600 }
"""


def page(title: str, parts: Iterable[str]) -> str:
    """Join parts that are HTML already."""
    head = (
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title><style>{STYLE}</style>'
    )
    return "\n".join([head, f"<h1>{title}</h1>", *parts, "</html>\n"])


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Lay out cells that are HTML already."""
    lines = [
        "".join(f"<th>{one}</th>" for one in headings),
        *("".join(f"<td>{cell}</td>" for cell in row) for row in rows),
    ]
    return "<table>" + "\n".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def quoted(text: str, kind: str = "") -> str:
    return f'<bdi class="text {kind}">{escape(text)}</bdi>'


def image(picture: np.ndarray) -> str:
    content = b64encode(encoded(picture, "JPEG", quality=85)).decode()
    return f'<img alt="" src="data:image/jpeg;base64,{content}">'
