"""Cutting a painting into flat inks, so that its shapes survive and its modules read."""

import cv2
import numpy as np

from config import QUIET_ZONE
from plumbing.pictures import LUMA
from qr_codes import tones
from qr_codes.blueprint import Blueprint
from qr_codes.encoding import Code
from qr_codes.inks import Inks
from qr_codes.shapes import tidied

MODULE_PX = 24
# Lengths are in modules. The field is positive where the picture is light, and has a deviation of 1.
FINEST = 0.16
CENTRE_LEAD, WHOLE_LEAD = 0.65, 0.28  # by which a module's own tone outweighs the other, of 1
WEAKNESS_GAIN, PLAIN_GAIN = 0.9, 2.0
LEAN_ROUNDS, LEAN_GAIN = 8, 0.9
CORE_RADIUS, TIMING_WIDTH = 0.22, 0.3
DARK_GROWTH, LIGHT_GROWTH = 0.2, 1.5  # how far a shape grows into the border, for each unit of the field
FINDER_ROOM = 1.0
SHADOW = 0.3  # how far a middle tone lies beside the darks
SPECK = 0.14  # square modules
REGION, SMALL_SHAPE = 0.7, 5.0  # the blur that parts one ink from the next; the area that has only one
PAPER_SHARES = 0.3, 0.6  # of the lights beside light inks: in a painting, and in a picture
PLAIN_FROM = 1.5  # the firmness from which every module has the darkest or the lightest colour at its centre


def posterized(
    artwork: np.ndarray, code: Code, blueprint: Blueprint, inks: Inks, firmness: float, detail: float
) -> np.ndarray:
    """Label pixels with their inks, at MODULE_PX a module. Nothing is finer than `detail` modules.

    The finders are left as ground, to be drawn exactly.
    """
    detail, side = max(detail, FINEST), code.side
    luma, chroma = tones.split(artwork)
    pixels, outside = MODULE_PX * side, _distances(blueprint.quiet, MODULE_PX * side)
    field = _leaned(_field(luma, blueprint, detail), blueprint, firmness, inks)
    plainness = PLAIN_GAIN * max(firmness - 1.25, 0)
    plain = cv2.GaussianBlur(tones.blocky(blueprint.signs * (blueprint.emphasis > 0), len(luma)), (0, 0), 2)
    field = tones.rescaled(field + plainness * plain, pixels)
    cores = _cores(blueprint, pixels, max(CORE_RADIUS * firmness**0.5, 0.6 * detail))
    signs = tones.blocky(blueprint.signs, pixels)
    field = signs * np.maximum(signs * field, np.minimum(cores, 0.3))
    is_dark = field + outside * firmness**2 / DARK_GROWTH < 0
    is_dark = tidied(is_dark.view(np.uint8), detail * MODULE_PX / 2) > 0
    # A picture must stay itself, so its inks follow its depths closely, and not its hues.
    traits = [luma] if code.free_padding else [*chroma, 0.6 * luma]
    labels = np.where(
        is_dark,
        _shared(inks.darks, is_dark, traits, side, 0),
        _shared(inks.lights, ~is_dark, traits, side, PAPER_SHARES[code.free_padding]),
    )
    if code.free_padding:
        labels[_hatching(is_dark, detail) & (cores < 0) & (outside == 0)] = inks.ground
    if firmness >= PLAIN_FROM:
        labels[cores > 0] = np.where(signs > 0, inks.ground, 0)[cores > 0]
    if len(inks.middles):
        is_middle = _shadows(is_dark, detail) & (cores < 0)
        labels = np.where(is_middle, _shared(inks.middles, is_middle, traits, side, 0), labels)
    is_pale = (inks.rgb @ LUMA > 0.7).take(labels)
    has_grown = is_pale & (field + 0.3 > outside * firmness**2 / LIGHT_GROWTH)
    labels[(outside > SHADOW * len(inks.middles[:1])) & ~is_dark & ~has_grown] = inks.ground
    is_finder = np.pad(code.layout.finders, QUIET_ZONE)
    labels[(outside > 0) & (_distances(~is_finder, pixels) < FINDER_ROOM)] = inks.ground
    labels = _without_specks(tidied(labels, detail * MODULE_PX / 2), cores > 0.6)
    labels[~_touching(labels != inks.ground, outside == 0)] = inks.ground
    anchors = np.where(signs > 0, inks.ground, 0)
    np.copyto(labels, anchors, "unsafe", tones.blocky(blueprint.solid & ~blueprint.quiet, pixels) > 0)
    labels[tones.blocky(is_finder, pixels) > 0] = inks.ground
    return labels


def _shadows(is_dark: np.ndarray, detail: float) -> np.ndarray:
    """Find one side of each dark shape. A middle tone can fill no module, and all round it is a halo."""
    shift = round(MODULE_PX * max(SHADOW, detail))
    moved = np.roll(is_dark, (shift, shift), (0, 1))
    return moved & ~is_dark


def _touching(marked: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    count, shapes = cv2.connectedComponents(marked.view(np.uint8), connectivity=4)
    return (np.bincount(shapes[wanted], minlength=count) > 0)[np.asarray(shapes, int)]


def _without_specks(labels: np.ndarray, is_needed: np.ndarray) -> np.ndarray:
    """Give each speck to what surrounds it, unless a module is read from it."""
    is_speck = np.zeros(labels.shape, bool)
    for label in np.flatnonzero(np.bincount(labels.ravel())):
        count, shapes, sizes, _ = cv2.connectedComponentsWithStats(
            (labels == label).view(np.uint8), connectivity=4
        )
        is_idle = np.bincount(shapes[is_needed], minlength=count) == 0
        is_speck |= (is_idle & (sizes[:, cv2.CC_STAT_AREA] < SPECK * MODULE_PX**2))[np.asarray(shapes, int)]
    _, nearest = cv2.distanceTransformWithLabels(
        is_speck.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return labels[~is_speck][np.asarray(nearest, int) - 1]


def _distances(marked: np.ndarray, pixels: int) -> np.ndarray:
    """Measure how far each pixel of the marked modules is from the others, in modules."""
    inside = tones.blocky(marked, pixels).astype(np.uint8)
    return cv2.distanceTransform(inside, cv2.DIST_L2, 3) * np.float32(len(marked) / pixels)


def _field(luma: np.ndarray, blueprint: Blueprint, detail: float) -> np.ndarray:
    """Sharpen the forms that are wider than the detail, since one cut must show them in any light."""
    module_px = len(luma) / len(blueprint.signs)
    fine, broad = (cv2.GaussianBlur(luma, (0, 0), module_px * one) for one in (0.55 * detail, 0.45))
    field = fine + 0.8 * (fine - broad)
    dark, light = tones.dark_and_light(field, blueprint.signs, ~blueprint.solid)
    return (field - (dark + light) / 2) / max(float(field.std()), 0.1)


def _leaned(field: np.ndarray, blueprint: Blueprint, firmness: float, inks: Inks) -> np.ndarray:
    """Swell and shrink the shapes smoothly, until each module has enough of its own tone."""
    signs, asked = blueprint.signs, blueprint.emphasis * ~blueprint.solid
    small, lean = tones.rescaled(field, 8 * len(signs)), np.zeros_like(signs)
    # A tint is less light than the paper, and a shadow takes from the lights, so those need more room.
    weakness = np.where(
        signs > 0,
        1 - inks.shares[inks.lights[0]] + 0.2 * bool(len(inks.middles)),
        inks.shares[inks.darks[-1]],
    )
    leads = (
        np.multiply.outer((CENTRE_LEAD, WHOLE_LEAD * firmness), firmness * asked) + WEAKNESS_GAIN * weakness
    )
    wanted = np.minimum(leads, 0.92).astype(np.float32)
    for _ in range(LEAN_ROUNDS):
        cut = (4 * (small + tones.rescaled(lean, len(small)))).clip(-1, 1)
        lacks = (wanted - signs * np.array(tones.module_tones(cut, len(signs)))).max(0).clip(0)
        lean += LEAN_GAIN * signs * lacks * (asked > 0)
    return field + tones.rescaled(lean, len(field))


def _cores(blueprint: Blueprint, pixels: int, radius: float) -> np.ndarray:
    """Make a cone on each module that is read, which is positive where its tone must be right."""
    asked = (blueprint.emphasis > 0) & ~blueprint.solid
    radii = np.where(blueprint.timing, radius + TIMING_WIDTH / 2, radius) - 9 * ~asked
    [radii], distances = tones.module_pixels([radii.astype(np.float32)], (pixels, pixels))
    return 4 * (radii - distances)


def _hatching(is_dark: np.ndarray, detail: float) -> np.ndarray:
    """Cut lines between the rows of a broad dark area, or zbar would take its middle for light."""
    side = len(is_dark) // MODULE_PX
    darkness = cv2.GaussianBlur(tones.rescaled(is_dark.astype(np.float32), side), (0, 0), 1.5)
    from_edge = 0.5 - np.abs((np.arange(len(is_dark)) + 0.5) / MODULE_PX % 1 - 0.5)
    return (tones.rescaled(darkness, len(is_dark)) > 0.72) & (from_edge < max(0.13, 0.6 * detail))[:, None]


def _shared(
    labels: np.ndarray, inside: np.ndarray, traits: list[np.ndarray], side: int, last_share: float
) -> np.ndarray:
    """Share an area among inks by the painting's own hues and depths. A small shape gets one ink whole."""
    if len(labels) == 1 or not inside.any():
        return np.full(inside.shape, labels[0], np.uint8)
    small = 6 * side
    # Rims count for little: their tones lie between dark and light, and would give every shape a halo.
    weights = cv2.blur(tones.rescaled(inside.astype(np.float32), small), (3, 3)) ** 4 + 1e-4
    reach = 6 * REGION * len(traits) / 4
    planes = np.dstack(
        [cv2.GaussianBlur(tones.rescaled(one, small) * weights, (0, 0), reach) for one in traits]
    )
    planes /= cv2.GaussianBlur(weights, (0, 0), reach)[..., None]
    spread = np.atleast_2d(np.cov(planes.reshape(-1, len(traits)).T, aweights=weights.ravel()))
    axis = np.linalg.eigh(spread)[1][:, -1]
    places = tones.rescaled(planes @ (axis * np.sign(axis[-1] + 1e-6)).astype(np.float32), len(inside))
    count, shapes, statistics, _ = cv2.connectedComponentsWithStats(inside.view(np.uint8), connectivity=4)
    areas = statistics[:, cv2.CC_STAT_AREA]
    means = np.bincount(np.asarray(shapes, int).ravel(), places.ravel(), count) / areas.clip(1)
    places = np.where(
        (areas < SMALL_SHAPE * MODULE_PX**2)[np.asarray(shapes, int)], means[np.asarray(shapes, int)], places
    )
    symbol = (slice(QUIET_ZONE * MODULE_PX, -QUIET_ZONE * MODULE_PX, 4),) * 2
    ends = np.linspace(0, 1 - (last_share or 1 / len(labels)), len(labels))[1:]
    own = places[symbol][inside[symbol]]
    return labels.astype(np.uint8).take(np.digitize(places, np.quantile(own if len(own) else 0, ends)))
