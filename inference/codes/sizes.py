"""How large a code is, in pixels and on paper."""

import math
from dataclasses import dataclass

from plumbing.errors import OPTION, InputError
from qr_codes.encoding import Code, excerpt

# At 16 px, modules' edges fall on those of ZXing's blocks, which then see no edge in a finder.
DEFAULT_MODULE_PX, UNLUCKY_MODULE_PX, INSET_PX = 15, 16, 3
DEFAULT_DPI = 300
MAX_DPI = 9600
MIN_MODULE_PX = 4
MIN_MODULE_MM = 0.4
MAX_SIZE_PX = 8192
BANNER_PX = 4096  # past the limit at DEFAULT_DPI, a print is seen from afar: this is 104 dpi at 1 m
MAX_BLEED_SHARE = 0.25
MM_PER_INCH = 25.4
PRESS_DETAIL_MM, COARSEST_DETAIL = 0.2, 0.6  # the second is in modules
BOX_MARGIN = 2  # modules


@dataclass(frozen=True)
class PrintSize:
    """Any two of the first three fix the third. They measure the code's width, with its quiet zone."""

    size_px: int | None = None
    size_mm: float | None = None
    dpi: float | None = None
    bleed_mm: float | None = None  # on each side, beyond those
    detail_mm: float | None = None  # the finest that flat inks may have
    module_px: int = DEFAULT_MODULE_PX  # where no size is given
    box_px: int | None = None  # of a code in a poster, which has only BOX_MARGIN of its quiet zone

    def __post_init__(self) -> None:
        if self.size_px and self.size_mm and self.dpi:
            raise InputError(
                f"give at most two of {OPTION.size_px}, {OPTION.size_mm} and {OPTION.dpi}: they fix the third"
            )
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
        pixels = (
            self.size_px
            or self.box_px
            or (self.size_mm * self.resolution / MM_PER_INCH if self.size_mm else MAX_SIZE_PX)
        )
        millimetres = self.size_mm or (pixels * MM_PER_INCH / self.dpi if self.dpi else math.inf)
        return int(min(pixels / MIN_MODULE_PX, millimetres // 1 / MIN_MODULE_MM))

    def drawn_px(self, code: Code) -> int:
        """The side at which to draw. It is a little under `pixels` where that would be an unlucky size."""
        pixels = self.pixels(code)
        return pixels - 2 * INSET_PX * (abs(pixels / code.side - UNLUCKY_MODULE_PX) < 0.3 and not self.box_px)

    def detail(self, code: Code) -> float:
        """Give the finest detail of flat inks, in modules."""
        module_mm = self.pixels(code) / self.exact_resolution(code) * MM_PER_INCH / code.side
        if (detail := (self.detail_mm or PRESS_DETAIL_MM) / module_mm) > COARSEST_DETAIL and self.detail_mm:
            width = math.ceil(code.side * self.detail_mm / COARSEST_DETAIL)
            raise InputError(f"for {OPTION.detail_mm} {self.detail_mm:g}, the code must be {width} mm wide")
        return min(detail, COARSEST_DETAIL)

    def bleed_px(self, code: Code) -> int:
        bleed = math.ceil((self.bleed_mm or 0) * self.exact_resolution(code) / MM_PER_INCH)
        if bleed > MAX_BLEED_SHARE * self.pixels(code):
            raise InputError(
                f"{OPTION.bleed_mm} {self.bleed_mm:g} is more than a quarter of the code's width"
            )
        return bleed

    def exact_resolution(self, code: Code) -> float:
        """The resolution at which a whole number of pixels prints at just `size_mm`."""
        return self.pixels(code) * MM_PER_INCH / self.size_mm if self.size_mm else self.resolution

    def pixels(self, code: Code) -> int:
        """The picture's side, or a refusal if this code cannot be made or scanned at that size."""
        pixels = self.size_px or code.side * self.module_px
        if self.size_mm and not self.size_px:
            pixels = round(self.size_mm * self.resolution / MM_PER_INCH)
        if self.box_px:
            pixels = round(self.box_px * code.side / (len(code.modules) + 2 * BOX_MARGIN))
            if pixels < code.side * MIN_MODULE_PX:
                least = (len(code.modules) + 2 * BOX_MARGIN) * MIN_MODULE_PX
                raise InputError(
                    f"a box of {self.box_px} px is too small: {excerpt(code.message)} needs {least} px"
                )
        if pixels > MAX_SIZE_PX:
            hint = f": lower {OPTION.dpi}" if self.size_mm and not self.size_px else ""
            raise InputError(f"{pixels} px is over the limit of {MAX_SIZE_PX} px a side{hint}")
        subject = f"too small to scan: {excerpt(code.message)} is {code.side} modules across, and needs"
        millimetres = self.size_mm or pixels * MM_PER_INCH / self.resolution
        least_mm = math.ceil(code.side * MIN_MODULE_MM)
        if (self.size_mm or self.dpi) and millimetres < least_mm:
            raise InputError(f"{millimetres:.3g} mm is {subject} {least_mm} mm")
        if pixels < code.side * MIN_MODULE_PX:
            raise InputError(f"{pixels} px is {subject} {code.side * MIN_MODULE_PX} px")
        return pixels
