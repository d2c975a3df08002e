"""How large a code is, in pixels and on paper."""

import math
from dataclasses import dataclass

from dataset_utils.user_input import InputError
from qr_codes.encoding import Code, excerpt

DEFAULT_MODULE_PX = 16
DEFAULT_DPI = 300
MAX_DPI = 9600
MIN_MODULE_PX = 4
MIN_MODULE_MM = 0.4
MAX_SIZE_PX = 8192
BANNER_PX = 4096  # past the limit at DEFAULT_DPI, a print is seen from afar: this is 104 dpi at 1 m
MAX_BLEED_SHARE = 0.25
MM_PER_INCH = 25.4


@dataclass(frozen=True)
class PrintSize:
    """Any two of the first three fix the third. They measure the code's width, with its quiet zone."""

    size_px: int | None = None
    size_mm: float | None = None
    dpi: float | None = None
    bleed_mm: float | None = None  # on each side, beyond those

    def __post_init__(self) -> None:
        for flag, value in vars(self).items():
            if value is not None and not 0 < value < 1e6:
                raise InputError(f"--{flag} must be above 0 and below a million, not {value}")
        if self.size_px and self.size_mm and self.dpi:
            raise InputError("give at most two of --size_px, --size_mm and --dpi: they fix the third")
        if not 1 <= self.resolution <= MAX_DPI:
            raise InputError(f"{self.resolution:g} dpi is outside the range of 1 to {MAX_DPI}")

    @property
    def resolution(self) -> float:
        """Pixels an inch."""
        if self.size_px and self.size_mm:
            return self.size_px * MM_PER_INCH / self.size_mm
        if self.size_mm and not self.dpi and round(self.size_mm * DEFAULT_DPI / MM_PER_INCH) > MAX_SIZE_PX:
            return BANNER_PX * MM_PER_INCH / self.size_mm
        return self.dpi or DEFAULT_DPI

    @property
    def most_modules(self) -> int:
        """Across the largest code that can be made and scanned at this size."""
        pixels = self.size_px or (
            self.size_mm * self.resolution / MM_PER_INCH if self.size_mm else MAX_SIZE_PX
        )
        millimetres = self.size_mm or (pixels * MM_PER_INCH / self.dpi if self.dpi else math.inf)
        return int(min(pixels / MIN_MODULE_PX, millimetres // 1 / MIN_MODULE_MM))

    def bleed_px(self, code: Code) -> int:
        bleed = math.ceil((self.bleed_mm or 0) * self.exact_resolution(code) / MM_PER_INCH)
        if bleed > MAX_BLEED_SHARE * self.pixels(code):
            raise InputError(f"--bleed_mm {self.bleed_mm:g} is more than a quarter of the code's width")
        return bleed

    def exact_resolution(self, code: Code) -> float:
        """The resolution at which a whole number of pixels prints at just `size_mm`."""
        return self.pixels(code) * MM_PER_INCH / self.size_mm if self.size_mm else self.resolution

    def pixels(self, code: Code) -> int:
        """The picture's side, or a refusal if this code cannot be made or scanned at that size."""
        pixels = self.size_px or code.side * DEFAULT_MODULE_PX
        if self.size_mm and not self.size_px:
            pixels = round(self.size_mm * self.resolution / MM_PER_INCH)
        if pixels > MAX_SIZE_PX:
            hint = ": lower --dpi" if self.size_mm and not self.size_px else ""
            raise InputError(f"{pixels} px is over the limit of {MAX_SIZE_PX} px a side{hint}")
        subject = f"too small to scan: {excerpt(code.message)} is {code.side} modules across, and needs"
        millimetres = self.size_mm or pixels * MM_PER_INCH / self.resolution
        least_mm = math.ceil(code.side * MIN_MODULE_MM)
        if (self.size_mm or self.dpi) and millimetres < least_mm:
            raise InputError(f"{millimetres:.3g} mm is {subject} {least_mm} mm")
        if pixels < code.side * MIN_MODULE_PX:
            raise InputError(f"{pixels} px is {subject} {code.side * MIN_MODULE_PX} px")
        return pixels
