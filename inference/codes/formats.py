"""Colour profiles and file formats for codes."""

import io
import threading
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageCms

from inference.codes.animations import gif
from inference.codes.pdf import Artwork, PdfWriter
from inference.codes.png import png
from inference.codes.sizes import MM_PER_INCH
from plumbing.errors import OPTION, InputError, unknown
from qr_codes.inks import Ink
from qr_codes.shapes import rendered

SUFFIXES = {
    "png": ".png",
    "jpeg": ".jpg",
    "webp": ".webp",
    "tiff": ".tif",
    "pdf": ".pdf",
    "svg": ".svg",
    "gif": ".gif",
}
ALIASES = {"jpg": "jpeg", "tif": "tiff"}
CMYK_FORMATS = ("jpeg", "tiff", "pdf")
LOSSY_FORMATS, PATH_FORMATS, LOOP_FORMATS = ("jpeg", "webp", "gif"), ("svg", "pdf"), ("webp", "gif")
QUALITY = 92
MAX_PROFILE_BYTES = 32 * 2**20
_PDFIUM = threading.Lock()  # it is not safe across threads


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
                f"{self.name} cannot hold CMYK: with {OPTION.icc_profile} use {', '.join(CMYK_FORMATS)}"
            )
        if transparent and self.name in ("jpeg", "gif"):
            raise InputError(f"{OPTION.paper} transparent does not go with {self.name.upper()}")
        self._icc_profile, self._press = icc_profile, _Press(icc_profile) if icc_profile else None

    def __reduce__(self) -> tuple[Any, ...]:
        return FileFormat, (self.name, self._icc_profile)  # colour transforms do not pickle

    @property
    def profile(self) -> bytes:
        return self._press.profile if self._press else srgb_profile()

    def to_cmyk(self, ink: Ink) -> tuple[int, ...]:
        """Separate one ink. Greys go on the black plate alone, since four plates would blur their edges."""
        assert self._press
        if len(set(ink.rgb)) == 1:
            return 0, 0, 0, round(255 * (1 - ink.rgb[0]))
        return tuple(self._press.to_cmyk.apply(Image.new("RGB", (1, 1), f"#{ink.hex}")).tobytes())

    def separated(self, image: Image.Image, inks: Sequence[Ink] = ()) -> Image.Image:
        """Convert a picture to the file's own colours. Pixels of the `inks` are separated as those are."""
        if not self._press:
            return image
        plates = self._press.to_cmyk.apply(image := _on_white(image))
        for ink in inks:
            colour = tuple(bytes.fromhex(ink.hex))
            plates.paste(
                self.to_cmyk(ink), mask=Image.fromarray(cv2.inRange(np.asarray(image), colour, colour))
            )
        return plates

    def render(self, artwork: Artwork) -> tuple[bytes, np.ndarray]:
        """Make the file of a `separated` picture, and the RGB pixels that someone who opens it sees."""
        content, image = self.encode(artwork), artwork.image
        if artwork.shapes and self.name == "svg":
            image = rendered(content.decode(), width=image.width).resize(image.size)
        elif artwork.shapes:
            image = _first_page(content, image.size)
        elif self.name in LOSSY_FORMATS:
            image = Image.open(io.BytesIO(content))
        is_separated = self._press and image.mode == "CMYK"
        return content, np.asarray(
            self._press.to_rgb.apply(image) if self._press and is_separated else _on_white(image)
        )

    def encode(self, artwork: Artwork, profile: bytes | None = None) -> bytes:
        """`profile` is that of a picture which has its own, and is empty for one that must stay without."""
        file, profile = io.BytesIO(), self.profile if profile is None else profile
        if self.name == "svg":
            return _svg(artwork)
        if self.name == "gif":
            return gif([artwork.image], [0])
        if self.name == "png":
            return png(artwork, profile)
        if self.name == "pdf":
            writer = PdfWriter(file, profile or self.profile, self.to_cmyk)
            writer.place(artwork, 0, 0)
            writer.end_page(*artwork.points)
            writer.close()
            return file.getvalue()
        dpi, exif = artwork.dpi, Image.Exif()
        exif.update({282: dpi, 283: dpi, 296: 2})  # pixels an inch, as a fraction
        # JPEG's own header holds whole numbers only. Without it, readers turn to the EXIF.
        whole = {"dpi": (dpi, dpi)} if abs(round(dpi) / dpi - 1) < 0.002 else {}
        options: dict[str, dict] = {
            "jpeg": {"quality": QUALITY, "subsampling": 0, "exif": exif, **whole},
            "webp": {"quality": QUALITY, "method": 2, "exif": exif},
            "tiff": {"compression": "tiff_lzw", "dpi": (dpi, dpi)},
        }
        artwork.image.save(file, self.name, icc_profile=profile, **options[self.name])
        return file.getvalue()


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return image if image.mode == "RGB" else image.convert("RGB")


def _svg(artwork: Artwork) -> bytes:
    assert artwork.shapes
    millimetres = artwork.image.width * MM_PER_INCH / artwork.dpi
    width, unit = (artwork.screen_px, "") if artwork.screen_px else (millimetres, "mm")
    sides = width, width * artwork.shapes.height / artwork.shapes.width
    return artwork.shapes.svg(*(f"{round(one, 3):g}{unit}" for one in sides)).encode()


def _first_page(content: bytes, size: tuple[int, int]) -> Image.Image:
    import pypdfium2  # late: most codes are not PDFs

    with (
        _PDFIUM,
        closing(pypdfium2.PdfDocument(content)) as document,
        closing(page := document[0]),
        closing(page.render((size[0] - 0.01) / page.get_width())) as bitmap,
    ):
        return bitmap.to_pil().convert("RGB").resize(size)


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
                raise InputError(f"{path} is a profile for {space}: {OPTION.icc_profile} takes a CMYK one")
            srgb = ImageCms.createProfile("sRGB")
            intent = ImageCms.Intent.RELATIVE_COLORIMETRIC
            shareable = ImageCms.Flags.NOCACHE  # the cache of the last pixel is not safe across threads
            keep_shadows = shareable | ImageCms.Flags.BLACKPOINTCOMPENSATION
            self.to_cmyk = ImageCms.buildTransform(srgb, press, "RGB", "CMYK", intent, keep_shadows)
            self.to_rgb = ImageCms.buildTransform(press, srgb, "CMYK", "RGB", intent, shareable)
        except (OSError, ImageCms.PyCMSError) as error:
            raise InputError(f"cannot read the ICC profile {path}: {error}") from None


@cache
def srgb_profile() -> bytes:
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    # The header holds the time of creation, which would make equal pictures into different files.
    profile[24:36] = np.array([2000, 1, 1, 0, 0, 0], ">u2").tobytes()
    return bytes(profile)
