"""One checked code: draw it, make its file and read that back, and try harder until it scans."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from PIL import Image

from inference.codes.designs import Drawing, FlatDrawing, Painting
from inference.codes.formats import PATH_FORMATS, FileFormat
from inference.codes.pdf import Artwork
from inference.codes.sizes import DEFAULT_MODULE_PX
from inference.codes.styles import PaintsCodes
from plumbing.errors import InputError
from qr_codes.border import blank, on_paper
from qr_codes.checking import Scans, check
from qr_codes.encoding import Code, excerpt
from qr_codes.shapes import Fill, traced

TRACED_CAPTION_PX = 3000  # the code's width, when a caption is traced


class UnscannableError(InputError):
    """No candidate passed the check."""

    @classmethod
    def of(cls, message: str, seed: int, tries: int, failure: str | None) -> UnscannableError:
        return cls(
            f"no code for {excerpt(message)} with seed {seed} scanned in {tries} tries ({failure}): "
            "try another seed or style, a larger size or a shorter message"
        )


@dataclass(frozen=True, eq=False)
class CheckedCode:
    code: Code
    content: bytes  # the file
    picture: np.ndarray  # RGB bytes: the file as it is seen, with its caption and bleed
    scans: Scans
    tries: int
    artwork: Artwork  # in the file's own colours
    box: tuple[int, int, int, int] | None = None  # its place in a poster

    @property
    def size_px(self) -> int:
        """The code's width, with its quiet zone."""
        return self.box[2] if self.box else self.picture.shape[1] - 2 * self.artwork.bleed_px

    def without_pixels(self) -> CheckedCode:
        """Copy it with pictures of no rows. Passing pixels between processes is most of what stays serial."""
        bare = Artwork(
            self.artwork.image.crop((0, 0, self.artwork.image.width, 0)),
            self.artwork.dpi,
            self.artwork.bleed_px,
        )
        return replace(self, picture=self.picture[:0].copy(), artwork=bare)


@dataclass(frozen=True, eq=False)
class CodeMaker:
    """The settings that a batch shares. Its methods may be called from several threads."""

    design: Painting = field(default_factory=Painting)
    file_format: FileFormat = field(default_factory=FileFormat)
    thorough: bool = False
    fonts: Path | None = None

    def pixels_held(self, code: Code) -> int:
        """Count the pixels that making this code holds at once, or refuse if they are too many."""
        return max(self.design.size.pixels(code), DEFAULT_MODULE_PX * code.side) ** 2

    def make(
        self, painter: PaintsCodes, message: str, style: np.ndarray, seed: int, caption: str = ""
    ) -> CheckedCode:
        tries, failure = 0, "the mark hides too much"
        for tries, drawing in enumerate(self.design.tries(painter, message, style, seed), 1):
            checked = self.checked(drawing, caption, tries)
            if not checked.scans.failure:
                return checked
            failure = checked.scans.failure
        raise UnscannableError.of(message, seed, tries, failure)

    def checked(self, drawing: Drawing | FlatDrawing, caption: str, tries: int) -> CheckedCode:
        artwork, code = self.artwork(drawing, caption), drawing.plan.code
        has_paths = self.file_format.name in PATH_FORMATS
        content, seen = self.file_format.render(artwork if has_paths else replace(artwork, shapes=None))
        return CheckedCode(code, content, seen, self.scans(seen, code, artwork.bleed_px), tries, artwork)

    def scans(self, seen: np.ndarray, code: Code, bleed_px: int) -> Scans:
        square = slice(bleed_px, seen.shape[1] - bleed_px)
        return check(seen[square, square], code, self.thorough)

    def artwork(self, drawing: Drawing | FlatDrawing, caption: str) -> Artwork:
        if isinstance(drawing, FlatDrawing):
            return self._flat_artwork(drawing, caption)
        design, code = self.design, drawing.plan.code
        image: Image.Image = on_paper(drawing.picture, drawing.cover, design.paper)
        if design.logo and drawing.plan.fit:
            design.logo.stamp(image, drawing.plan.fit, drawing.ink, drawing.light)
        if caption:
            from qr_codes.captions import caption_ink, with_caption  # late: most codes have no caption

            image = with_caption(
                image, caption_ink(caption, self.fonts, image.width), drawing.ink, design.paper
            )
        bleed = design.size.bleed_px(code)
        if margin := bleed + (design.size.pixels(code) - image.width) // 2:
            inner, image = image, blank((image.width + 2 * margin, image.height + 2 * margin), design.paper)
            image.paste(inner, (margin, margin))
        return Artwork(self.file_format.separated(image), design.size.exact_resolution(code), bleed)

    def _flat_artwork(self, drawing: FlatDrawing, caption: str) -> Artwork:
        size, code, inks, shapes = self.design.size, drawing.plan.code, self.design.inks, drawing.shapes
        assert inks
        has_paths, pixels, dpi = (
            self.file_format.name in PATH_FORMATS,
            size.pixels(code),
            size.exact_resolution(code),
        )
        screen_px: float | None = None if size.size_mm or size.dpi else pixels
        if has_paths:  # their pixels are only for the check and for previews
            pixels, dpi = DEFAULT_MODULE_PX * code.side, dpi * DEFAULT_MODULE_PX * code.side / pixels
        module_px, bleed = pixels / code.side, -(-size.bleed_px(code) * pixels // size.pixels(code))
        if caption:
            from qr_codes.captions import caption_ink

            band = np.asarray(caption_ink(caption, self.fonts, TRACED_CAPTION_PX))
            ink = inks.colours[-1 if inks.paper and inks.paper.luma < 0.5 else 0]
            letters = Fill(ink, traced(band > 127, TRACED_CAPTION_PX / code.side)).moved(0, code.side)
            height = code.side + round(len(band) * pixels / TRACED_CAPTION_PX) / module_px
            shapes = replace(shapes, height=height, fills=[*shapes.fills, letters])
        inset = 0 if has_paths else (pixels - size.drawn_px(code)) // 2
        module_px = (pixels - 2 * inset) / code.side
        shapes = shapes.with_margin((bleed + inset) / module_px)
        image = shapes.drawn((round(shapes.width * module_px), round(shapes.height * module_px)), has_paths)
        screen_px = screen_px and screen_px * image.width / pixels
        return Artwork(self.file_format.separated(image, inks.colours), dpi, bleed, shapes, screen_px)
