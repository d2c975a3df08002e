"""Text boxes rendered from fonts, in a style that a few numbers decide."""

import cv2
import numpy as np

from config import WORD_HEIGHT
from dataset_utils.batches.fixed_pitch import CHARACTER_WIDTH
from lettering.atlas import Atlas
from lettering.glyphs import BORDER

STYLE_NUMBERS = 12  # and then one for each typeface
MAX_FACES = 8
CAP_HEIGHT, BASELINE = 40, 51  # pixels
WIDTH_OF_CAP = 33  # pixels across for a cap height, before a glyph is fitted into its cell
FROM_CHROMA = np.array(
    [[1.402, -0.714, 0], [0, -0.344, 1.772]], np.float32
)  # Cr and Cb, which leave luma alone


def _letters(atlas: Atlas, text: str, face: int, width: int, stretch: float) -> np.ndarray:
    """Ink from 0 to 1, with each glyph in the middle of its own cell."""
    ink = np.zeros((WORD_HEIGHT, width), np.float32)
    for cell, character in enumerate(text):
        place = atlas.alphabet.index(character)
        _, top, log_width, log_height, _ = atlas.metrics[face, place]
        across = int(np.clip(stretch * WIDTH_OF_CAP * np.exp(log_width), 2, CHARACTER_WIDTH - 3))
        upper = int(np.clip(BASELINE + top * CAP_HEIGHT, 0, WORD_HEIGHT - 2))
        down = int(np.clip(CAP_HEIGHT * np.exp(log_height), 2, WORD_HEIGHT - upper))
        left = cell * CHARACTER_WIDTH + (CHARACTER_WIDTH - across) // 2
        square = atlas.squares[face, place, BORDER:-BORDER, BORDER:-BORDER]
        glyph = cv2.resize(square, (across, down), interpolation=cv2.INTER_AREA)
        ink[upper : upper + down, left : left + across] = glyph / 255
    return ink


def styled_box(atlas: Atlas, text: str, style: np.ndarray, width: int) -> np.ndarray:
    """Render `text` as RGB in [-1, 1]. `style` holds numbers of about unit deviation."""
    polarity, level, contrast, weight, slant, size, blur, stretch = np.tanh(style[[0, 3, 8, 4, 5, 9, 10, 11]])
    face = int(np.argmax(style[STYLE_NUMBERS:]))
    ink = _letters(atlas, text, face, width, 1 + 0.15 * stretch)
    ink = np.clip(5 * (cv2.GaussianBlur(ink, (0, 0), 1.5) - 0.42 + 0.2 * weight) + 0.5, 0, 1)
    shear, scale, middle = 0.22 * slant * abs(slant), 1 - 0.12 * size, WORD_HEIGHT / 2
    to_source = np.array([[1, shear, -shear * middle], [0, scale, (1 - scale) * middle]], np.float32)
    ink = cv2.warpAffine(ink, to_source, (width, WORD_HEIGHT), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    ink = cv2.GaussianBlur(ink, (0, 0), 1.1 + 0.7 * blur)[..., None]
    # Steep, so that few styles lie between dark and light letters.
    apart = np.tanh(20 * polarity) * (0.48 + 0.2 * contrast)
    ground = 0.3 * level - apart + 0.13 * style[1:3] @ FROM_CHROMA
    letters = 0.3 * level + apart + 0.1 * style[6:8] @ FROM_CHROMA
    return np.clip(ground + ink * (letters - ground), -1, 1).astype(np.float32)
