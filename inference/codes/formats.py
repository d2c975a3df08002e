"""Sizes, colour profiles and file formats for codes."""

import io
import math
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageCms

from config import InputError, unknown
from inference.codes.pdf import pdf_page
from qr_codes.encoding import Code, excerpt
from qr_codes.tones import rescaled

SUFFIXES = {"png": ".png", "jpeg": ".jpg", "webp": ".webp", "tiff": ".tif", "pdf": ".pdf"}
ALIASES = {"jpg": "jpeg", "tif": "tiff"}
CMYK_FORMATS = ("jpeg", "tiff", "pdf")
LOSSY_FORMATS = ("jpeg", "webp")
QUALITY = 92

DEFAULT_MODULE_PX = 16
DEFAULT_DPI = 300
MAX_DPI = 9600
MIN_MODULE_PX = 4
MIN_MODULE_MM = 0.4
MAX_SIZE_PX = 8192
MAX_PROFILE_BYTES = 32 * 2**20
MM_PER_INCH = 25.4


@dataclass(frozen=True)
class PrintSize:
    """Any two of these fix the third. They measure the whole picture, with its quiet zone."""

    size_px: int | None = None
    size_mm: float | None = None
    dpi: float | None = None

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
        return self.dpi or DEFAULT_DPI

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


def scaled(picture: np.ndarray, size_px: int) -> np.ndarray:
    """The picture at its final size. Enlarged edges are steepened, so they stay crisp and get no halos."""
    if size_px < 1.5 * len(picture):
        return rescaled(picture, size_px)
    neighbours = np.ones((3, 3), np.uint8)
    large = rescaled(picture, size_px)
    cv2.addWeighted(large, 2.5, rescaled(cv2.GaussianBlur(picture, (0, 0), 0.8), size_px), -1.5, 0, dst=large)
    cv2.max(large, cv2.resize(cv2.erode(picture, neighbours), (size_px, size_px)), dst=large)
    cv2.min(large, cv2.resize(cv2.dilate(picture, neighbours), (size_px, size_px)), dst=large)
    return large


class FileFormat:
    """Turns RGB pictures into files: tagged as sRGB, or converted to a printer's CMYK."""

    def __init__(self, name: str | None = None, icc_profile: Path | None = None) -> None:
        name = (name or ("tiff" if icc_profile else "png")).lower()
        self.name = ALIASES.get(name, name)
        if self.name not in SUFFIXES:
            raise unknown("format for codes", name, SUFFIXES)
        if icc_profile and self.name not in CMYK_FORMATS:
            raise InputError(
                f"{self.name} cannot hold CMYK: with --icc_profile use {', '.join(CMYK_FORMATS)}"
            )
        self.suffix = SUFFIXES[self.name]
        self._press = _Press(icc_profile) if icc_profile else None

    def render(self, picture: np.ndarray, dpi: float) -> tuple[bytes, np.ndarray]:
        """The file, and the RGB pixels that someone who opens or prints it sees."""
        image = Image.fromarray(picture)
        profile = _srgb()
        if self._press:
            image, profile = self._press.to_cmyk.apply(image), self._press.profile
        content = self._encode(image, profile, dpi)
        if self.name in LOSSY_FORMATS:
            image = Image.open(io.BytesIO(content))
        elif not self._press:
            return content, picture
        return content, np.asarray(self._press.to_rgb.apply(image) if self._press else image)

    def _encode(self, image: Image.Image, profile: bytes, dpi: float) -> bytes:
        if self.name == "pdf":
            return pdf_page(image, profile, dpi)
        exif = Image.Exif()
        exif.update({282: dpi, 283: dpi, 296: 2})  # WebP has no other place for pixels an inch
        options: dict[str, dict] = {
            "png": {"compress_type": zlib.Z_RLE},  # as small as the default on artwork, and far quicker
            "jpeg": {"quality": QUALITY, "subsampling": 0},
            "webp": {"quality": QUALITY, "method": 2, "exif": exif},
            "tiff": {"compression": "tiff_lzw"},
        }
        file = io.BytesIO()
        image.save(file, self.name, icc_profile=profile, dpi=(dpi, dpi), **options[self.name])
        return file.getvalue()


class _Press:
    """A printer's profile, with the conversion to it and the soft proof back."""

    def __init__(self, path: Path) -> None:
        try:
            if path.stat().st_size > MAX_PROFILE_BYTES:
                raise InputError(f"{path} is over the limit of {MAX_PROFILE_BYTES // 2**20} MB for a profile")
            self.profile = path.read_bytes()
            press = ImageCms.ImageCmsProfile(io.BytesIO(self.profile))
            space = press.profile.xcolor_space.strip()
            if space != "CMYK":
                raise InputError(f"{path} is a profile for {space}: --icc_profile takes a CMYK one")
            srgb = ImageCms.createProfile("sRGB")
            intent = ImageCms.Intent.RELATIVE_COLORIMETRIC
            shareable = ImageCms.Flags.NOCACHE  # the cache of the last pixel is not safe across threads
            keep_shadows = shareable | ImageCms.Flags.BLACKPOINTCOMPENSATION
            self.to_cmyk = ImageCms.buildTransform(srgb, press, "RGB", "CMYK", intent, keep_shadows)
            self.to_rgb = ImageCms.buildTransform(press, srgb, "CMYK", "RGB", intent, shareable)
        except (OSError, ImageCms.PyCMSError) as error:
            raise InputError(f"cannot read the ICC profile {path}: {error}") from None


@cache
def _srgb() -> bytes:
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    # The header holds the time of creation, which would make equal pictures into different files.
    profile[24:36] = np.array([2000, 1, 1, 0, 0, 0], ">u2").tobytes()
    return bytes(profile)
