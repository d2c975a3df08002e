"""The kinds of code: a painting, a picture as it is, a picture painted in a style, and a mark among dots."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import cv2
import numpy as np

from config import QUIET_ZONE
from dataset_utils.batches.subjects import evened
from dataset_utils.batches.swatches import MODULE_PX
from inference.codes.sizes import PrintSize
from inference.codes.styles import PaintsCodes
from plumbing.colours import hex_name
from plumbing.errors import OPTION, InputError
from qr_codes import posterizing, tones
from qr_codes.arranging import BEST_VERSION, Arrangement, Canvas, picture_version
from qr_codes.blueprint import Blueprint
from qr_codes.border import opacity
from qr_codes.colors import WHITE, Palette, recolour
from qr_codes.encoding import LEVELS, MAX_VERSION, Code, capacity, encode, prescribed_level, smallest_version
from qr_codes.finishing import finish, toned_to_scan, weakness
from qr_codes.inks import Ink, Inks
from qr_codes.large_prints import with_clean_anchors, without_checkerboard
from qr_codes.logo import Fit, Logo
from qr_codes.marks import Mark, Placement, dots
from qr_codes.photographs import photographed
from qr_codes.shapes import Fill, Shapes, finders, rectangle, separated, traced
from qr_codes.subject import Subject

# For each candidate, the firmness of each try. Firm repair shows the grid, so it is the last resort.
FIRMNESS_LADDER = ((1.0, 1.25), (1.25, 1.5), (1.5, 2.0), (2.0, 3.0))
REPAINT_GAIN = 4.0  # strength added to a module for each unit of luma that it lacks
# For each try with a picture: the firmness, and the share of the usual error correction that may be spent.
PICTURE_LADDER = ((1.0, 1), (1.1, 1), (1.1, 0.7), (1.25, 0.4), (1.5, 0), (1.9, 0), (2.4, 0), (3.2, 0))
SUBJECT_STRENGTH = 0.6  # of the painter's usual, where the subject is
LOOK_SHARE = 0.3  # of the guide's say over a subject that the look keeps, so that its strokes show
ENLARGED_FROM = 1.5  # times the painting's size; below this, the slow enlarger adds nothing that shows
MARK_TRIES = 12
TRAP_PX = 3


@dataclass(frozen=True, eq=False)
class Plan:
    """What is settled about a try before anything is painted."""

    code: Code
    blueprint: Blueprint
    firmness: float
    noise: int = 0  # the painter's seed
    fit: Fit | None = None  # of the logo or the mark
    picture: tuple[Canvas, Arrangement] | None = None


@dataclass(frozen=True, eq=False)
class Drawing:
    plan: Plan
    picture: np.ndarray  # RGB bytes at the final size
    cover: np.ndarray  # see `border.opacity`
    ink: np.ndarray  # the finders' two colours
    light: np.ndarray


@dataclass(frozen=True, eq=False)
class FlatDrawing:
    plan: Plan
    shapes: Shapes


@dataclass(frozen=True, eq=False, kw_only=True)
class Painting:
    """A design makes plans, paints an artwork for one, and finishes that as a drawing."""

    level: str | None = None
    hold_level: bool = False
    least_version: int = 1
    palette: Palette | None = None
    inks: Inks | None = None
    paper: np.ndarray | None = field(default_factory=WHITE.copy)  # None is transparent
    logo: Logo | None = None
    size: PrintSize = field(default_factory=PrintSize)
    usual_level = "M"
    needs_painter = True

    def level_for(self, message: str) -> tuple[str, bool]:
        """Give the lowest correction level, and whether it is held."""
        prescribed = prescribed_level(message)
        if prescribed and self.level not in (None, prescribed):
            raise InputError(
                f"a payment code must have {OPTION.error_correction} {prescribed}, not {self.level}"
            )
        return prescribed or self.level or self.usual_level, self.hold_level or bool(prescribed)

    def encode(self, message: str, mask: int | None = None) -> Code:
        """Make a code of the version and level that this message will get."""
        level, held = self.level_for(message)
        if self.logo:
            return self.logo.encode(message, level, held, mask, self.least_version)
        return encode(message, level, mask, max(smallest_version(message, level), self.least_version), held)

    def plans(self, message: str, seed: int) -> Iterator[Plan]:
        """Give ever firmer plans. They depend on nothing else in the batch.

        The modules shape the picture more than noise does, so the mask is what varies the composition.
        Another mask also mends failures that come from the pattern itself, such as a false finder.
        """
        for number, (firmness, _) in enumerate(FIRMNESS_LADDER):
            code = self.encode(message, mask=(seed + 3 * number) % 8)
            fit = self.logo.fit(code.version, code.error_correction) if self.logo else None
            blueprint = Blueprint.of(code, fit.hidden if fit else None)
            yield Plan(code, blueprint, firmness, _own_seed(message, seed, number), fit)

    def tries(
        self, painter: PaintsCodes, message: str, style: np.ndarray, seed: int
    ) -> Iterator[Drawing | FlatDrawing]:
        for plan, (_, firmer) in zip(self.plans(message, seed), FIRMNESS_LADDER, strict=True):
            yield self.finished(painter, plan, artwork := self.painted(painter, plan, style))
            # The painter mends weak modules more gracefully than repair does.
            boost = REPAINT_GAIN * weakness(artwork, plan.blueprint, firmer)
            artwork = self.coloured(painter.paint(plan.blueprint.raster(boost), style, plan.noise), plan)
            yield self.finished(painter, replace(plan, firmness=firmer), artwork)

    def painted(self, painter: PaintsCodes, plan: Plan, style: np.ndarray) -> np.ndarray:
        return self.coloured(painter.paint(plan.blueprint.raster(), style, plan.noise), plan)

    def coloured(self, artwork: np.ndarray, plan: Plan) -> np.ndarray:
        return recolour(artwork, plan.blueprint, self.palette) if self.palette else artwork

    def finished(
        self, painter: PaintsCodes, plan: Plan, artwork: np.ndarray, extra: float = 1.0
    ) -> Drawing | FlatDrawing:
        """Make an artwork scan, at its final size. `extra` scales the plan's firmness."""
        code, firmness = plan.code, extra * plan.firmness
        if self.inks:
            return self._in_inks(self.inks, plan, artwork, firmness)
        repair = toned_to_scan if plan.picture else None
        finished = finish(artwork, plan.blueprint, firmness, self.palette, repair)
        top_finder = (QUIET_ZONE + (0 if code.layout.finders[0, 0] else len(code.modules) - 7)) * MODULE_PX
        middle = slice(top_finder + 2 * MODULE_PX, top_finder + 5 * MODULE_PX)
        ink, light = (
            finished[QUIET_ZONE * MODULE_PX + rows, middle].mean(0) / 255
            for rows in (7 * MODULE_PX // 2, 3 * MODULE_PX // 2)
        )
        if self.palette:
            ink, light = self.palette.ink, self.palette.light
        size_px = self.size.drawn_px(code)
        if size_px > len(finished):
            is_large = size_px > ENLARGED_FROM * len(finished)
            picture = painter.enlarge(without_checkerboard(finished)) if is_large else finished
            picture = with_clean_anchors(tones.rescaled(picture, size_px), finished, plan.blueprint)
        else:
            picture = tones.rescaled(finished, size_px)
        return Drawing(plan, picture, opacity(code.side, self.paper, artwork), ink, light)

    def _in_inks(self, inks: Inks, plan: Plan, artwork: np.ndarray, firmness: float) -> FlatDrawing:
        code, module_px = plan.code, posterizing.MODULE_PX
        labels = posterizing.posterized(artwork, code, plan.blueprint, inks, firmness, self.size.detail(code))
        fills = []
        if self.logo and plan.fit:
            labels[self.logo.clearing(plan.fit, module_px)] = len(inks.colours)
            fills = self.logo.in_inks(plan.fit, inks)
        fills = [*separated(labels, inks, module_px, TRAP_PX), *fills]
        return FlatDrawing(plan, _with_darks(inks, code, fills, finders(code)))


def _with_darks(inks: Inks, code: Code, fills: list[Fill], darks: list[np.ndarray]) -> Shapes:
    """Add shapes of the darkest colour. Where that is the paper, they are holes in the ground."""
    if inks.printed[0]:
        return Shapes(code.side, code.side, inks.paper, [*fills, Fill(inks.colours[0], darks)])
    place = next(place for place, fill in enumerate(fills) if fill.ink == inks.colours[-1])
    ground = Fill(fills[place].ink, [*fills[place].contours, *darks])
    return Shapes(code.side, code.side, inks.paper, [*fills[:place], ground, *fills[place + 1 :]])


def _own_seed(message: str, seed: int, number: int) -> int:
    return zlib.crc32(f"{seed} {number} {message}".encode()) >> 1


@dataclass(frozen=True, eq=False, kw_only=True)
class PaintedPicture(Painting):
    subject: Subject
    margin: int = 0  # modules of the subject that lie outside the symbol, on each side
    frame: Subject | None = None  # of a clip, to show in the place of the whole clip's `subject`
    canvases: dict[int, Canvas] = field(default_factory=dict)  # by version
    usual_level = "L"

    def encode(self, message: str, mask: int | None = None) -> Code:
        level, _ = self.level_for(message)
        largest = (self.size.most_modules - 17 - 2 * QUIET_ZONE) // 4
        version = max(picture_version(message, level, largest), self.least_version)
        return encode(message, level, mask, version, hold_level=True)

    def plans(self, message: str, seed: int) -> Iterator[Plan]:
        usual = self.encode(message, 0)
        if usual.version not in self.canvases:
            share = len(usual.modules) / (len(usual.modules) + 2 * self.margin)
            self.canvases[usual.version] = Canvas(self.subject.middle(share), usual.version)
        canvas = self.canvases[usual.version]
        for number, (firmness, sparing) in enumerate(PICTURE_LADDER):
            noise = _own_seed(message, seed, number)
            found = canvas.arranged(message, usual.error_correction, noise, sparing)
            blueprint = replace(Blueprint.of(found.code), solid=found.solid, emphasis=np.abs(found.raster))
            yield Plan(found.code, blueprint, firmness, noise, picture=(canvas, found))

    def tries(
        self, painter: PaintsCodes, message: str, style: np.ndarray, seed: int
    ) -> Iterator[Drawing | FlatDrawing]:
        for plan in self.plans(message, seed):
            yield self.finished(painter, plan, self.painted(painter, plan, style))

    def shown(self, plan: Plan) -> tuple[Subject, np.ndarray]:
        """Give the subject, and its pixels under the code and the quiet zone."""
        assert plan.picture
        subject = self.frame or plan.picture[0].subject
        pixels = subject.pixels(len(plan.code.modules) * MODULE_PX)
        return subject, cv2.copyMakeBorder(pixels, *(QUIET_ZONE * MODULE_PX,) * 4, cv2.BORDER_REFLECT)

    def painted(self, painter: PaintsCodes, plan: Plan, style: np.ndarray) -> np.ndarray:
        (subject, pixels), margin = self.shown(plan), QUIET_ZONE * MODULE_PX
        inner = pixels[margin:-margin, margin:-margin]
        # Towards the edges the look takes over, and hides the modules that cannot follow the subject.
        presence, faces = (
            np.pad(tones.rescaled(one, len(inner)), margin).clip(0, 1)
            for one in (subject.presence(), subject.faces())
        )
        raster = plan.blueprint.raster() * (
            1 - (1 - SUBJECT_STRENGTH) * tones.rescaled(presence, plan.code.side)
        )
        guide = cv2.copyMakeBorder(evened(inner), *(margin,) * 4, cv2.BORDER_REFLECT)
        artwork = painter.paint(raster, style, plan.noise, guide, presence * (1 - LOOK_SHARE * (1 - faces)))
        if faces.any() and not self.palette:  # a look's hues would make skin yellow or magenta
            luma, chroma = tones.split(artwork)
            artwork = tones.join(luma, chroma + faces * (tones.split(pixels)[1] - chroma))
        return self.coloured(artwork, plan)


@dataclass(frozen=True, eq=False, kw_only=True)
class Photograph(PaintedPicture):
    anchors: Palette
    needs_painter = False

    def painted(self, painter: PaintsCodes, plan: Plan, style: np.ndarray) -> np.ndarray:
        return self.shown(plan)[1] if self.inks else np.zeros(0)

    def finished(
        self, painter: PaintsCodes, plan: Plan, artwork: np.ndarray, extra: float = 1.0
    ) -> Drawing | FlatDrawing:
        if self.inks:
            return super().finished(painter, plan, artwork, extra)
        assert plan.picture
        subject, size_px = self.frame or plan.picture[0].subject, self.size.drawn_px(plan.code)
        picture = photographed(subject, *plan.picture, self.anchors, plan.firmness, size_px, extra)
        return Drawing(
            plan, picture, opacity(plan.code.side, self.paper), self.anchors.ink, self.anchors.light
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class MarkAmongDots(Painting):
    """The mark is also its `logo`, so it is set into the finished code as a logo is."""

    logo: Mark
    usual_level = "L"
    needs_painter = False

    def _versions(self, message: str) -> dict[str, int]:
        """Give each level that may be used its version. A higher one is tried only if it costs few more."""
        level, held = self.level_for(message)
        largest = (self.size.most_modules - 17 - 2 * QUIET_ZONE) // 4
        levels = [level] if held else LEVELS[LEVELS.index(level) :]
        fitting = (one for one in levels if capacity(message, one, MAX_VERSION)[0] >= len(message.encode()))
        least = max(self.least_version, min(BEST_VERSION, largest))
        versions = {
            one: max(smallest_version(message, one), least) for one in dict.fromkeys([level, *fitting])
        }
        return {
            one: own
            for one, own in versions.items()
            if own <= max(min(largest, versions[level] + 6), versions[level])
        }

    def encode(self, message: str, mask: int | None = None) -> Code:
        level, version = list(self._versions(message).items())[-1]
        return encode(message, level, mask, version, hold_level=True)

    def tries(
        self, painter: PaintsCodes, message: str, style: np.ndarray, seed: int
    ) -> Iterator[Drawing | FlatDrawing]:
        placements = self.logo.placements(message, self._versions(message), _own_seed(message, seed, 0))
        return map(self._drawn, islice(placements, MARK_TRIES))

    @cached_property
    def _colours(self) -> tuple[np.ndarray, np.ndarray]:
        return (self.palette.ink if self.palette else self.logo.ink), self.logo.light

    def _drawn(self, placement: Placement) -> Drawing | FlatDrawing:
        code, (ink, light) = placement.code, self._colours
        plan = Plan(code, Blueprint.of(code), 1.0, fit=placement.fit)
        if inks := self.inks:
            fills = self.logo.in_inks(placement.fit, inks)
            if inks.printed[-1]:
                hole = traced(self.logo.clearing(placement.fit, MODULE_PX), MODULE_PX)
                fills = [Fill(inks.colours[-1], [rectangle(0, 0, code.side, code.side), *hole]), *fills]
            return FlatDrawing(plan, _with_darks(inks, code, fills, dots(placement)))
        shapes = Shapes(
            code.side, code.side, Ink(hex_name(light)), [Fill(Ink(hex_name(ink)), dots(placement))]
        )
        picture = np.asarray(shapes.drawn((self.size.drawn_px(code),) * 2))
        return Drawing(plan, picture, opacity(code.side, self.paper), ink, light)
