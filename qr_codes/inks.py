"""Flat inks, and which of them can stand for dark and for light modules."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from plumbing.colours import hex_name, parse_colours
from plumbing.errors import OPTION, InputError
from plumbing.pictures import LUMA
from qr_codes import tones
from qr_codes.colors import OWN_PAPER, PALEST_INK, WHITE, deep_shade

MOST_INKS = 6
DARKS_REACH, LIGHTS_REACH = 0.25, 0.42  # shares of the way from the darkest or the lightest to the other


@dataclass(frozen=True)
class Ink:
    hex: str
    name: str = ""  # a spot colour has one

    @property
    def rgb(self) -> np.ndarray:
        return np.frombuffer(bytes.fromhex(self.hex), np.uint8) / np.float32(255)

    @property
    def luma(self) -> float:
        return float(self.rgb @ LUMA)


def parse_inks(entries: Sequence[str]) -> list[Ink]:
    """Read colours, and spot colours written as NAME=COLOR."""
    inks = [Ink(hex_name(one)) for one in parse_colours([entry for entry in entries if "=" not in entry])]
    for name, _, colour in (entry.rpartition("=") for entry in entries if "=" in entry):
        colours, name = parse_colours([colour]), name.strip()
        if len(colours) != 1 or not 0 < len(name.encode()) <= 63 or not name.isprintable():
            raise InputError(f"{OPTION.inks} takes a spot colour as 'PANTONE 185 C=e4002b', in 63 bytes")
        if name in ("All", "None"):
            raise InputError(f"a spot colour cannot be called {name}: that has a meaning of its own in PDF")
        inks.append(Ink(hex_name(colours[0]), name))
    inks = list(dict.fromkeys(inks))
    if not 1 <= len(inks) <= MOST_INKS:
        raise InputError(f"{OPTION.inks} takes 1 to {MOST_INKS} colours, not {len(inks)}")
    if len({one.hex for one in inks}) < len(inks) or len({one.name or one.hex for one in inks}) < len(inks):
        raise InputError(f"{OPTION.inks} has two names for one colour, or two colours of one name")
    return inks


def own_paper(inks: Sequence[Ink]) -> np.ndarray:
    """Take a very light colour for the paper, unless it is a spot colour."""
    lightest = max(inks, key=lambda one: one.luma)
    return lightest.rgb if lightest.luma >= OWN_PAPER and not lightest.name else WHITE


class Inks:
    """`colours` holds the inks and the paper from dark to light, and a label is a place in it."""

    def __init__(self, inks: Sequence[Ink], paper: np.ndarray | None) -> None:
        """Transparent paper, which is None, is taken to be white."""
        blank = Ink(hex_name(WHITE if paper is None else paper))
        # A white that is asked for is printed, where the paper is not there to give it.
        same = [] if paper is None else [one for one in inks if one.hex == blank.hex]
        self.paper = None if paper is None else same[0] if same else blank
        own = {one.hex: one for one in (blank, *inks)}
        self.colours = sorted(own.values(), key=lambda one: one.luma)
        self.printed = [one in inks and one != self.paper for one in self.colours]
        self.rgb = np.array([one.rgb for one in self.colours])
        self.ground, lumas = len(self.colours) - 1, self.rgb @ LUMA
        if lumas[0] > PALEST_INK:
            shade = hex_name(deep_shade(np.array([one.rgb for one in inks])))
            raise InputError(f"none of {OPTION.inks} is dark enough to scan: add one such as {shade}")
        if lumas[-1] < tones.DEEPEST_LIGHT - 0.1 or lumas[-1] - lumas[0] < 0.4:
            raise InputError(
                f"neither the paper nor any of {OPTION.inks} is light enough: add one, such as white"
            )
        self.shares = (lumas - lumas[0]) / (lumas[-1] - lumas[0])
        kinds = np.digitize(self.shares, (DARKS_REACH, 1 - LIGHTS_REACH))
        self.darks, self.middles, self.lights = (np.flatnonzero(kinds == kind) for kind in range(3))

    def nearest(self, pixels: np.ndarray) -> np.ndarray:
        """Label each pixel of RGB bytes with the colour that looks most like it."""
        own, seen = (
            cv2.cvtColor(one, cv2.COLOR_RGB2Lab) for one in (self.rgb[None], pixels / np.float32(255))
        )
        distances = [cv2.transform(np.square(seen - colour), np.ones((1, 3))) for colour in own[0]]
        return np.argmin(distances, 0).astype(np.uint8)
