"""One checked code: paint, finish and check, and try harder until it scans."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from config import InputError
from inference.codes.formats import FileFormat, PrintSize, scaled
from inference.codes.styles import PaintsCodes
from qr_codes.blueprint import Blueprint
from qr_codes.checking import Scans, check
from qr_codes.colors import recolour
from qr_codes.encoding import Code, encode, excerpt
from qr_codes.finishing import finish, weakness
from qr_codes.logo import Logo

# For each candidate, the firmness of each try. Firm repair shows the grid, so it is the last resort.
FIRMNESS_LADDER = ((1.0, 1.25), (1.25, 1.5), (1.5, 2.0), (2.0, 3.0))
REPAINT_GAIN = 4.0  # strength added to a module for each unit of luma that it lacks


class UnscannableError(InputError):
    """No candidate passed the check."""


@dataclass(frozen=True, eq=False)
class CheckedCode:
    code: Code
    content: bytes  # the file
    picture: np.ndarray  # RGB bytes, as the decoders saw them
    scans: Scans
    tries: int


@dataclass(frozen=True, eq=False)
class CodeMaker:
    """The settings that a batch shares. Its methods may be called from several threads."""

    error_correction: str = "M"
    palette: np.ndarray | None = None
    logo: Logo | None = None
    size: PrintSize = field(default_factory=PrintSize)
    file_format: FileFormat = field(default_factory=FileFormat)
    thorough: bool = False

    def encode(self, message: str, mask: int | None = None) -> Code:
        if self.logo:
            return self.logo.encode(message, self.error_correction, mask)
        return encode(message, self.error_correction, mask)

    def candidate(self, message: str, seed: int, number: int = 0) -> tuple[Code, int]:
        """A code and the painter's seed. They depend on nothing else in the batch.

        The modules shape the picture more than noise does, so the mask is what varies the composition.
        Another mask also mends failures that come from the pattern itself, such as a false finder.
        """
        code = self.encode(message, mask=(seed + 3 * number) % 8)
        return code, zlib.crc32(f"{seed} {number} {message}".encode()) >> 1

    def make(self, painter: PaintsCodes, message: str, style: np.ndarray, seed: int) -> CheckedCode:
        for tries, (code, picture) in enumerate(self._tries(painter, message, style, seed), 1):
            picture = scaled(picture, self.size.pixels(code))
            if self.logo:
                picture = self.logo.stamp(picture, code)
            content, seen = self.file_format.render(picture, self.size.exact_resolution(code))
            scans = check(seen, code, self.thorough)
            if not scans.failure:
                return CheckedCode(code, content, seen, scans, tries)
        raise UnscannableError(
            f"no code for {excerpt(message)} with seed {seed} scanned in {tries} tries ({scans.failure}): "
            "try another seed or style, a larger size or a shorter message"
        )

    def _tries(
        self, painter: PaintsCodes, message: str, style: np.ndarray, seed: int
    ) -> Iterator[tuple[Code, np.ndarray]]:
        for candidate, firmnesses in enumerate(FIRMNESS_LADDER):
            code, noise = self.candidate(message, seed, candidate)
            blueprint = Blueprint.of(code, self.logo)
            boost = np.zeros_like(blueprint.signs)
            for firmness in firmnesses:
                artwork = painter.paint(blueprint.raster(boost), style, noise)
                if self.palette is not None:
                    artwork = recolour(artwork, blueprint, self.palette)
                yield code, finish(artwork, blueprint, firmness)
                # The painter mends weak modules more gracefully than repair does.
                boost += REPAINT_GAIN * weakness(artwork, blueprint, firmnesses[-1])
