"""The check that every code passes before it is written."""

from dataclasses import dataclass, field

import numpy as np

from qr_codes import captures, decoders
from qr_codes.encoding import Code
from qr_codes.tones import rescaled

FILE = "file"  # the view that is the final pixels themselves
CAPTURE_DECODERS = ("zxing", "zbar")  # the quick ones
# Decoders' threshold windows have fixed sizes, and in larger modules than these they see only texture.
# No camera delivers such modules, so they get a poster's pixels reduced, and the result says so.
LARGEST_MODULE_PX = {"zxing": 100, "zbar": 100, "opencv": 20, "wechat": 100}

READ = "read"
READ_REDUCED = f"read at {captures.PRINT_MODULE_PX} px a module"
FAILED = "failed"
EXCUSED = "fails the plain code too"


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
        if set(self.results[FILE].values()) == {EXCUSED}:
            return "no decoder reads even the plain code"
        return None


def check(picture: np.ndarray, code: Code, thorough: bool = False) -> Scans:
    """Read the final pixels with every decoder, and simulated captures with some (`thorough`: all)."""
    grey = decoders.to_grey(picture)
    installed = decoders.installed()
    printed = rescaled(grey, code.side * captures.PRINT_MODULE_PX)
    scans = Scans()
    # Captures fail most often and cost least, so they go first.
    for capture in (*(captures.FULL if thorough else captures.HARD), None):
        seen = capture.take(printed, code.side) if capture else grey
        results = scans.results[capture.name if capture else FILE] = {}
        for name, decode in installed.items():
            if capture and not thorough and name not in CAPTURE_DECODERS:
                continue
            reduced = not capture and len(grey) > LARGEST_MODULE_PX[name] * code.side
            shown = printed if reduced else seen
            if decode(shown) == code.message:
                results[name] = READ_REDUCED if reduced else READ
            elif decode(_plain_view(code, capture, len(shown))) != code.message:
                results[name] = EXCUSED
            else:
                results[name] = FAILED
                return scans
    return scans


def _plain_view(code: Code, capture: captures.Capture | None, size_px: int) -> np.ndarray:
    plain = decoders.to_grey(code.plain(captures.PRINT_MODULE_PX))
    return capture.take(plain, code.side) if capture else rescaled(plain, size_px)
