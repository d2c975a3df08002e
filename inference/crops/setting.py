"""Setting a text in a crop's hand."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from dataset_utils.lettering.glyphs import CAP_HEIGHT, Ink, set_line, stroke_period
from inference.crops.hand import Hand
from inference.crops.look import stroke_width
from inference.crops.matte import disc

Glyph = tuple[np.ndarray, np.ndarray]  # as the pen draws one: a square and its metrics
PAD = 8  # pixels round a line, into which its strokes may grow
WEIGHT_LIMITS = 0.6, 1.5  # beyond these, a change of weight breaks hairlines or fills counters


@dataclass(frozen=True, eq=False)
class Setting:
    """A level line, with capitals CAP_HEIGHT high and PAD pixels on every side."""

    drawn: np.ndarray  # sharp ink, from 0 to 1
    copied: np.ndarray  # the ink of letters that come from crops, with their own blur and grain
    boxes: np.ndarray
    baseline: float
    period: float  # see `stroke_period`
    copied_characters: str = ""

    @classmethod
    def of_font(cls, ink: Ink, stroke: float) -> Self:
        """A shaped line tells no baseline, so it is centred on the old letters."""
        drawn = _weighted(np.pad(ink.pixels, PAD), stroke)
        return cls(
            drawn,
            0 * drawn,
            ink.boxes + PAD,
            (len(drawn) + CAP_HEIGHT) / 2,
            ink.period or stroke_period(ink.pixels),
        )

    @property
    def length(self) -> float:
        return (self.drawn.shape[1] - 2 * PAD) / CAP_HEIGHT

    @property
    def reach(self) -> tuple[float, float]:
        """Its top and bottom, in heights from the baseline."""
        return (PAD - self.baseline) / CAP_HEIGHT, (len(self.drawn) - PAD - self.baseline) / CAP_HEIGHT


def _weighted(pixels: np.ndarray, stroke: float) -> np.ndarray:
    """The ink with strokes as near to `stroke` cap heights wide as keeps its letters whole."""
    ink = pixels * np.float32(1 / 255)
    own = stroke_width(ink)
    change = (np.clip(stroke * CAP_HEIGHT, *np.multiply(WEIGHT_LIMITS, own)) - own) / 2
    if abs(change) < 0.15:
        return ink
    radius = min(int(np.ceil(abs(change))), PAD // 2)
    if change > 0:
        changed = cv2.dilate(ink, disc(radius))
    else:  # only strokes that can spare it
        stout = cv2.morphologyEx(ink, cv2.MORPH_OPEN, disc(radius + 1))
        changed = np.maximum(cv2.erode(ink, disc(radius)), ink - cv2.dilate(stout, disc(1)))
    return ink + np.float32(min(abs(change) / radius, 1)) * (changed - ink)


def set_in_hand(
    text: str, glyphs: list[Glyph], copies: dict[int, Glyph], hand: Hand, face: int, stroke: float
) -> Setting:
    """`copies` take the place of some of the pen's `glyphs`, by their places in the text."""
    squares, metrics = (np.array(part) for part in zip(*glyphs, strict=True))
    widths, stretch = np.exp(metrics[:, 2]), hand.stretches[face]
    bearings = stretch * np.stack([metrics[:, 0], metrics[:, 4] - metrics[:, 0] - widths], 1)
    widths *= stretch
    is_copy = np.isin(np.arange(len(text)), list(copies))
    for place, (square, own) in copies.items():
        squares[place], metrics[place, [1, 3]] = square, own[[1, 3]]
        widths[place] = np.exp(own[2])
    blank = np.array([one.isspace() for one in text])
    if hand.pitch:
        widths = np.minimum(widths, max(hand.pitch - 0.6 * hand.gap, 0.7 * hand.pitch))
        bearings = np.stack([(hand.pitch - widths) / 2] * 2, 1)
    else:
        bearings = np.maximum(bearings + hand.gap / 2 - np.quantile(bearings[~blank].mean(1), 0.4), 0.015)
    advances = np.where(blank, hand.space, widths + bearings.sum(1))
    metrics[:, 0], metrics[:, 2], metrics[:, 4] = bearings[:, 0], np.log(widths), advances
    drawn = set_line(text, squares * ~is_copy[:, None, None], metrics)
    copied = set_line(text, squares * is_copy[:, None, None], metrics).pixels if copies else 0 * drawn.pixels
    first = int(np.argmin(blank))
    return Setting(
        _weighted(np.pad(drawn.pixels, PAD), stroke),
        np.pad(copied, PAD) * np.float32(1 / 255),
        drawn.boxes + PAD,
        float(drawn.boxes[first, 0, 1] + PAD - metrics[first, 1] * CAP_HEIGHT),
        stroke_period(np.maximum(drawn.pixels, copied)),
        "".join(text[place] for place in copies),
    )
