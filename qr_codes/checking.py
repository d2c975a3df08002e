"""The check that every code passes before it is written."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from qr_codes import captures, decoders
from qr_codes.encoding import Code, encode
from qr_codes.tones import rescaled

FILE = "file"  # the view that is the final pixels themselves
WHOLE, CAMERA_PX, FURTHEST_MODULE_PX = "in the whole artwork", 1920, 5
STAND_IN, BY_BLOCKS = "zxing by local mean", "zxing by blocks"
# Which decoders read which captures, unless the check is thorough.
QUICK = dict.fromkeys(captures.HARD, ("zxing", "zbar", STAND_IN)) | {captures.NEAR: (BY_BLOCKS,)}
# Decoders' threshold windows have fixed sizes, and in larger modules than these they see only texture.
# No camera delivers such modules, so they get a poster's pixels reduced, and the result says so.
LARGEST_MODULE_PX = {"zxing": 100, "zbar": 100, "opencv": 20, "wechat": 100, BY_BLOCKS: 18}
WITH_PATCHES = {"zbar": 32, STAND_IN: 32}  # beyond this its window is smaller than a picture's patches

READ = "read"
READ_REDUCED = f"read at {captures.PRINT_MODULE_PX} px a module"
FAILED = "failed"
EXCUSED = "fails the plain code too"
NOT_BINDING = "failed, as it often does on codes that show a picture"


@dataclass(frozen=True)
class Scans:
    """The result of each decoder on each view, up to the first failure."""

    results: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def failure(self) -> str | None:
        """Why the code is not good enough, if it is not."""
        for view, by_decoder in self.results.items():
            for decoder, result in by_decoder.items():
                if result == FAILED:
                    return f"{decoder} cannot read " + ("the file" if view == FILE else f"it {view}")
        if set(self.results[FILE].values()) <= {EXCUSED, NOT_BINDING}:
            return "no decoder reads even the plain code"
        return None


def check(picture: np.ndarray, code: Code, thorough: bool = False) -> Scans:
    """Read the final pixels with every decoder, and simulated captures with some (`thorough`: all)."""
    grey = decoders.to_grey(picture)
    installed = decoders.installed() | {BY_BLOCKS: decoders.zxing_by_blocks}
    if code.free_padding and "zbar" not in installed:  # it is the one that large patches of one tone trouble
        installed = installed | {STAND_IN: decoders.zxing_by_local_mean}
    printed = rescaled(grey, code.side * captures.PRINT_MODULE_PX)
    scans, largest = Scans(), LARGEST_MODULE_PX | (WITH_PATCHES if code.free_padding else {})
    # Captures fail most often and cost least, so they go first.
    for capture in (*(captures.FULL if thorough else QUICK), None):
        seen = capture.take(printed, code.side) if capture else grey
        results = scans.results[capture.name if capture else FILE] = {}
        for name, decode in installed.items():
            if capture and not thorough and name not in QUICK[capture]:
                continue
            reduced = not capture and len(grey) > largest[name] * code.side
            shown = printed if reduced else seen
            if decode(shown) == code.message:
                results[name] = READ_REDUCED if reduced else READ
            elif code.free_padding and name == "opencv":
                results[name] = NOT_BINDING
            elif decode(_plain_view(code, capture, len(shown))) != code.message:
                results[name] = EXCUSED
            else:
                results[name] = FAILED
                return scans
    return scans


def _plain_view(code: Code, capture: captures.Capture | None, size_px: int) -> np.ndarray:
    # With its usual padding: free bits are the picture's doing, and excuse nothing.
    usual = (
        encode(code.message, code.error_correction, code.mask, code.version, True)
        if code.free_padding
        else code
    )
    plain = decoders.to_grey(usual.plain(captures.PRINT_MODULE_PX))
    return capture.take(plain, code.side) if capture else rescaled(plain, size_px)


def with_whole(scans: Scans, artwork: np.ndarray, module_px: float, code: Code) -> Scans:
    """Also read a whole artwork, as a camera sees it from the furthest that its code allows."""
    scale = min(max(CAMERA_PX / max(artwork.shape), FURTHEST_MODULE_PX / module_px), 1)
    seen = cv2.resize(decoders.to_grey(artwork), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return Scans(
        scans.results | {WHOLE: {"zxing": READ if code.message in decoders.every_code(seen) else FAILED}}
    )
