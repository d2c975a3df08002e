"""Sheets of pre-cut labels, by name or as a grid."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from plumbing.errors import OPTION, InputError

# Page, columns x rows, a label's width x height, and the gaps between labels, in millimetres.
LABELS = {
    "l7159": "a4:3x8:63.5x33.9:2.54x0",
    "l7160": "a4:3x7:63.5x38.1:2.54x0",
    "l7163": "a4:2x7:99.1x38.1:2.5x0",
    "l7165": "a4:2x4:99.1x67.7:2.5x0",
    "l7651": "a4:5x13:38.1x21.2:2.54x0",
    "5160": "letter:3x10:66.675x25.4:3.175x0",
    "5163": "letter:2x5:101.6x50.8:4.76x0",
    "5164": "letter:2x3:101.6x84.67:4.76x0",
    "22806": "letter:3x4:50.8x50.8:15.875x14.82",
}
PAIR = r":(\d{1,3}(?:\.\d+)?)x(\d{1,3}(?:\.\d+)?)"
GRID = re.compile(rf"(\w+):([1-9]\d?)x([1-9]\d?){PAIR}(?:{PAIR})?(?:{PAIR})?")


@dataclass(frozen=True, eq=False)
class LabelGrid:
    """Lengths are in millimetres, from the page's top left."""

    page: np.ndarray
    label: np.ndarray
    middles: np.ndarray  # [labels, (x, y)], row by row


def label_grid(name: str, pages: Mapping[str, tuple[float, float] | None]) -> LabelGrid | None:
    """Read a name or a grid, or return None for a plain page. Without margins, the grid is centred."""
    name = re.sub(r"^avery[-_]?", "", "".join(name.lower().split()))
    if ":" not in (grid := LABELS.get(name, name)):
        return None
    if not (found := GRID.fullmatch(grid)) or not pages.get(found[1]):
        raise InputError(
            f"{OPTION.sheet} takes a grid as PAGE:COLUMNSxROWS:WIDTHxHEIGHT:GAPxGAP:LEFTxTOP in millimetres, "
            "such as a4:3x7:63.5x38.1:2.5x0"
        )
    counts, label, gaps, corner = np.array([one or 0 for one in found.groups()[1:]], float).reshape(4, 2)
    page, extent = np.array(pages[found[1]]), counts * (label + gaps) - gaps
    corner = corner if found[8] else (page - extent) / 2
    if (corner < -0.1).any() or (corner + extent > page + 0.1).any() or label.min() < 5:
        raise InputError(f"the labels of {OPTION.sheet} {name} do not fit the page, or are under 5 mm")
    places = np.array([(column, row) for row, column in np.ndindex(*counts[::-1].astype(int))])
    return LabelGrid(page, label, corner + places * (label + gaps) + label / 2)
