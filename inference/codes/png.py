"""A code as a PNG. Pillow's writer tries five filters on each row, which took a fifth of a code's time."""

import io
import struct
import zlib

import numpy as np
from isal import isal_zlib
from PIL.PngImagePlugin import putchunk

from inference.codes.pdf import Artwork

SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOUR_TYPES = {"RGB": 2, "RGBA": 6}
FROM_ABOVE = 2  # the filter that stores each byte's difference from the one above
STRIP_ROWS = 256  # so that a banner is not copied whole


def png(artwork: Artwork, profile: bytes) -> bytes:
    image, file = artwork.image, io.BytesIO()
    per_metre = round(artwork.dpi / 0.0254)
    file.write(SIGNATURE)
    putchunk(file, b"IHDR", struct.pack(">2I5B", *image.size, 8, COLOUR_TYPES[image.mode], 0, 0, 0))
    if profile:
        putchunk(file, b"iCCP", b"ICC profile\0\0", zlib.compress(profile))
    putchunk(file, b"pHYs", struct.pack(">2IB", per_metre, per_metre, 1))
    packer = isal_zlib.compressobj(1)
    for top in range(0, image.height, STRIP_ROWS):
        # Pillow fills the row above the picture with zeros, as the filter asks.
        strip = np.asarray(image.crop((0, top - 1, image.width, min(top + STRIP_ROWS, image.height))))
        rows = np.insert(np.diff(strip.reshape(len(strip), -1), axis=0), 0, FROM_ABOVE, axis=1)
        if packed := packer.compress(rows.tobytes()):
            putchunk(file, b"IDAT", packed)
    putchunk(file, b"IDAT", packer.flush())
    putchunk(file, b"IEND")
    return file.getvalue()
