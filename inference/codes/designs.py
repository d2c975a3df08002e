"""The three kinds of code: a painting, a picture as it is, and a picture painted in a style."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from config import QUIET_ZONE
from dataset_utils.batches.subjects import evened
from dataset_utils.batches.swatches import MODULE_PX
from dataset_utils.files.pictures import LUMA
from dataset_utils.user_input import InputError
from inference.codes.sizes import PrintSize
from inference.codes.styles import PaintsCodes
from qr_codes import tones
from qr_codes.arranging import Arrangement, Canvas, picture_version
from qr_codes.blueprint import Blueprint
from qr_codes.border import opacity
from qr_codes.colors import WHITE, Palette, recolour
from qr_codes.encoding import Code, encode, prescribed_level
from qr_codes.finishing import finish, toned_to_scan, weakness
from qr_codes.logo import Logo
from qr_codes.photographs import photographed
from qr_codes.subject import Subject

# For each candidate, the firmness of each try. Firm repair shows the grid, so it is the last resort.
FIRMNESS_LADDER = ((1.0, 1.25), (1.25, 1.5), (1.5, 2.0), (2.0, 3.0))
REPAINT_GAIN = 4.0  # strength added to a module for each unit of luma that it lacks
# For each try with a picture: the firmness, and the share of the usual error correction that may be spent.
PICTURE_LADDER = ((1.0, 1), (1.1, 1), (1.1, 0.7), (1.25, 0.4), (1.5, 0), (1.9, 0), (2.4, 0), (3.2, 0))
SUBJECT_STRENGTH = 0.6  # of the painter's usual, where the subject is


@dataclass(frozen=True, eq=False)
class Drawing:
    code: Code
    picture: np.ndarray  # RGB bytes at the final size
    cover: np.ndarray  # see `border.opacity`
    ink: np.ndarray  # the finders' two colours
    light: np.ndarray


@dataclass(frozen=True, eq=False, kw_only=True)
class Painting:
    level: str | None = None
    hold_level: bool = False
    palette: Palette | None = None
    paper: np.ndarray | None = field(default_factory=WHITE.copy)  # None is transparent
    logo: Logo | None = None
    size: PrintSize = field(default_factory=PrintSize)
    usual_level = "M"
    needs_painter = True

    def level_for(self, message: str) -> tuple[str, bool]:
        """The lowest correction level, and whether it is held."""
        prescribed = prescribed_level(message)
        if prescribed and self.level not in (None, prescribed):
            raise InputError(f"a payment code must have --error_correction {prescribed}, not {self.level}")
        return prescribed or self.level or self.usual_level, self.hold_level or bool(prescribed)

    def encode(self, message: str, mask: int | None = None) -> Code:
        """A code of the version and level that this message will get."""
        level, held = self.level_for(message)
        if self.logo:
            return self.logo.encode(message, level, held, mask)
        return encode(message, level, mask, hold_level=held)

    def candidate(self, message: str, seed: int, number: int = 0) -> tuple[Code, int]:
        """A code and the painter's seed. They depend on nothing else in the batch.

        The modules shape the picture more than noise does, so the mask is what varies the composition.
        Another mask also mends failures that come from the pattern itself, such as a false finder.
        """
        return self.encode(message, mask=(seed + 3 * number) % 8), _own_seed(message, seed, number)

    def tries(self, painter: PaintsCodes, message: str, style: np.ndarray, seed: int) -> Iterator[Drawing]:
        for candidate, firmnesses in enumerate(FIRMNESS_LADDER):
            code, noise = self.candidate(message, seed, candidate)
            fit = self.logo.fit(code.version, code.error_correction) if self.logo else None
            blueprint = Blueprint.of(code, fit.hidden if fit else None)
            boost = np.zeros_like(blueprint.signs)
            for firmness in firmnesses:
                artwork = self.coloured(painter.paint(blueprint.raster(boost), style, noise), blueprint)
                yield self.drawing(painter, code, artwork, finish(artwork, blueprint, firmness, self.palette))
                # The painter mends weak modules more gracefully than repair does.
                boost += REPAINT_GAIN * weakness(artwork, blueprint, firmnesses[-1])

    def coloured(self, artwork: np.ndarray, blueprint: Blueprint) -> np.ndarray:
        return recolour(artwork, blueprint, self.palette) if self.palette else artwork

    def drawing(self, painter: PaintsCodes, code: Code, artwork: np.ndarray, finished: np.ndarray) -> Drawing:
        """A finished painting at its final size."""
        top_finder = (QUIET_ZONE + (0 if code.layout.finders[0, 0] else len(code.modules) - 7)) * MODULE_PX
        ink, light = (
            finished[
                QUIET_ZONE * MODULE_PX + rows, top_finder + 2 * MODULE_PX : top_finder + 5 * MODULE_PX
            ].mean(0)
            / 255
            for rows in (7 * MODULE_PX // 2, 3 * MODULE_PX // 2)
        )
        if self.palette:
            ink, light = self.palette.ink, self.palette.light
        size_px = self.size.pixels(code)
        picture = painter.enlarge(finished) if size_px > len(finished) else finished
        return Drawing(
            code, tones.rescaled(picture, size_px), opacity(code.side, self.paper, artwork), ink, light
        )


def _own_seed(message: str, seed: int, number: int) -> int:
    return zlib.crc32(f"{seed} {number} {message}".encode()) >> 1


@dataclass(frozen=True, eq=False, kw_only=True)
class PaintedPicture(Painting):
    subject: Subject
    canvases: dict[int, Canvas] = field(default_factory=dict)  # by version
    usual_level = "L"

    def encode(self, message: str, mask: int | None = None) -> Code:
        level, _ = self.level_for(message)
        largest = (self.size.most_modules - 17 - 2 * QUIET_ZONE) // 4
        return encode(message, level, mask, picture_version(message, level, largest), hold_level=True)

    def arrangements(self, message: str, seed: int) -> Iterator[tuple[Canvas, Arrangement, float, int]]:
        """For each try: the canvas, its modules, the firmness and the painter's seed."""
        usual = self.encode(message, 0)
        if usual.version not in self.canvases:
            self.canvases[usual.version] = Canvas(self.subject, usual.version)
        canvas = self.canvases[usual.version]
        for number, (firmness, sparing) in enumerate(PICTURE_LADDER):
            own = _own_seed(message, seed, number)
            yield canvas, canvas.arranged(message, usual.error_correction, own, sparing), firmness, own

    def tries(self, painter: PaintsCodes, message: str, style: np.ndarray, seed: int) -> Iterator[Drawing]:
        for _, arrangement, firmness, noise in self.arrangements(message, seed):
            code, margin = arrangement.code, QUIET_ZONE * MODULE_PX
            inner = len(code.modules) * MODULE_PX
            shown = cv2.copyMakeBorder(evened(self.subject.pixels(inner)), *(margin,) * 4, cv2.BORDER_REFLECT)
            # Towards the edges the look takes over, and hides the modules that cannot follow the subject.
            presence = np.pad(tones.rescaled(self.subject.presence(), inner), margin).clip(0, 1)
            blueprint = replace(
                Blueprint.of(code), solid=arrangement.solid, emphasis=np.abs(arrangement.raster)
            )
            raster = blueprint.raster() * (1 - (1 - SUBJECT_STRENGTH) * tones.rescaled(presence, code.side))
            artwork = self.coloured(painter.paint(raster, style, noise, shown, presence), blueprint)
            yield self.drawing(
                painter, code, artwork, finish(artwork, blueprint, firmness, self.palette, toned_to_scan)
            )


@dataclass(frozen=True, eq=False, kw_only=True)
class Photograph(PaintedPicture):
    needs_painter = False

    def tries(self, painter: PaintsCodes, message: str, style: np.ndarray, seed: int) -> Iterator[Drawing]:
        light = self.paper if self.paper is not None and self.paper @ LUMA >= tones.DEEPEST_LIGHT else WHITE
        palette = self.palette or Palette(self.subject.deep_colour(), light)
        for canvas, arrangement, firmness, _ in self.arrangements(message, seed):
            code = arrangement.code
            picture = photographed(
                self.subject, canvas, arrangement, palette, firmness, self.size.pixels(code)
            )
            yield Drawing(code, picture, opacity(code.side, self.paper), palette.ink, palette.light)
