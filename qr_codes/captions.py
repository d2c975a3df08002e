"""A line of text under a code, outside its quiet zone."""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageFont

from dataset_utils.files.pictures import LUMA
from dataset_utils.user_input import InputError
from qr_codes.border import blank

USUAL_FONTS = ("NotoSans-Regular.ttf", "Helvetica.ttc", "segoeui.ttf", "Arial.ttf", "DejaVuSans.ttf")
# As shares of the code's width.
LINE_HEIGHT, LEAST_LINE_HEIGHT, BAND_HEIGHT, WIDEST = 0.085, 0.035, 0.14, 0.84
MAX_CHARACTERS = 80


@cache
def _usual_font() -> Path:
    for name in USUAL_FONTS:
        try:
            return Path(str(ImageFont.truetype(name).path))
        except OSError:
            continue
    raise InputError("no usual font is installed for the caption: name one with --fonts")


def caption_ink(text: str, fonts: Path | None, width: int) -> Image.Image:
    """For a code `width` pixels wide. A long line is set smaller."""
    from dataset_utils.lettering.font_ink import line_of_text  # late: most codes have no caption

    too_long = InputError(f"the caption {text[:20]!r}... is too long for one line under the code")
    if len(text) > MAX_CHARACTERS:
        raise too_long
    try:
        ink = Image.fromarray(line_of_text(text, fonts or _usual_font(), round(LINE_HEIGHT * width)))
    except InputError as error:
        raise InputError(f"caption: {error}{'' if fonts else ': name another font with --fonts'}") from None
    if ink.height * WIDEST / ink.width < LEAST_LINE_HEIGHT:
        raise too_long
    ink.thumbnail((WIDEST * width, width), Image.Resampling.LANCZOS)
    return ink


def with_caption(
    image: Image.Image, ink: Image.Image, colour: np.ndarray, paper: np.ndarray | None
) -> Image.Image:
    if paper is not None and abs((paper - colour) @ LUMA) < 0.35:
        colour = np.full(3, paper @ LUMA < 0.5, np.float32)
    card = blank((image.width, image.height + round(BAND_HEIGHT * image.width)), paper)
    card.paste(image)
    top = image.height + round((LINE_HEIGHT * image.width - ink.height) / 2)
    letters = blank(ink.size, colour)
    letters.putalpha(ink)
    corner = (image.width - ink.width) // 2, top
    card.paste(letters, corner, None if paper is None else ink)
    return card
