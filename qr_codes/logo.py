"""A logo in the middle of a code, as large as error correction can pay for."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from config import InputError
from dataset_utils.files.pictures import LUMA
from qr_codes.encoding import LEVELS, Code, capacity, check_fits, encode
from qr_codes.layout import layout, worst_block_damage

BUDGET = 0.5  # of the worst block's correcting power; the rest is left for the camera
WANTED_AREA = 0.04  # of the code; the level is raised until the plate can be this large
AMPLE_AREA = 0.07  # it stops growing here
# The others are too small, or have an alignment pattern in the middle, without which zbar loses the grid.
VERSIONS = (*range(3, 7), *range(14, 21), *range(28, 35))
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
        check_fits(message, error_correction, VERSIONS[-1])
        length = len(message.encode())
        for level in LEVELS[LEVELS.index(error_correction) :]:
            version = next((v for v in VERSIONS if capacity(message, level, v)[0] >= length), None)
            if version is None:
                break
            code = encode(message, level, mask, version)
            if self.plate(code).mean() >= WANTED_AREA:
                break
        return code

    def plate(self, code: Code) -> np.ndarray:
        """bool [n, n]: the modules given up to the logo."""
        side = len(code.modules)
        needed = ~layout(code.version).data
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
            if plate.mean() >= AMPLE_AREA:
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
