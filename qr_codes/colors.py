"""Brand colours: the artwork keeps its shapes, and each colour gets regions of its own."""

import colorsys
from dataclasses import dataclass, field
from typing import Self

import cv2
import numpy as np

from config import QUIET_ZONE
from plumbing.pictures import LUMA
from qr_codes import tones
from qr_codes.blueprint import Blueprint

# Lumas. Between the first two a colour can fill no module, so it takes the edges between dark and light.
DARKS_END, LIGHTS_START = 0.43, 0.62
PALEST_INK = 0.42
ADDED_INK, ADDED_LIGHT = 0.22, 0.92
DEEPENING = 1.7  # a dark needs more saturation than a pastel, to seem of the same family
OWN_PAPER = 0.9  # a colour this light is the paper too
GLOW = 1.6  # how much more colourful a light colour gets as it darkens, so that edges are not grey
SHADING = 0.4  # how much of the artwork's own light and shade stays inside a region
REGION_MODULES = 1.3  # the deviation of the blur that keeps a shape in one colour
WHITE = np.ones(3, np.float32)


@dataclass(frozen=True, eq=False)
class Palette:
    """Colours are float32 RGB from 0 to 1."""

    ink: np.ndarray  # the anchors' dark
    light: np.ndarray  # and their light
    colours: np.ndarray | None = None  # from dark to light; None where a picture keeps its own
    added: tuple[np.ndarray, ...] = ()  # those of `colours` that nobody gave
    paper: np.ndarray = field(default_factory=WHITE.copy)

    @classmethod
    def of(cls, given: np.ndarray) -> Self:
        """If none is dark enough to scan, a deep shade is added; if none is light enough, a tint."""
        colours, added = sorted(given, key=LUMA.dot), []
        paper = colours[-1] if colours[-1] @ LUMA >= OWN_PAPER else WHITE
        if colours[-1] @ LUMA < tones.DEEPEST_LIGHT:
            added.append(1 - (1 - colours[-1]) * (1 - ADDED_LIGHT) / (1 - colours[-1] @ LUMA))
        if colours[0] @ LUMA > PALEST_INK:
            added.append(deep_shade(given))
        ordered = np.array(sorted([*colours, *added], key=LUMA.dot), np.float32)
        return cls(ordered[0], ordered[-1], ordered, tuple(added), paper)

    def by_luma(self, luma: np.ndarray) -> np.ndarray:
        """A duotone: RGB bytes of about this luma, in the palette's colours."""
        assert self.colours is not None
        stops = np.array([0 * WHITE, *self.colours, WHITE])
        table = np.stack([np.interp(np.arange(256) / 255, stops @ LUMA, channel) for channel in stops.T], 1)
        return np.rint(255 * table).astype(np.uint8).take(np.rint(255 * luma).astype(np.intp), axis=0)


def deep_shade(colours: np.ndarray) -> np.ndarray:
    """Darken one of the colours, and keep it as muted as it is.

    Oranges and yellows turn brown and pinks turn to oxblood, so a cooler one serves if there is one.
    """
    hues, saturations, _ = np.array([colorsys.rgb_to_hsv(*colour) for colour in colours]).T
    merits = saturations * np.select(
        [(hues > 0.045) & (hues < 0.2), (hues < 0.2) | (hues > 0.9)], [0.04, 0.5], 1
    )
    shade = colours[merits.argmax()] ** DEEPENING
    return (shade * ADDED_INK / (shade @ LUMA)).astype(np.float32)


def recolour(artwork: np.ndarray, blueprint: Blueprint, palette: Palette) -> np.ndarray:
    """The artwork's darks in the dark colours, its lights in the light ones, and mid-tones in between."""
    assert palette.colours is not None
    (luma, chroma), modules = tones.split(artwork), len(blueprint.signs)
    levels, edge = np.linspace(0, 1, 33), QUIET_ZONE * len(luma) // modules
    symbol = slice(edge, -edge, 3)
    ranks = np.interp(luma, np.quantile(luma[symbol, symbol], levels) + 1e-4 * levels, levels).astype(
        np.float32
    )
    kinds = np.digitize(palette.colours @ LUMA, (DARKS_END, LIGHTS_START))
    darks, middles, lights = (palette.colours[kinds == kind] for kind in range(3))
    # Each band of ranks is a kind of colour. The gaps between bands keep the artwork's soft edges.
    half = 0.03 + 0.06 * min(len(middles), 4)
    bands = [(darks, 0, 0.3), (lights, 0.62 - 0.025 * len(lights), 1)]
    if len(middles):
        bands = [(darks, 0, 0.44 - half), (middles, 0.48 - half, 0.48 + half), (lights, 0.52 + half, 1)]
    picture: np.ndarray = np.zeros(artwork.shape, np.float32)
    last_end, counted = -1.0, tones.blocky(~blueprint.solid, len(luma)) > 0
    for colours, start, end in bands:
        inside = (ranks >= start) & (ranks <= end) & counted
        shade = SHADING * (luma - np.median(luma[inside])) if inside.any() else 0 * luma
        layer = _in_regions(colours, inside, luma, chroma, modules) + shade.clip(-0.045, 0.045)[..., None]
        share = tones.smooth_step((ranks - last_end) / (start - last_end))
        picture, last_end = cv2.blendLinear(layer, picture, share, 1 - share), end
    if not len(middles):
        tint = (layer - (layer @ LUMA)[..., None]).clip(-0.1, 0.1)
        picture += (4 * GLOW * share * (1 - share))[..., None] * tint
    return cv2.convertScaleAbs(picture.clip(0, 1), alpha=255)


def _in_regions(
    colours: np.ndarray, inside: np.ndarray, luma: np.ndarray, chroma: np.ndarray, modules: int
) -> np.ndarray:
    """Pixels [h, w, 3] that give each colour an equal part of `inside`, along the artwork's own hues."""
    if len(colours) == 1 or not inside.any():
        return np.tile(colours[0], (*luma.shape, 1))
    small = 4 * modules
    weights = tones.rescaled(inside.astype(np.float32), small) + 1e-3

    def regional(plane: np.ndarray, deviation: float) -> np.ndarray:
        spread = cv2.GaussianBlur(plane * weights, (0, 0), deviation) / cv2.GaussianBlur(
            weights, (0, 0), deviation
        )
        return (spread - spread.mean()) / (spread.std() + 1e-3)

    hues = np.stack([tones.rescaled(plane, small).ravel() for plane in chroma])
    main_hue = np.linalg.eigh(np.cov(hues))[1][:, -1].astype(np.float32)
    main_hue *= np.sign(main_hue @ (colours[-1] - colours[0] + 1e-3 * LUMA))  # an eigenvector has either sign
    # Where the colours differ in lightness, they follow the artwork's own shading too.
    shading = min(float(np.ptp(colours @ LUMA)) / 0.12, 1.5) * regional(tones.rescaled(luma, small), 1)
    places = tones.rescaled(
        regional((main_hue @ hues).reshape(small, small), 4 * REGION_MODULES) + shading, len(luma)
    )
    layer = np.tile(colours[0], (*luma.shape, 1))
    for colour, step in zip(colours[1:], range(1, len(colours)), strict=True):
        low, high = np.quantile(places[inside][::5], step / len(colours) + np.array([-0.03, 0.03]))
        share = tones.smooth_step((places - float(low)) / float(high - low + 1e-6))
        layer = cv2.blendLinear(np.tile(colour, (*luma.shape, 1)), layer, share, 1 - share)
    return layer
