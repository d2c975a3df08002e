"""Colour profiles and file formats for codes."""

import io
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageCms

from dataset_utils.user_input import InputError, unknown
from inference.codes.pdf import Artwork, one_page
from inference.codes.png import png

SUFFIXES = {"png": ".png", "jpeg": ".jpg", "webp": ".webp", "tiff": ".tif", "pdf": ".pdf"}
ALIASES = {"jpg": "jpeg", "tif": "tiff"}
CMYK_FORMATS = ("jpeg", "tiff", "pdf")
LOSSY_FORMATS = ("jpeg", "webp")
QUALITY = 92
MAX_PROFILE_BYTES = 32 * 2**20


class FileFormat:
    """Turns pictures into files: tagged as sRGB, or converted to a printer's CMYK."""

    def __init__(
        self, name: str | None = None, icc_profile: Path | None = None, transparent: bool = False
    ) -> None:
        name = (name or ("tiff" if icc_profile else "png")).lower()
        self.name = ALIASES.get(name, name)
        if self.name not in SUFFIXES:
            raise unknown("format for codes", name, SUFFIXES)
        if icc_profile and self.name not in CMYK_FORMATS:
            raise InputError(
                f"{self.name} cannot hold CMYK: with --icc_profile use {', '.join(CMYK_FORMATS)}"
            )
        if transparent and (icc_profile or self.name == "jpeg"):
            raise InputError(f"--paper transparent does not go with {'CMYK' if icc_profile else 'JPEG'}")
        self.suffix = SUFFIXES[self.name]
        self._icc_profile, self._press = icc_profile, _Press(icc_profile) if icc_profile else None

    def __reduce__(self) -> tuple[Any, ...]:
        return FileFormat, (self.name, self._icc_profile)  # colour transforms do not pickle

    @property
    def profile(self) -> bytes:
        return self._press.profile if self._press else _srgb()

    def separated(self, image: Image.Image) -> Image.Image:
        """The picture in the file's own colours."""
        return self._press.to_cmyk.apply(image) if self._press else image

    def render(self, artwork: Artwork) -> tuple[bytes, np.ndarray]:
        """The file of a `separated` picture, and the RGB pixels that someone who opens or prints it sees."""
        content, image = self._encode(artwork), artwork.image
        if self.name in LOSSY_FORMATS:
            image = Image.open(io.BytesIO(content))
        if image.mode == "RGBA":
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
        return content, np.asarray(self._press.to_rgb.apply(image) if self._press else image)

    def _encode(self, artwork: Artwork) -> bytes:
        if self.name == "pdf":
            return one_page(artwork, self.profile)
        if self.name == "png":
            return png(artwork, self.profile)
        dpi, exif = artwork.dpi, Image.Exif()
        exif.update({282: dpi, 283: dpi, 296: 2})  # pixels an inch, as a fraction
        # JPEG's own header holds whole numbers only. Without it, readers turn to the EXIF.
        whole = {"dpi": (dpi, dpi)} if abs(round(dpi) / dpi - 1) < 0.002 else {}
        options: dict[str, dict] = {
            "jpeg": {"quality": QUALITY, "subsampling": 0, "exif": exif, **whole},
            "webp": {"quality": QUALITY, "method": 2, "exif": exif},
            "tiff": {"compression": "tiff_lzw", "dpi": (dpi, dpi)},
        }
        file = io.BytesIO()
        artwork.image.save(file, self.name, icc_profile=self.profile, **options[self.name])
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
