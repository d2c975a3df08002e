"""A logo in a code, on a plate of its own shape, as large as error correction can pay for."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from config import QUIET_ZONE
from plumbing.errors import OPTION, InputError
from plumbing.pictures import LUMA
from qr_codes.encoding import LEVELS, MAX_VERSION, Code, capacity, check_fits, encode
from qr_codes.inks import Inks
from qr_codes.layout import alignment_spacing, layout, middle_alignment, worst_block_damage
from qr_codes.shapes import Fill, separated, tidied

BUDGET = 0.63  # of the worst block's correcting power; the rest is left for the camera
WANTED_AREA = 0.025  # of the symbol, for the plate; the code grows until it can be this large
AMPLE_AREA = 0.07  # it stops growing here
LARGEST = 0.45  # the logo's longer side, as a share of the symbol's
LONG_ENOUGH = (0.3, 0.13)  # a size that will do whatever its area: in the middle, and between two patterns
LEAST_VERSION = 3
PADDING = 0.5  # modules between the logo and the edge of its plate
SMOOTHING = 0.8  # modules: the radius of the plate's hollows
SAMPLING_ERROR = 0.2  # modules: a module is lost if the plate comes this near to its centre
PLAN_PX = 8  # a module, when counting those
TRACED_PX = 1000  # its longer side, when it is traced


@dataclass(frozen=True, eq=False)
class Fit:
    size: float
    drop: int  # modules below the middle
    hidden: np.ndarray  # bool [n, n]: the modules given up


class Logo:
    def __init__(self, picture: Image.Image, size: float | None = None) -> None:
        picture = picture.convert("RGBA")
        box = picture.getchannel("A").point(lambda alpha: alpha > 8).getbbox()
        if box is None:
            raise InputError("the logo is wholly transparent")
        self.picture, self._size = picture.crop(box), size
        self._small = self.picture.copy()
        self._small.thumbnail((256, 256))
        self._traced: dict[tuple, list[Fill]] = {}
        self._fits: dict[tuple[int, str], Fit | None] = {}

    def encode(
        self, message: str, level: str, hold_level: bool, mask: int | None = None, least: int = 1
    ) -> Code:
        """The smallest code with room for this logo, at `level` or, unless that is held, above."""
        check_fits(message, level)
        levels = [level] if hold_level else LEVELS[LEVELS.index(level) :]
        for version in range(max(LEAST_VERSION, least), MAX_VERSION + 1):
            holding = [one for one in levels if capacity(message, one, version)[0] >= len(message.encode())]
            if holding and self.fit(version, holding[-1]):
                return encode(message, holding[-1], mask, version, hold_level=True)
        raise InputError(
            f"no code at level {' or '.join(levels)} has room for this message and logo: "
            f"lower {OPTION.logo_size}"
        )

    def fit(self, version: int, level: str) -> Fit | None:
        """At the size asked for, or else the largest that is worth having."""
        if (version, level) not in self._fits:
            self._fits[version, level] = self._largest(version, level)
        return self._fits[version, level]

    def _largest(self, version: int, level: str) -> Fit | None:
        side, needed = 17 + 4 * version, ~layout(version).data
        # zbar loses the grid if an alignment pattern is covered, so the logo goes below one in the middle.
        drop = alignment_spacing(version) // 2 if middle_alignment(version).any() else 0
        largest = None
        for size in np.arange(0.1, LARGEST, 0.01).tolist() if self._size is None else [self._size]:
            hidden = self.hidden(side, size, drop)
            if (hidden & needed).any() or worst_block_damage(hidden, version, level) > BUDGET:
                break
            if hidden.mean() >= WANTED_AREA or self._size or size >= LONG_ENOUGH[bool(drop)]:
                largest = Fit(size, drop, hidden)
            if hidden.mean() >= AMPLE_AREA:
                break
        return largest

    def hidden(self, modules: int, size: float, drop: int) -> np.ndarray:
        plate = np.asarray(self._plate(self._small, size, modules, modules * PLAN_PX, SAMPLING_ERROR))
        centres = slice(PLAN_PX // 2, None, PLAN_PX)
        return np.roll(_centred(plate, modules * PLAN_PX)[centres, centres] > 127, drop, 0)

    def _scaled(self, picture: Image.Image, longer_side: float) -> Image.Image:
        width, height = (max(1, round(side * longer_side / max(picture.size))) for side in picture.size)
        # Sharper filters ring, which would give a flat mark fringes of other colours.
        return picture.resize((width, height), Image.Resampling.HAMMING)

    def _plate(
        self, picture: Image.Image, size: float, modules: int, symbol_px: float, extra: float = 0
    ) -> Image.Image:
        """A mask: the logo's outline, padded, with its holes filled and its hollows rounded."""
        module_px = symbol_px / modules
        reach = (PADDING + SMOOTHING) * module_px
        alpha = np.pad(
            np.asarray(self._scaled(picture, size * symbol_px))[..., 3], int(reach + extra * module_px) + 2
        )
        swollen = (_distance_from(alpha > min(alpha.max() // 2, 100)) < reach).astype(np.uint8)
        cv2.drawContours(
            swollen, cv2.findContours(swollen, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], -1, (1,), -1
        )
        depth = cv2.GaussianBlur(_distance_from(swollen == 0), (3, 3), 0)
        return Image.fromarray(
            cv2.convertScaleAbs((depth - (SMOOTHING - extra) * module_px).clip(0, 1), alpha=255)
        )

    def plate_colour(self, ink: np.ndarray, light: np.ndarray) -> np.ndarray:
        """Of the code's light, its ink, and a tone between, the one against which the whole outline shows."""
        pixels = np.pad(np.asarray(self._small), ((1, 1), (1, 1), (0, 0))) / np.float32(255)
        opaque = pixels[..., 3] > 0.5 * pixels[..., 3].max()
        if opaque[1:-1, 1:-1].mean() > 0.97:  # it brings a ground of its own
            return light
        rim = pixels[opaque & (_distance_from(~opaque) < 3)][:, :3]
        choices = [light, ink, *(light + share * (ink - light) for share in (0.3, 0.5))]
        contrasts = [
            np.quantile(np.abs((rim - colour) @ LUMA) + 0.3 * np.ptp(rim - colour, axis=1), 0.08)
            for colour in choices
        ]
        return choices[int(np.argmax(np.minimum(contrasts, 0.25)))]

    def _backed(
        self, picture: Image.Image, fit: Fit, module_px: float, colour: np.ndarray
    ) -> tuple[Image.Image, Image.Image]:
        """Lay the logo on its plate's colour. Also returns the plate's mask."""
        symbol_px = module_px * len(fit.hidden)
        plate = self._plate(picture, fit.size, len(fit.hidden), symbol_px)
        logo = self._scaled(picture, fit.size * symbol_px)
        backing = Image.new("RGB", plate.size, tuple(np.rint(255 * colour).astype(int).tolist()))
        backing.paste(logo, ((plate.width - logo.width) // 2, (plate.height - logo.height) // 2), logo)
        return backing, plate

    def stamp(
        self,
        image: Image.Image,
        fit: Fit,
        ink: np.ndarray,
        light: np.ndarray,
        picture: Image.Image | None = None,
    ) -> None:
        """Set the logo, or a smaller `picture` of it, on its plate in a finished code of any size."""
        module_px = image.width / (len(fit.hidden) + 2 * QUIET_ZONE)
        backing, plate = self._backed(picture or self.picture, fit, module_px, self.plate_colour(ink, light))
        top = (image.height - plate.height) // 2 + round(fit.drop * module_px)
        image.paste(backing, ((image.width - plate.width) // 2, top), plate)

    def clearing(self, fit: Fit, module_px: int) -> np.ndarray:
        """Mark the pixels of a code that must be bare for `in_inks`. The plate overlaps the rest a little."""
        modules = len(fit.hidden)
        plate = np.asarray(self._plate(self._small, fit.size, modules, modules * module_px, -0.1))
        return np.roll(_centred(plate, (modules + 2 * QUIET_ZONE) * module_px) > 127, fit.drop * module_px, 0)

    def in_inks(self, fit: Fit, inks: Inks) -> list[Fill]:
        """Trace the logo and its plate, each colour in the ink that is nearest to it."""
        if (key := (len(fit.hidden), fit.size, fit.drop, inks)) not in self._traced:
            module_px = TRACED_PX / (fit.size * len(fit.hidden))
            colour = self.plate_colour(inks.rgb[0], inks.rgb[-1])
            backing, plate = map(np.asarray, self._backed(self.picture, fit, module_px, colour))
            labels = inks.nearest(backing)
            if (labels == labels[0, 0]).mean() > 0.995:  # it is too like its plate for that
                is_drawn = np.abs(backing / 255 - colour).max(-1)
                labels[is_drawn > is_drawn.max() / 2] = 0 if labels[0, 0] else inks.ground
            # Pixels on an edge lie between two colours, and may be nearest to a third.
            labels = tidied(labels, max(1, 0.7 * TRACED_PX / max(self.picture.size)))
            labels[plate < 128] = len(inks.colours)
            left, top = (
                len(fit.hidden) / 2 + QUIET_ZONE - np.array(plate.shape[::-1]) / module_px / 2
            ).tolist()
            self._traced[key] = [
                one.moved(left, top + fit.drop) for one in separated(labels, inks, module_px, 4)
            ]
        return self._traced[key]


def _distance_from(marked: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~marked).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def _centred(mask: np.ndarray, side: int) -> np.ndarray:
    sheet = Image.new("L", (side, side))
    sheet.paste(Image.fromarray(mask), ((side - mask.shape[1]) // 2, (side - mask.shape[0]) // 2))
    return np.asarray(sheet)
