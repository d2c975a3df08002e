"""A logo in the middle of a code, as large as error correction can pay for."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from config import InputError
from qr_codes.encoding import LEVELS, Code, encode
from qr_codes.layout import layout, worst_block_damage
from qr_codes.tones import LUMA

BUDGET = 0.6  # of the worst block's correcting power; the rest is left for the camera
WANTED_AREA = 0.055  # of the code; the level is raised until the plate can be this large
SMALLEST_VERSION = 3  # below it, the format bits and the alignment pattern leave no room
PADDING = 0.4  # modules between the logo and the edge of its plate


@dataclass(frozen=True, eq=False)
class Logo:
    picture: Image.Image  # RGBA, without transparent borders
    plate_sign: int  # the tone behind it: +1 light, -1 dark

    @classmethod
    def of(cls, picture: Image.Image) -> "Logo":
        picture = picture.convert("RGBA")
        box = picture.getchannel("A").getbbox()
        if box is None:
            raise InputError("the logo is wholly transparent")
        picture = picture.crop(box)
        pixels = np.asarray(picture.resize((64, 64), Image.Resampling.BOX)) / 255
        alpha = pixels[..., 3]
        is_pale_cutout = alpha.mean() < 0.95 and (pixels[..., :3] @ LUMA * alpha).sum() > 0.7 * alpha.sum()
        return cls(picture, -1 if is_pale_cutout else 1)

    def encode(self, message: str, error_correction: str, mask: int | None = None) -> Code:
        """The code at the lowest level, from `error_correction` up, with room for this logo."""
        for level in LEVELS[LEVELS.index(error_correction) :]:
            code = encode(message, level, mask)
            if code.version < SMALLEST_VERSION:
                code = encode(message, level, mask, SMALLEST_VERSION)
            if self.plate(code).mean() >= WANTED_AREA:
                break
        return code

    def plate(self, code: Code) -> np.ndarray:
        """bool [n, n]: the modules given up to the logo."""
        side = len(code.modules)
        parts = layout(code.version)
        # Decoders manage without the middle alignment patterns, but not without the last one.
        needed = ~parts.data & ~(parts.anchors & ~parts.finders)
        needed[-9:-4, -9:-4] = True
        offsets = np.abs(np.arange(side) - side // 2)
        aspect = min(self.picture.size) / max(self.picture.size)
        largest = np.zeros((side, side), bool)
        for long in range(1, side // 2):  # modules on each side of the middle one
            short = max(1, round(((2 * long + 1) * aspect - 1) / 2))
            rows, columns = (short, long) if self.picture.width > self.picture.height else (long, short)
            plate = np.outer(offsets <= rows, offsets <= columns)
            if (plate & needed).any() or worst_block_damage(
                plate, code.version, code.error_correction
            ) > BUDGET:
                break
            largest = plate
            if plate.mean() >= 1.5 * WANTED_AREA:
                break
        return largest

    def stamp(self, picture: np.ndarray, code: Code) -> np.ndarray:
        """The finished picture, of any size, with the logo on its plate."""
        plate = self.plate(code)
        room = (np.array([plate.any(0).sum(), plate.any(1).sum()]) - 2 * PADDING) * len(picture) / code.side
        size = np.array(self.picture.size)
        width, height = np.maximum(1, (size * (room / size).min()).round().astype(int)).tolist()
        logo = self.picture.resize((width, height), Image.Resampling.LANCZOS)
        stamped = Image.fromarray(picture)
        stamped.paste(logo, ((len(picture) - width) // 2, (len(picture) - height) // 2), logo)
        return np.asarray(stamped)
