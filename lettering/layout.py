"""Where the pieces of a line go: in proportion, at a fixed pitch, or one under another."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

# Gaps between ink, in cap heights.
WIDEST_GAP = 0.34  # between the letters of a word
UNEVENNESS = 0.14  # how much wider than the word's usual gap one may be
NARROWEST_SPACE, SPACE_OVER_GAP = 0.45, 0.26
ROW_GAP = 0.16

Flow = Literal["natural", "fixed", "stacked"]


@dataclass(frozen=True)
class Pieces:
    """Glyphs, or runs of glyphs that must not be parted, from left to right. Lengths are in cap heights."""

    texts: list[str]
    edges: np.ndarray  # [pieces, (left, top, right, bottom)], each from its own start on the baseline
    advances: np.ndarray
    cell: float = 0.0  # the one width that the font gives its letters and digits, if it has one

    @property
    def blank(self) -> np.ndarray:
        return np.array([text.isspace() for text in self.texts])


def laid_out(pieces: Pieces, tracking: float, flow: Flow) -> np.ndarray:
    """Each piece's edges in the line. A space gets the room between its neighbours."""
    edges, blank = pieces.edges.astype(float), pieces.blank
    if flow == "stacked":
        return _stacked(edges, pieces.advances, blank, tracking)
    if pieces.cell:  # a display's 1 stands at the side of its cell, and its point between two cells
        advances = np.where(blank, np.maximum(pieces.advances, pieces.cell), pieces.advances)
        advances = advances + max(tracking, 0) * np.append(advances[1:] > 0, True)
    elif flow == "fixed":
        edges, advances = _at_one_pitch(edges, blank, tracking)
    else:
        advances = _evenly_spaced(pieces, np.maximum(pieces.advances + tracking, 0.05))
    edges[blank] = np.stack([0 * advances, 0 * advances - 1, advances, 0 * advances], -1)[blank]
    edges[:, ::2] += (np.cumsum(advances) - advances)[:, None]
    return edges


def _is_in_a_word(text: str) -> bool:
    """Chinese, Japanese and Korean characters fill cells, and keep the room that their font gives them."""
    return text[0].isalnum() and text[0] < "\u0590"


def _evenly_spaced(pieces: Pieces, advances: np.ndarray) -> np.ndarray:
    """Advances with which a word never looks like two, nor two like one."""
    texts, inked = pieces.texts, np.flatnonzero(~pieces.blank)
    starts = np.cumsum(advances) - advances
    gaps = ((starts + pieces.edges[:, 0])[inked[1:]] - (starts + pieces.edges[:, 2])[inked[:-1]]).tolist()
    pairs = list(zip(inked[:-1].tolist(), inked[1:].tolist(), gaps, strict=True))
    inner = {
        a: gap for a, b, gap in pairs if b == a + 1 and _is_in_a_word(texts[a]) and _is_in_a_word(texts[b])
    }
    usual = sorted(inner.values())[(len(inner) - 1) // 2] if inner else WIDEST_GAP
    widest = min(max(usual, 0) + UNEVENNESS, WIDEST_GAP)
    for first, gap in inner.items():
        advances[first] -= max(gap - widest, 0)
    space = max(min(max(inner.values(), default=widest), widest) + SPACE_OVER_GAP, NARROWEST_SPACE)
    for first, second, gap in pairs:
        if second > first + 1:
            advances[first + 1] += max(space - gap, 0)
    return advances


def _at_one_pitch(edges: np.ndarray, blank: np.ndarray, tracking: float) -> tuple[np.ndarray, np.ndarray]:
    """As a till or a typewriter prints: wide letters are squeezed, and all stand in the middle of a cell."""
    widths = edges[:, 2] - edges[:, 0]
    room = max(float(np.median(widths[~blank])) * 1.05, 0.5)
    widths, pitch = np.minimum(widths, room), room + float(np.clip(0.13 + tracking, 0.08, 0.25))
    edges[:, 0], edges[:, 2] = (pitch - widths) / 2, (pitch + widths) / 2
    return edges, np.full(len(edges), pitch)


def _stacked(edges: np.ndarray, advances: np.ndarray, blank: np.ndarray, tracking: float) -> np.ndarray:
    top, bottom = min(edges[~blank, 1].min(), -1), max(edges[~blank, 3].max(), 0)
    edges[:, ::2] -= advances[:, None] / 2
    edges[blank] = -0.25, top, 0.25, bottom
    edges[:, 1::2] += np.arange(len(edges))[:, None] * (bottom - top + ROW_GAP + max(tracking, 0))
    return edges
