"""Solid areas of a painted code: finders, alignment patterns and the quiet zone, in the picture's colours."""

from collections.abc import Sequence

import cv2
import numpy as np

from plumbing.pictures import LUMA
from qr_codes import tones
from qr_codes.blueprint import Blueprint
from qr_codes.colors import Palette

# The luma that texture may span. ZXing takes a local range over 24/255 for an edge, and one speck inside a
# finder hides it; chroma is free, because decoders do not see it.
DARK_BAND, LIGHT_BAND = 0.1, 0.09
QUIET_FLOOR = 0.8
DARK_LUMAS, LIGHT_LUMAS = (0.07, 0.11), (0.93, 0.96)  # with less contrast, quirc misplaces finders
EDGE_SOFTNESS = 0.04  # modules: the blur of outlines
OWN_HUE = 0.35  # the share of a solid pixel's chroma that is its own, and not its surroundings'
TINT_REACH = 3.0  # modules: how far a pixel looks for the picture's dark or light colour

Nearby = tuple[Sequence[np.ndarray], Sequence[np.ndarray]]


def outline(modules: np.ndarray, pixels: int) -> np.ndarray:
    """Marked modules as a mask of pixels with soft edges."""
    return cv2.GaussianBlur(tones.blocky(modules, pixels), (3, 3), EDGE_SOFTNESS * pixels / len(modules))


def nearby_colours(luma: np.ndarray, chroma: np.ndarray, side: int) -> Nearby:
    """The chroma of the darks and of the lights around each pixel.

    Colourful pixels count for more, because a plain mean of hues is brown or grey.
    """
    small = 2 * side
    colours, tone = np.dstack([tones.rescaled(plane, small) for plane in chroma]), tones.rescaled(luma, small)
    colourfulness = np.square(colours).sum(-1) + 0.003
    found = []
    for weights in ((1 - tone) ** 5 * colourfulness + 1e-9, tone**5 * colourfulness + 1e-9):
        spread = cv2.GaussianBlur(np.dstack([colours * weights[..., None], weights]), (0, 0), 2 * TINT_REACH)
        planes = cv2.split(tones.rescaled(spread[..., :3] / spread[..., 3:], side))
        found.append([cv2.resize(plane, luma.shape) for plane in planes])
    return found[0], found[1]


def with_solids(
    luma: np.ndarray,
    chroma: np.ndarray,
    nearby: Nearby,
    blueprint: Blueprint,
    palette: Palette | None,
    texture: float,
) -> np.ndarray:
    """The luma, squeezed into a dark or a light band where the blueprint is solid. Tints `chroma` there."""
    pixels, (of_darks, of_lights) = len(luma), nearby
    solid, is_light = outline(blueprint.solid, pixels), outline(blueprint.signs > 0, pixels)
    dark, light = tones.dark_and_light(luma, blueprint.signs, ~blueprint.solid)
    dark, light = float(np.clip(dark, *DARK_LUMAS)), float(np.clip(light, *LIGHT_LUMAS))
    if palette and palette.colours is not None:
        lumas = palette.colours @ LUMA
        dark, light = float(lumas[0]), max(float(np.median(lumas[lumas > tones.DEEPEST_LIGHT - 0.01])), 0.86)
        of_darks = [np.full_like(luma, channel - dark) for channel in palette.ink]
    light_band, dark_band = texture * LIGHT_BAND, texture * DARK_BAND * (0.6 if palette else 1)
    # Away from the code, light shapes may keep more of their own tone.
    away = tones.rescaled(
        (cv2.distanceTransform(blueprint.quiet.astype(np.uint8), cv2.DIST_L2, 3) - 1).clip(0, 1), pixels
    )
    light_luma = light_band * luma + (light - light_band / 2)
    light_luma += away.clip(0, 1) * (np.maximum(luma, QUIET_FLOOR) - light_luma)
    dark_luma = dark_band * luma + (dark - dark_band / 2)
    toned = luma + solid * (dark_luma + is_light * (light_luma - dark_luma) - luma)
    is_dark = 1 - is_light
    own = is_light * tones.smooth_step(2.5 * luma - 0.9)
    if not palette:
        own += OWN_HUE * is_dark * (1 - luma)
    taken = solid * (1 - own)
    kept, from_darks, from_lights = 1 - taken, taken * is_dark, 0.6 * taken * is_light
    for plane, around_dark, around_light in zip(chroma, of_darks, of_lights, strict=True):
        plane *= kept
        cv2.accumulateProduct(from_darks, around_dark, plane)
        cv2.accumulateProduct(from_lights, around_light, plane)
    return toned
