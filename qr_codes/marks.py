"""A flat drawing, such as a brand's mark, set untouched among a code's dots.

Modules under the mark have whatever tone it gives them. The padding makes most of those right, and error
correction pays for the rest, so the mark shrinks until that is affordable.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from config import QUIET_ZONE
from plumbing.pictures import LUMA
from qr_codes import tones
from qr_codes.arranging import scattered
from qr_codes.colors import PALEST_INK, WHITE
from qr_codes.encoding import Code
from qr_codes.free_bits import following
from qr_codes.layout import layout, middle_alignment, worst_block_damage
from qr_codes.logo import Fit, Logo
from qr_codes.shapes import Contour, circle, finders, rectangle
from qr_codes.thresholds import MODULE_PX, Thresholds

MOST_COLOURS, SAME_COLOUR, FLAT_SHARE = 8, 10, 0.9
SIZES, DROPS = 0.72 * 0.93 ** np.arange(24), (0, 2, -2)  # shares of the symbol's side; modules
BUDGET = 0.6  # of the worst block's correcting power; the rest is left for the camera
LEAST_LEAD, FLAT_LIGHT = 0.03, 0.04  # of luma; the second is by how much a threshold favours light
DOT_RADIUS = 0.48


def flat_colours(picture: Image.Image) -> np.ndarray | None:
    """List an RGBA drawing's colours as bytes, the commonest first, or None if it has shades or texture."""
    small = np.asarray(picture.resize((256, 256), Image.Resampling.NEAREST))
    is_calm = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(-1) < 4 * SAME_COLOUR
    pixels = small[is_calm & (small[..., 3] > 127)][:, :3].astype(int)
    if (ground := _ground(picture)) is not None:  # a product on white is mostly flat too
        pixels = pixels[np.abs(pixels - ground).max(1) > SAME_COLOUR]
    colours, count = list[np.ndarray](), len(pixels)
    while len(pixels) > (1 - FLAT_SHARE) * count and len(colours) < MOST_COLOURS:
        bins = pixels // 8 @ (1024, 32, 1)
        colours.append(np.median(pixels[bins == np.bincount(bins).argmax()], 0))
        is_same = np.abs(pixels - colours[-1]).max(1) <= SAME_COLOUR
        if np.abs(pixels[is_same] - colours[-1]).max(1).mean() > SAME_COLOUR / 4:  # a slice of a gradient
            return None
        pixels = pixels[~is_same]
    return np.array(colours) if colours and len(pixels) <= (1 - FLAT_SHARE) * count else None


def _ground(picture: Image.Image) -> np.ndarray | None:
    """Find the colour that all four corners have, if they are opaque."""
    corners = np.array([picture.getpixel((x, y)) for x in (0, -1) for y in (0, -1)])
    return (
        corners[0, :3] if corners[:, 3].min() > 250 and np.ptp(corners, axis=0).max() <= SAME_COLOUR else None
    )


@dataclass(frozen=True, eq=False)
class Placement:
    code: Code
    fit: Fit


class Mark(Logo):
    """`ink` and `light` are the colours for its code, which are its own where they can be."""

    def __init__(self, picture: Image.Image, colours: np.ndarray, paper: np.ndarray) -> None:
        self._own_ground = None
        ground = _ground(picture)
        if (
            ground is not None and ground @ LUMA < 255 * tones.DEEPEST_LIGHT
        ):  # a field of colour is part of it
            colours = np.array([*colours, ground])
        elif ground is not None:
            self._own_ground, picture = (ground / 255).astype(np.float32), picture.copy()
            is_drawn = np.abs(np.asarray(picture)[..., :3] - ground.astype(np.int16)).max(-1) > SAME_COLOUR
            is_opaque = (
                cv2.dilate(is_drawn.view(np.uint8), np.ones((3, 3), np.uint8)) * np.asarray(picture)[..., 3]
            )
            picture.putalpha(Image.fromarray(is_opaque))
        super().__init__(picture)
        darkest = min(colours / np.float32(255), key=LUMA.dot)
        self.ink = darkest if darkest @ LUMA <= PALEST_INK - 0.1 else 0 * WHITE
        lights = [one for one in (self._own_ground, paper) if one is not None and (one < 0.98).any()]
        self.light = next((one for one in lights if one @ LUMA >= tones.DEEPEST_LIGHT), WHITE)
        self._readings: dict[tuple[int, float, int], tuple[np.ndarray, np.ndarray]] = {}

    def plate_colour(self, ink: np.ndarray, light: np.ndarray) -> np.ndarray:
        if self._own_ground is not None:
            is_white = (self._own_ground >= 0.98).all()  # which stands for the paper
            return light if is_white else self._own_ground
        pixels = np.asarray(self._small) / np.float32(255)
        is_lost = np.abs(pixels[pixels[..., 3] > 0.5][:, :3] - light).max(1) < 0.2
        return ink if is_lost.mean() > 0.7 else light

    def _read(self, version: int, size: float, drop: int) -> tuple[np.ndarray, np.ndarray]:
        """Find the hidden modules, and how much lighter than each of several thresholds each one looks."""
        if (key := (version, size, drop)) not in self._readings:
            modules = 17 + 4 * version
            fit = Fit(size, drop, self.hidden(modules, size, drop))
            dots = np.pad(scattered(modules), QUIET_ZONE)[..., None]
            page = np.rint(255 * np.where(dots, self.ink, self.light)).astype(np.uint8)
            image = Image.fromarray(page.repeat(MODULE_PX, 0).repeat(MODULE_PX, 1))
            self.stamp(image, fit, self.ink, self.light, self._small)
            luma = tones.split(np.asarray(image))[0]
            symbol = slice(QUIET_ZONE, -QUIET_ZONE)
            leads = Thresholds(luma).leads(luma).mean(0)[:, symbol, symbol]
            self._readings[key] = fit.hidden, leads + FLAT_LIGHT * (np.arange(len(leads)) < 4)[:, None, None]
        return self._readings[key]

    def placements(self, message: str, versions: dict[str, int], seed: int) -> Iterator[Placement]:
        """Give a placement for each size that should scan, the largest first. Each level has a version."""
        rng = np.random.default_rng(seed)
        for size in SIZES.tolist():
            found = (
                self._placed(message, *pair, size, drop, rng) for pair in versions.items() for drop in DROPS
            )
            if placement := next(filter(None, found), None):
                yield placement

    def _placed(
        self, message: str, level: str, version: int, size: float, drop: int, rng: np.random.Generator
    ) -> Placement | None:
        hidden, leads = self._read(version, size, drop)
        is_dark, hidden_data = np.median(leads, 0) < 0, hidden & ~middle_alignment(version)

        def damage(dark: np.ndarray, turns: int) -> float:
            misread = (np.where(dark, -leads, leads) < LEAST_LEAD) & hidden
            return max(worst_block_damage(one, version, level, turns) for one in misread)

        turns = [
            one
            for one in range(4)
            if not (hidden_data & ~layout(version, one).data).any() and damage(is_dark, one) <= BUDGET
        ]
        wanted = np.where(hidden, is_dark, scattered(len(hidden)))
        costs = np.where(hidden, 1 + np.abs(leads).min(0), 0.01 * rng.random(hidden.shape))
        options = sorted(following(message, level, version, wanted, costs, turns), key=lambda one: one[0])
        passed = (code for _, code in options[:4] if damage(code.modules, code.turns) <= BUDGET)
        return next((Placement(code, Fit(size, drop, hidden)) for code in passed), None)


def dots(placement: Placement) -> list[Contour]:
    """Outline the anchors, and the dark modules that the mark leaves free."""
    code, shown = placement.code, ~placement.fit.hidden
    rows, columns = np.nonzero(code.modules & shown & ~code.anchors)
    contours = [
        circle(x + QUIET_ZONE + 0.5, y + QUIET_ZONE + 0.5, DOT_RADIUS)
        for x, y in zip(columns, rows, strict=True)
    ]
    middles = cv2.erode(
        (code.anchors & ~code.layout.finders & shown).view(np.uint8), np.ones((5, 5), np.uint8)
    )
    for y, x in np.argwhere(middles) + QUIET_ZONE:
        contours += [rectangle(x - reach, y - reach, 2 * reach + 1, 2 * reach + 1) for reach in range(3)]
    return contours + finders(code)
