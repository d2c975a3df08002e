"""A code that grows in a square of the user's artwork. Every other pixel stays as it was."""

import io
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageOps

from config import QUIET_ZONE
from inference.codes.designs import Drawing, FlatDrawing, Photograph
from inference.codes.formats import LOSSY_FORMATS
from inference.codes.maker import CheckedCode, CodeMaker
from inference.codes.pdf import Artwork
from inference.codes.sizes import BOX_MARGIN, DEFAULT_DPI
from plumbing.errors import NOTICES, OPTION, InputError
from plumbing.pictures import in_srgb, opened_picture
from qr_codes import tones
from qr_codes.checking import check, with_whole
from qr_codes.encoding import Code
from qr_codes.subject import SEARCH_PX, interest

BOX_SHARE, EDGE_SHARE, LEAST_BOX_PX = 0.3, 0.04, 270  # of the shorter side, for a box that is not given
GLOW_LUMA, GLOW_TEXTURE = 0.84, 0.14
ROOTS = 5  # modules
SVG_PX = 4096

Box = tuple[int, int, int, int]


class Poster:
    """`image` is upright, and otherwise as its file holds it, in RGB, RGBA or CMYK."""

    def __init__(self, path: Path, box: Box | None) -> None:
        with opened_picture(path, SVG_PX) as file:
            self.profile, dpi = file.info.get("icc_profile") or b"", file.info.get("dpi", (0,))[0]
            self.image = ImageOps.exif_transpose(file)
        self.dpi = float(dpi) if dpi > 1 else 72.0 if self.image.mode != "CMYK" else DEFAULT_DPI
        if self.image.mode.startswith(("I", "F")):
            raise InputError(f"{path} has more than 8 bits a channel: save a copy with 8 for {OPTION.into}")
        if self.image.mode not in ("RGB", "RGBA", "CMYK"):
            self.image = self.image.convert("RGBA" if self.image.has_transparency_data else "RGB")
        if self.profile[16:20].strip() != self.image.mode.removesuffix("A").encode():
            self.profile = b""
        self.box = self._square(box) if box else self._calm_box()

    def _square(self, box: Box) -> Box:
        x, y, width, height = box
        if (
            min(x, y, width - 1, height - 1) < 0
            or x + width > self.image.width
            or y + height > self.image.height
        ):
            size = "{} x {}".format(*self.image.size)
            raise InputError(
                f"{OPTION.box} {x} {y} {width} {height} is not inside the artwork of {size} pixels"
            )
        side = min(width, height)
        return x + (width - side) // 2, y + (height - side) // 2, side, side

    def _calm_box(self) -> Box:
        """Keep off faces, the subject, and the dense edges that text has."""
        shorter = min(self.image.size)
        side = min(max(round(BOX_SHARE * shorter), LEAST_BOX_PX), shorter)
        fine = self.seen(ImageOps.contain(self.image, (4 * SEARCH_PX,) * 2, Image.Resampling.BOX))
        size = max(fine.shape[1] // 4, 1), max(len(fine) // 4, 1)
        steps = cv2.morphologyEx(fine, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(-1)
        energy = np.square(steps / np.float32(255))
        small, edges = (cv2.resize(one, size, interpolation=cv2.INTER_AREA) for one in (fine, energy))
        costs = 10 * cv2.dilate(edges, np.ones((7, 7), np.uint8)) + interest(small)
        scale = len(small) / self.image.height
        window, edge = max(int(side * scale), 1), int(min(EDGE_SHARE * shorter, (shorter - side) / 2) * scale)
        sums = cv2.blur(costs, (window, window), anchor=(0, 0))
        sums = sums[edge : len(sums) - window - edge + 1, edge : sums.shape[1] - window - edge + 1]
        # Where all is calm, people look for a code at the bottom right.
        y, x = np.unravel_index(
            (sums - 0.02 * np.indices(sums.shape).sum(0) / SEARCH_PX).argmin(), sums.shape
        )
        x, y = (
            min(round((one + edge) / scale), most - side)
            for one, most in zip((x, y), self.image.size, strict=True)
        )
        NOTICES.info(f"The code goes at {OPTION.box} {x} {y} {side} {side}")
        return x, y, side, side

    def seen(self, image: Image.Image) -> np.ndarray:
        """Convert any part of the artwork to sRGB bytes, on white."""
        if image.mode == "RGB" and not self.profile:
            return np.asarray(image)
        return np.asarray(
            Image.alpha_composite(Image.new("RGBA", image.size, "white"), in_srgb(image, self.profile))
        )[..., :3].copy()

    def under_box(self) -> np.ndarray:
        x, y, side, _ = self.box
        return self.seen(self.image.crop((x, y, x + side, y + side)))

    def with_patch(self, patch: np.ndarray, cover: np.ndarray) -> Image.Image:
        """Copy the artwork, with sRGB bytes over its box."""
        image, mode, own = self.image.copy(), self.image.mode, Image.fromarray(patch)
        if self.profile:
            spaces = ImageCms.createProfile("sRGB"), ImageCms.ImageCmsProfile(io.BytesIO(self.profile))
            own = ImageCms.buildTransform(*spaces, "RGB", mode.removesuffix("A")).apply(own)
        image.paste(own.convert(mode), self.box[:2], Image.fromarray(cv2.convertScaleAbs(cover, alpha=255)))
        return image


def glowing(art: np.ndarray) -> np.ndarray:
    """Lighten RGB bytes enough for a quiet zone, in their own hues. Light ones stay as they are."""
    luma, chroma = tones.split(art)
    return tones.join(
        np.maximum(luma, GLOW_LUMA + GLOW_TEXTURE * luma * luma), chroma * (1 + (1 - luma) ** 2)
    )


def _beyond(pixels: int, code: Code) -> np.ndarray:
    """Measure how far each pixel of the box is outside the symbol, in modules. Inside, it is negative."""
    half = len(code.modules) / 2
    offsets = (
        np.abs((np.arange(pixels, dtype=np.float32) + 0.5) * 2 / pixels - 1) * (half + BOX_MARGIN) - half
    )
    return np.hypot(offsets.clip(0)[:, None], offsets.clip(0)) + np.maximum.outer(offsets, offsets).clip(
        None, 0
    )


def _glow(art: np.ndarray, beyond: np.ndarray) -> np.ndarray:
    """Cover the symbol and one module round it, and fade from there along the artwork's own light parts."""
    luma = tones.rescaled(tones.split(tones.rescaled(art, 160))[0], len(art))
    lightness = tones.smooth_step((luma - np.median(luma)) / (3 * luma.std() + 0.02) + 0.5)
    return tones.smooth_step((BOX_MARGIN - beyond) / (BOX_MARGIN - 0.85)) ** (1.8 - 1.3 * lightness)


@dataclass(frozen=True, eq=False, kw_only=True)
class PosterMaker(CodeMaker):
    poster: Poster

    def pixels_held(self, code: Code) -> int:
        return super().pixels_held(code) + 2 * self.poster.image.width * self.poster.image.height

    def checked(self, drawing: Drawing | FlatDrawing, caption: str, tries: int) -> CheckedCode:
        poster, code = self.poster, drawing.plan.code
        art, pixels = poster.under_box(), self.design.size.pixels(code)
        box = (slice(edge := (pixels - len(art)) // 2, edge + len(art)),) * 2
        beyond = _beyond(len(art), code)
        if isinstance(drawing, FlatDrawing):
            inks = replace(drawing.shapes, paper=None).drawn((pixels, pixels))
            patch = np.asarray(
                Image.alpha_composite(
                    Image.fromarray(glowing(art)).convert("RGBA"), Image.fromarray(np.asarray(inks)[box])
                )
            )[..., :3]
        elif isinstance(self.design, Photograph):
            blueprint = drawing.plan.blueprint
            is_bare = tones.blocky(blueprint.solid & (blueprint.signs > 0), pixels)[box]
            patch = np.where(is_bare[..., None] > 0, glowing(art), drawing.picture[box])
        else:  # towards its edges, the painting takes on the artwork's hues
            luma, chroma = tones.split(drawing.picture[box])
            share = tones.smooth_step(1 + beyond / ROOTS)
            patch = tones.join(luma, chroma + share * (tones.split(art)[1] - chroma))
        cover = _glow(art, beyond)
        artwork = Artwork(image := poster.with_patch(patch, cover), poster.dpi)
        content = b""
        if self.file_format.name in LOSSY_FORMATS:
            image = Image.open(
                io.BytesIO(content := self.file_format.encode(artwork, poster.profile))
            ).convert(image.mode)
        seen, (x, y, side, _) = poster.seen(image), poster.box
        # Past the artwork's own edge there is a wall or a table, which may well be dark.
        around = np.asarray(
            Image.fromarray(seen).crop((x - edge, y - edge, x - edge + pixels, y - edge + pixels))
        )
        scans = check(around, code, self.thorough)
        if not scans.failure:
            scans = with_whole(scans, seen, side / (code.side - 2 * (QUIET_ZONE - BOX_MARGIN)), code)
            content = content or self.file_format.encode(artwork, poster.profile)
        return CheckedCode(code, content, seen, scans, tries, artwork, poster.box)
