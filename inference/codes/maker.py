"""One checked code: draw it, make its file and read that back, and try harder until it scans."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from PIL import Image

from dataset_utils.user_input import InputError
from inference.codes.designs import Drawing, Painting
from inference.codes.formats import FileFormat
from inference.codes.pdf import Artwork
from inference.codes.styles import PaintsCodes
from qr_codes.border import blank, on_paper
from qr_codes.captions import caption_ink, with_caption
from qr_codes.checking import Scans, check
from qr_codes.encoding import Code, excerpt


class UnscannableError(InputError):
    """No candidate passed the check."""


@dataclass(frozen=True, eq=False)
class CheckedCode:
    code: Code
    content: bytes  # the file
    picture: np.ndarray  # RGB bytes: the file as it is seen, with its caption and bleed
    scans: Scans
    tries: int
    artwork: Artwork  # in the file's own colours

    @property
    def size_px(self) -> int:
        """The code's width, with its quiet zone."""
        return self.picture.shape[1] - 2 * self.artwork.bleed_px

    def without_pixels(self) -> "CheckedCode":
        """With pictures of no rows. Passing pixels between processes is most of what stays serial."""
        bare = replace(self.artwork, image=self.artwork.image.crop((0, 0, self.artwork.image.width, 0)))
        return replace(self, picture=self.picture[:0].copy(), artwork=bare)


@dataclass(frozen=True, eq=False)
class CodeMaker:
    """The settings that a batch shares. Its methods may be called from several threads."""

    design: Painting = field(default_factory=Painting)
    file_format: FileFormat = field(default_factory=FileFormat)
    thorough: bool = False
    fonts: Path | None = None

    def make(
        self, painter: PaintsCodes, message: str, style: np.ndarray, seed: int, caption: str = ""
    ) -> CheckedCode:
        for tries, drawing in enumerate(self.design.tries(painter, message, style, seed), 1):
            artwork = self._artwork(drawing, caption)
            content, seen = self.file_format.render(artwork)
            square = slice(artwork.bleed_px, artwork.bleed_px + len(drawing.picture))
            scans = check(seen[square, square], drawing.code, self.thorough)
            if not scans.failure:
                return CheckedCode(drawing.code, content, seen, scans, tries, artwork)
        raise UnscannableError(
            f"no code for {excerpt(message)} with seed {seed} scanned in {tries} tries ({scans.failure}): "
            "try another seed or style, a larger size or a shorter message"
        )

    def _artwork(self, drawing: Drawing, caption: str) -> Artwork:
        design, code = self.design, drawing.code
        image: Image.Image = on_paper(drawing.picture, drawing.cover, design.paper)
        if design.logo:
            design.logo.stamp(image, code, drawing.ink, drawing.light)
        if caption:
            image = with_caption(
                image, caption_ink(caption, self.fonts, image.width), drawing.ink, design.paper
            )
        if bleed := design.size.bleed_px(code):
            trimmed, image = image, blank((image.width + 2 * bleed, image.height + 2 * bleed), design.paper)
            image.paste(trimmed, (bleed, bleed))
        return Artwork(self.file_format.separated(image), design.size.exact_resolution(code), bleed)
