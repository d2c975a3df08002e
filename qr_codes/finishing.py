"""From the painter's artwork to a code: solid anchors, a quiet zone, and no weak modules."""

import cv2
import numpy as np

from qr_codes import tones
from qr_codes.blueprint import Blueprint

# The luma that texture may span in solid areas. ZXing takes a local range over 24/255 for an edge, and
# one speck inside a finder hides it; chroma is free, because decoders do not see it.
DARK_BAND = 0.09
LIGHT_BAND = 0.15
QUIET_BAND = 0.36
PALE_CHROMA = 0.72  # the share of its colour that a light solid area keeps: in full it would glare
EDGE_SOFTNESS = 0.06  # modules: the blur of solid areas' outlines
TINT_REACH = 2.5  # modules: how far moved pixels look for the picture's dark or light colour
TINT_GAIN = 0.9  # the share of that colour that a pixel takes, for each unit of luma it is moved

# The least luma by which a repaired module is on its own side of...
CENTRE_MARGIN = 0.11  # ...the picture's middle tone, at its centre
LOCAL_MARGIN = 0.08  # ...the mean of 5x5 modules, at its centre (ZXing, zbar)
WHOLE_MARGIN = 0.05  # ...the middle tone, over the whole module (OpenCV, blur)
REPAIR_ROUNDS = 3
# Decoders sample one pixel a module, so in a sharp picture a fine line across the centre flips it.
CORE_RADIUS = 0.24  # modules: pixels of the wrong tone are moved within about this distance of the centre
CORE_MARGIN = 0.10  # from the local threshold


def finish(artwork: np.ndarray, blueprint: Blueprint, firmness: float = 1.0) -> np.ndarray:
    """RGB bytes that scan. `firmness` scales the margins: 0 repairs nothing; over 1 calms texture too."""
    luma, chroma = tones.split(artwork)
    dark, light = tones.dark_and_light(luma, blueprint.signs, ~blueprint.solid)
    dark, light = min(dark, tones.PALEST_DARK), max(light, tones.DEEPEST_LIGHT)

    solid = _outline(blueprint.solid, len(luma))
    solid_luma = _solid_luma(luma, blueprint, dark, light, texture=1 / max(firmness, 1))
    toned = luma + solid * (solid_luma - luma)
    if firmness:
        toned = _repaired(toned, blueprint, firmness, free=1 - solid)
    _tint(chroma, luma, toned - luma, blueprint)
    chroma *= 1 - (1 - PALE_CHROMA) * solid * (toned > 0.5)
    return tones.join(toned, chroma)


def weakness(artwork: np.ndarray, blueprint: Blueprint, firmness: float = 1.0) -> np.ndarray:
    """[side, side]: the luma that each module lacks to reach its margins. Zero where it is safe."""
    return _shortfalls(cv2.cvtColor(artwork, cv2.COLOR_RGB2GRAY) / np.float32(255), blueprint, firmness)


def _repaired(luma: np.ndarray, blueprint: Blueprint, firmness: float, free: np.ndarray) -> np.ndarray:
    luma = luma + free * _core_change(luma, blueprint, firmness)
    for _ in range(REPAIR_ROUNDS):
        push = blueprint.signs * _shortfalls(luma, blueprint, firmness)
        if np.abs(push).max() < 0.01:
            break
        luma = _pushed(luma, free * tones.rescaled(push, len(luma)))
    return luma


def _core_change(luma: np.ndarray, blueprint: Blueprint, firmness: float) -> np.ndarray:
    """What brings the pixels around each module's centre to its side of the threshold. Most need nothing."""
    side = len(blueprint.signs)
    module_px = len(luma) // side
    middle, local = _thresholds(*tones.module_tones(luma, side), blueprint)
    signs = blueprint.signs[:, None, :, None]
    bounds = blueprint.signs * (middle + local) / 2 + CORE_MARGIN * firmness * blueprint.emphasis
    lacks = (bounds[:, None, :, None] - signs * luma.reshape(side, module_px, side, module_px)).clip(0)
    offsets = (np.arange(module_px, dtype=np.float32) + 0.5) / module_px - 0.5
    distances = np.hypot(offsets[:, None, None], offsets) / (CORE_RADIUS * firmness**0.5)
    # OpenCV finds the version by counting transitions along the timing patterns: one speck there is fatal.
    reach = np.maximum(np.exp(-0.7 * distances**3), blueprint.timing[:, None, :, None])
    return (signs * lacks * reach).reshape(luma.shape)


def _thresholds(centres: np.ndarray, wholes: np.ndarray, blueprint: Blueprint) -> tuple[float, np.ndarray]:
    """Where decoders part dark from light: over the whole picture, and around each module."""
    free, signs = ~blueprint.solid, blueprint.signs
    middle = (centres[free & (signs > 0)].mean() + centres[free & (signs < 0)].mean()) / 2
    middle = float(np.clip(middle, 0.42, 0.58))  # a camera exposes for the anchors and the page too
    # In a field of one tone no module can stand out from its neighbours, and none needs to.
    return middle, cv2.blur(wholes, (5, 5)).clip(middle - 0.15, middle + 0.15)


def _shortfalls(luma: np.ndarray, blueprint: Blueprint, firmness: float) -> np.ndarray:
    signs = blueprint.signs
    centres, wholes = tones.module_tones(luma, len(signs))
    middle, local = _thresholds(centres, wholes, blueprint)
    scale = firmness * blueprint.emphasis
    lacks = [
        CENTRE_MARGIN * scale - signs * (centres - middle),
        LOCAL_MARGIN * scale - signs * (centres - local),
        WHOLE_MARGIN * scale**2 - signs * (wholes - middle),
    ]
    return (np.max(lacks, 0).clip(0, 0.5) * ~blueprint.solid).astype(np.float32)


def _pushed(luma: np.ndarray, push: np.ndarray) -> np.ndarray:
    """Dodge and burn: pixels of the wrong tone move most, so the change follows the picture's shapes."""
    room = np.where(push > 0, 1 - luma, luma)
    return luma + (2.2 * push).clip(-0.9, 0.9) * room


def _solid_luma(
    luma: np.ndarray, blueprint: Blueprint, dark: float, light: float, texture: float
) -> np.ndarray:
    """The whole picture, squeezed into a band around the tone of each module."""
    is_light = blueprint.signs > 0
    # The band widens away from the code, so that the quiet zone merges with the separators.
    distance = cv2.distanceTransform(blueprint.quiet.astype(np.uint8), cv2.DIST_L2, 3)
    light_bands = LIGHT_BAND + (QUIET_BAND - LIGHT_BAND) * ((distance - 0.5) / 2).clip(0, 1)
    light_band = tones.rescaled(light_bands * texture, len(luma))
    light_luma = min(light + 0.7 * LIGHT_BAND, 0.99) - light_band * (1 - luma)
    dark_luma = max(dark - DARK_BAND, 0.04) + DARK_BAND * texture * luma
    return dark_luma + _outline(is_light, len(luma)) * (light_luma - dark_luma)


def _tint(chroma: np.ndarray, luma: np.ndarray, change: np.ndarray, blueprint: Blueprint) -> None:
    """Lend moved pixels the colour of the picture's nearby lights or darks: lifted shadows would be grey."""
    side = len(blueprint.signs)
    colours = np.dstack([tones.rescaled(plane, side) for plane in chroma])
    tone = tones.rescaled(luma, side)[..., None]
    for direction, weights in ((1, tone**3 + 1e-6), (-1, (1 - tone) ** 3 + 1e-6)):
        nearby = cv2.GaussianBlur(colours * weights, (0, 0), TINT_REACH)
        nearby /= cv2.GaussianBlur(weights, (0, 0), TINT_REACH)[..., None]
        share = (TINT_GAIN * direction * change).clip(0, 0.85)
        for plane, colour in zip(chroma, cv2.split(nearby), strict=True):
            plane += share * (cv2.resize(colour, luma.shape) - plane)


def _outline(modules: np.ndarray, pixels: int) -> np.ndarray:
    """Marked modules as a mask of pixels with soft edges."""
    mask = cv2.resize(modules.astype(np.float32), (pixels, pixels), interpolation=cv2.INTER_NEAREST_EXACT)
    return cv2.GaussianBlur(mask, (5, 5), EDGE_SOFTNESS * pixels / len(modules))
