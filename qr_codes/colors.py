"""Brand colours: the artwork keeps its shapes, and each tone takes a colour of the palette."""

import re
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import ImageColor

from config import InputError
from dataset_utils.files.pictures import LUMA
from qr_codes import tones
from qr_codes.blueprint import Blueprint

PALEST_INK = 0.32
PAPER_TINT = 0.9  # the luma of the light tone where the palette has no light colour


def parse_palette(names: Sequence[str]) -> np.ndarray:
    """float32 RGB [colours, 3] from ink to paper. Ends with too little contrast are added in the same hue."""
    colours = sorted((_parse_colour(name) for name in names), key=lambda colour: colour @ LUMA)
    darkest, lightest = colours[0] @ LUMA, colours[-1] @ LUMA
    if lightest < tones.DEEPEST_LIGHT:
        colours.append(1 - (1 - colours[-1]) * (1 - PAPER_TINT) / (1 - lightest))
    if darkest > PALEST_INK:
        colours.insert(0, colours[0] * tones.PALEST_DARK / darkest)
    return np.array(colours, np.float32)


def recolour(artwork: np.ndarray, blueprint: Blueprint, palette: np.ndarray) -> np.ndarray:
    """The artwork with its typical dark as the palette's first colour, and its typical light as the last."""
    grey = cv2.cvtColor(artwork, cv2.COLOR_RGB2GRAY)
    dark, light = tones.dark_and_light(grey / np.float32(255), blueprint.signs, ~blueprint.solid)
    dark = float(np.clip(dark, 0.02, 0.9))
    light = float(np.clip(light, dark + 0.05, 0.98))
    lumas = palette @ LUMA
    # Placing by luma alone would keep the contrast best, but hide one of two colours that are as dark.
    places = 0.6 * (lumas - lumas[0]) / (lumas[-1] - lumas[0]) + 0.4 * np.linspace(0, 1, len(palette))
    stops = [0, *(dark + places * (light - dark)), 1]
    colours = np.array([palette[0] * 0.5, *palette, (1 + palette[-1]) / 2])
    table = np.stack([np.interp(np.arange(256) / 255, stops, channel) for channel in colours.T], 1)
    return (table * 255).round().astype(np.uint8).take(grey.astype(np.intp), axis=0)


def _parse_colour(name: str) -> np.ndarray:
    # A shell takes an unquoted # for a comment, so it may be left out.
    text = f"#{name}" if re.fullmatch("[0-9a-fA-F]{6}|[0-9a-fA-F]{3}", name) else name
    try:
        return np.array(ImageColor.getrgb(text)[:3]).clip(0, 255) / 255
    except ValueError:
        raise InputError(f"{name!r} is not a colour: give one like 0a3d62, '#0a3d62' or navy") from None
