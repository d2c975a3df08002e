"""A logo in a code, on a plate of its own shape, as large as error correction can pay for."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from config import QUIET_ZONE
from dataset_utils.files.pictures import LUMA
from dataset_utils.user_input import InputError
from qr_codes.encoding import LEVELS, MAX_VERSION, Code, capacity, check_fits, encode
from qr_codes.layout import alignment_spacing, layout, middle_alignment, worst_block_damage

BUDGET = 0.63  # of the worst block's correcting power; the rest is left for the camera
WANTED_AREA = 0.025  # of the symbol, for the plate; the code grows until it can be this large
AMPLE_AREA = 0.07  # it stops growing here
SIZES = (0.05, 0.45)  # the logo's longer side, as a share of the symbol's
LONG_ENOUGH = (0.3, 0.13)  # a size that will do whatever its area: in the middle, and between two patterns
LEAST_VERSION = 3
PADDING = 0.5  # modules between the logo and the edge of its plate
SMOOTHING = 0.8  # modules: the radius of the plate's hollows
SAMPLING_ERROR = 0.2  # modules: a module is lost if the plate comes this near to its centre
PLAN_PX = 8  # a module, when counting those


@dataclass(frozen=True, eq=False)
class Fit:
    size: float
    drop: int  # modules below the middle
    hidden: np.ndarray  # bool [n, n]: the modules given up


class Logo:
    def __init__(self, picture: Image.Image, size: float | None = None) -> None:
        if size is not None and not SIZES[0] <= size <= SIZES[1]:
            raise InputError(
                f"--logo_size is a share of the code's width, from {SIZES[0]} to {SIZES[1]}, not {size}"
            )
        picture = picture.convert("RGBA")
        box = picture.getchannel("A").point(lambda alpha: alpha > 8).getbbox()
        if box is None:
            raise InputError("the logo is wholly transparent")
        self.picture, self._size = picture.crop(box), size
        self._small = self.picture.copy()
        self._small.thumbnail((256, 256))
        self._fits: dict[tuple[int, str], Fit | None] = {}

    def encode(self, message: str, level: str, hold_level: bool, mask: int | None = None) -> Code:
        """The smallest code with room for this logo, at `level` or, unless that is held, above."""
        check_fits(message, level)
        levels = [level] if hold_level else LEVELS[LEVELS.index(level) :]
        for version in range(LEAST_VERSION, MAX_VERSION + 1):
            holding = [one for one in levels if capacity(message, one, version)[0] >= len(message.encode())]
            if holding and self.fit(version, holding[-1]):
                return encode(message, holding[-1], mask, version, hold_level=True)
        raise InputError(
            f"no code at level {' or '.join(levels)} has room for this message and logo: lower --logo_size"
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
        for size in np.arange(0.1, SIZES[1], 0.01).tolist() if self._size is None else [self._size]:
            plate = np.asarray(self._plate(self._small, size, side, side * PLAN_PX, SAMPLING_ERROR))
            hidden = _centred(plate, side * PLAN_PX)[PLAN_PX // 2 :: PLAN_PX, PLAN_PX // 2 :: PLAN_PX] > 127
            hidden = np.roll(hidden, drop, 0)
            if (hidden & needed).any() or worst_block_damage(hidden, version, level) > BUDGET:
                break
            if hidden.mean() >= WANTED_AREA or self._size or size >= LONG_ENOUGH[bool(drop)]:
                largest = Fit(size, drop, hidden)
            if hidden.mean() >= AMPLE_AREA:
                break
        return largest

    def _scaled(self, picture: Image.Image, longer_side: float) -> Image.Image:
        width, height = (max(1, round(side * longer_side / max(picture.size))) for side in picture.size)
        return picture.resize((width, height), Image.Resampling.LANCZOS)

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

    def stamp(self, image: Image.Image, code: Code, ink: np.ndarray, light: np.ndarray) -> None:
        """Set the logo on its plate in a finished picture of any size."""
        fit, modules = self.fit(code.version, code.error_correction), len(code.modules)
        assert fit is not None
        symbol_px = image.width * modules / (modules + 2 * QUIET_ZONE)
        plate = self._plate(self.picture, fit.size, modules, symbol_px)
        logo, colour = self._scaled(self.picture, fit.size * symbol_px), self.plate_colour(ink, light)
        backing = Image.new("RGB", plate.size, tuple(np.rint(255 * colour).astype(int).tolist()))
        backing.paste(logo, ((plate.width - logo.width) // 2, (plate.height - logo.height) // 2), logo)
        top = (image.height - plate.height) // 2 + round(fit.drop * symbol_px / modules)
        image.paste(backing, ((image.width - plate.width) // 2, top), plate)


def _distance_from(marked: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~marked).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def _centred(mask: np.ndarray, side: int) -> np.ndarray:
    sheet = Image.new("L", (side, side))
    sheet.paste(Image.fromarray(mask), ((side - mask.shape[1]) // 2, (side - mask.shape[0]) // 2))
    return np.asarray(sheet)
