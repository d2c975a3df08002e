"""From the painter's artwork to a code: solid anchors, a quiet zone, and no weak modules."""

from collections.abc import Callable

import cv2
import numpy as np

from qr_codes import tones
from qr_codes.anchors import nearby_colours, outline, with_solids
from qr_codes.blueprint import Blueprint
from qr_codes.colors import Palette
from qr_codes.cores import ROUNDS, near_cores
from qr_codes.thresholds import MODULE_PX
from qr_codes.toning import toning

TINT_GAIN = 1.4  # the share of the nearby colour that a pixel takes, for each unit of luma it is moved

# The least luma by which a repaired module is on its own side of...
CENTRE_MARGIN = 0.11  # ...the picture's middle tone, at its centre
LOCAL_MARGIN = 0.08  # ...the mean of 5x5 modules, at its centre (ZXing)
WIDE_MARGIN = 0.06  # ...the mean of an eighth of the frame, at its centre (zbar)
PAPER_LUMA = 1.1  # over white, as blur also carries it into the outer modules
WHOLE_MARGIN = 0.05  # ...the middle tone, over the whole module (OpenCV, blur)
REPAIR_ROUNDS = 3
CORE_SHARE, SUBJECT_FIRMNESS, TEXTURE_WEIGHT = 0.6, 1.15, 0.4  # for a painted subject
PLAIN_FROM = 1.5  # the firmness past which wider margins would only smear, so the plain code is mixed in
# Decoders sample one pixel a module, so in a sharp picture a fine line across the centre flips it.
CORE_RADIUS = 0.24  # modules: pixels of the wrong tone are moved within about this distance of the centre
CORE_MARGIN = 0.10  # from the local threshold
TIMING_WIDTH = 0.3  # modules: the same, on each side of a timing pattern's middle line

# From luma, the blueprint, the firmness and the pixels that may change, to luma that scans.
Repair = Callable[[np.ndarray, Blueprint, float, np.ndarray], np.ndarray]


def finish(
    artwork: np.ndarray,
    blueprint: Blueprint,
    firmness: float = 1.0,
    palette: Palette | None = None,
    repair: Repair | None = None,
) -> np.ndarray:
    """RGB bytes that scan. `firmness` scales the margins: 0 repairs nothing; over 1 calms texture too."""
    own_luma, chroma = tones.split(artwork)
    nearby = nearby_colours(own_luma, chroma, len(blueprint.signs))
    luma = with_solids(own_luma, chroma, nearby, blueprint, palette, texture=1 / max(firmness, 1))
    if not firmness:
        return tones.join(luma, chroma)
    toned = (repair or _repaired)(luma, blueprint, firmness, 1 - outline(blueprint.solid, len(luma)))
    asked = blueprint.signs * (blueprint.emphasis > 0) * ~blueprint.solid
    toned = near_cores(toned, asked, firmness, ROUNDS if repair else 1).over(toned)
    # Lifted shadows would be grey, so moved pixels take on the colour of the nearby darks or lights.
    moved = toned - luma
    for direction, colours in zip((-1, 1), nearby, strict=True):
        share = (TINT_GAIN * direction * moved).clip(0, 0.85)
        for plane, colour in zip(chroma, colours, strict=True):
            cv2.accumulateProduct(share, colour - plane, plane)
    return tones.join(toned, chroma)


def toned_to_scan(luma: np.ndarray, blueprint: Blueprint, firmness: float, free: np.ndarray) -> np.ndarray:
    """A repair for modules that follow a subject, and so form patches too large for the quick one."""
    luma = luma + free * _core_change(luma, blueprint, CORE_SHARE * firmness)
    pixels = MODULE_PX * len(blueprint.signs)
    small = tones.rescaled(luma, pixels)
    on_paper = np.maximum(small, tones.blocky(blueprint.quiet, pixels))
    raster = SUBJECT_FIRMNESS * firmness * blueprint.signs * blueprint.emphasis * ~blueprint.solid
    change = toning(on_paper, raster, tones.rescaled(free, pixels), np.full_like(small, TEXTURE_WEIGHT), 60)
    return tones.pushed(luma, free * tones.rescaled(tones.as_push(change, small), len(luma)))


def weakness(artwork: np.ndarray, blueprint: Blueprint, firmness: float = 1.0) -> np.ndarray:
    """[side, side]: the luma that each module lacks to reach its margins. Zero where it is safe."""
    return _shortfalls(cv2.cvtColor(artwork, cv2.COLOR_RGB2GRAY) / np.float32(255), blueprint, firmness)


def _repaired(luma: np.ndarray, blueprint: Blueprint, firmness: float, free: np.ndarray) -> np.ndarray:
    if (plainness := (firmness - PLAIN_FROM) / 2.2) > 0:
        luma = luma + plainness * free * (outline(blueprint.signs > 0, len(luma)) - luma)
        firmness = PLAIN_FROM
    luma = luma + free * _core_change(luma, blueprint, firmness)
    for _ in range(REPAIR_ROUNDS):
        push = blueprint.signs * _shortfalls(luma, blueprint, firmness)
        if np.abs(push).max() < 0.01:
            break
        luma = tones.pushed(luma, free * tones.rescaled(2.2 * push, len(luma)), 0.9)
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
    line = np.exp(-0.7 * np.abs(offsets / (TIMING_WIDTH * firmness)) ** 3)
    along_rows = blueprint.timing & (blueprint.timing.sum(1, keepdims=True) > 1)
    reach = np.exp(-0.7 * distances**3)[:, 0]
    kinds = (blueprint.emphasis > 0) * (1 + blueprint.timing + along_rows.astype(int))
    reaches = np.stack([0 * reach, reach, np.maximum(reach, line), np.maximum(reach, line[:, None])])
    return (signs * lacks * reaches[kinds].transpose(0, 2, 1, 3)).reshape(luma.shape)


def _thresholds(centres: np.ndarray, wholes: np.ndarray, blueprint: Blueprint) -> tuple[float, np.ndarray]:
    """Where decoders part dark from light: over the whole picture, and around each module."""
    free, signs = ~blueprint.solid, blueprint.signs
    middle = (centres[free & (signs > 0)].mean() + centres[free & (signs < 0)].mean()) / 2
    middle = float(np.clip(middle, 0.42, 0.58))  # a camera exposes for the anchors and the page too
    # In a field of one tone no module can stand out from its neighbours, and none needs to.
    return middle, cv2.blur(wholes, (5, 5)).clip(middle - 0.15, middle + 0.15)


def _wide_mean(wholes: np.ndarray, blueprint: Blueprint) -> np.ndarray:
    """zbar's threshold. The border will end in paper, so light modules beside it must be lighter still."""
    on_paper = np.where(blueprint.quiet, np.float32(PAPER_LUMA), wholes)
    return cv2.GaussianBlur(on_paper, (0, 0), max(len(wholes) / 14, 2.5), borderType=cv2.BORDER_REPLICATE)


def _shortfalls(luma: np.ndarray, blueprint: Blueprint, firmness: float) -> np.ndarray:
    signs = blueprint.signs
    centres, wholes = tones.module_tones(luma, len(signs))
    middle, local = _thresholds(centres, wholes, blueprint)
    scale = firmness * blueprint.emphasis
    lacks = [
        CENTRE_MARGIN * scale - signs * (centres - middle),
        LOCAL_MARGIN * scale - signs * (centres - local),
        WIDE_MARGIN * scale - signs * (centres - _wide_mean(wholes, blueprint)),
        WHOLE_MARGIN * scale**2 - signs * (wholes - middle),
    ]
    return (np.max(lacks, 0).clip(0, 0.5) * (~blueprint.solid & (blueprint.emphasis > 0))).astype(np.float32)
