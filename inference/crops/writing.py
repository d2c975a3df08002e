"""Writing a set line into a crop."""

from dataclasses import dataclass

import cv2
import numpy as np

from dataset_utils.lettering.glyphs import CAP_HEIGHT
from dataset_utils.lettering.printing import wear
from inference.crops.crop import Crop
from inference.crops.line import sampled
from inference.crops.look import inked
from inference.crops.setting import PAD, Setting
from inference.words.word import Word

MOST_WIDENING = 1.2
MOST_BLUR = 0.075  # of the line's height
SMALL_LETTERS = 0.75  # of that, since their counters are smaller
EDGE = 0.8  # pixels kept free of ink at the picture's sides


@dataclass(frozen=True)
class Touch:
    """How one picture departs from its crop."""

    size: float = 1.0
    length: float = 1.0
    slide: float = 0.5  # from the left to the right of the room that is spare
    drop: float = 0.0  # in heights
    strength: float = 1.0
    blur: float = 1.0
    rim: float = 1.0
    worn: bool = False


def _knots(
    crop: Crop, text: str, setting: Setting, size: float, touch: Touch
) -> tuple[np.ndarray, np.ndarray]:
    """Columns of the setting, and where along the line they go. An emblem parts the text in two."""
    first, last = PAD, setting.drawn.shape[1] - PAD
    slots, parts = np.array(crop.slots), [(first, last)]
    lefts, rights = setting.boxes[..., 0].min(1), setting.boxes[..., 0].max(1)
    order = [place for place in np.argsort(lefts) if not text[place].isspace()]
    ends, starts = np.maximum.accumulate(rights[order])[:-1], lefts[order][1:]
    if len(slots) == 2 and (starts > ends).any():
        wanted = first + (last - first) * np.ptp(slots[0]) / np.ptp(slots, axis=1).sum()
        faults = np.abs((ends + starts) / 2 - wanted) - 1.5 * (starts - ends)
        cut = np.argmin(np.where(starts > ends, faults, np.inf))
        parts = [(first, ends[cut]), (starts[cut], last)]
    else:
        slots = slots[[np.argmax(np.ptp(slots, axis=1))]]
    natural = np.ptp(parts, axis=1) * size * crop.line.size / CAP_HEIGHT
    scales = np.minimum(touch.length * np.ptp(slots, axis=1) / natural, MOST_WIDENING)
    lengths = natural * np.minimum(scales, 1.15 * scales.min())
    begins = slots[:, 0] + (np.ptp(slots, axis=1) - lengths) * (
        touch.slide if len(slots) == 1 else np.array([1, 0])
    )
    return np.ravel(parts).astype(float), np.stack([begins, begins + lengths], 1).ravel()


def _upright_fit(crop: Crop, setting: Setting, touch: Touch) -> tuple[float, float]:
    """The size and drop that keep the ink within the crop's room and its picture."""
    line, (top, bottom) = crop.line, setting.reach
    x = np.linspace(crop.slots[0][0], crop.slots[-1][1], 9)
    base, height = np.polyval(line.base, x), np.polyval(line.height, x)
    ceiling = max(crop.room[0] - 0.05, ((EDGE - base) / height).max())
    floor = min(crop.room[1] + 0.12, ((len(crop.ground) - EDGE - base) / height).min())
    size = max(min(touch.size, (floor - ceiling) / (bottom - top)), 0.2)
    drop = touch.drop - (1 - size) / 2
    return size, min(max(drop, ceiling - size * top), floor - size * bottom)


def write(crop: Crop, text: str, setting: Setting, touch: Touch, rng: np.random.Generator) -> Word:
    line, look, rows = crop.line, crop.look, len(crop.ground)
    size, drop = _upright_fit(crop, setting, touch)
    columns, places = _knots(crop, text, setting, size, touch)
    heads = line.points(places[[0, 0, -1, -1]], np.tile(setting.reach, 2) * size + drop)[0]
    over = max(EDGE - heads.min(), 0), max(heads.max() + EDGE - line.width, 0)
    places = np.interp(places, places[[0, -1]], (places[0] + over[0], places[-1] - over[1]))
    per_column = np.ptp(places[:2]) / np.ptp(columns[:2])
    columns = np.r_[0, columns, columns[-1] + PAD]
    places = np.r_[places[0] - PAD * per_column, places, places[-1] + PAD * per_column]

    along, down = line.grid(rows)
    x, y = np.interp(along, places, columns), setting.baseline + (down - drop) / size * CAP_HEIGHT
    scales = np.array([per_column, size * line.size / CAP_HEIGHT])
    shrink = np.minimum(1.5 * scales, 1)
    layers = np.dstack([setting.drawn, setting.copied])
    small_size = np.maximum(np.rint(layers.shape[1::-1] * shrink), 1).astype(int)
    shrink = small_size / layers.shape[1::-1]
    small = cv2.resize(layers, small_size.tolist(), interpolation=cv2.INTER_AREA)
    drawn, copied = cv2.split(sampled(small, x * shrink[0], y * shrink[1]))
    if len(places) == 6:  # the gap between two letters is stretched over the emblem
        clear = (along < places[2] + 1) | (along > places[3] - 1)
        drawn, copied = drawn * clear, copied * clear
    mask = np.maximum(drawn, copied)

    blur = touch.blur * min(
        look.blur, MOST_BLUR * size * line.size * (1 if text == text.upper() else SMALL_LETTERS)
    )
    if blur > 0.25:
        drawn = cv2.GaussianBlur(drawn, (0, 0), blur, borderType=cv2.BORDER_CONSTANT)
    # The ink's colour was measured in the middle of strokes, after their blur.
    if (strokes := drawn[drawn > 0.1]).size:
        drawn = np.minimum(drawn / max(np.quantile(strokes, 0.85), 0.5), 1)
    grain = cv2.GaussianBlur(rng.standard_normal(mask.shape, np.float32), (0, 0), max(blur, 0.6))
    strength = touch.strength * (1 + look.grain * grain / grain.std() * (drawn > copied))
    period = setting.period * scales.min()
    if touch.worn:
        strength *= 1 - wear(rows, mask.shape[1], period, rng)
    ink = np.maximum(drawn, copied).astype(np.float32)
    picture = inked(crop.ground, look.colours, ink, touch.rim * look.rim, line.size, strength)

    corners = line.points(
        np.interp(setting.boxes[..., 0], columns, places),
        (setting.boxes[..., 1] - setting.baseline) / CAP_HEIGHT * size + drop,
    )
    boxes = np.stack(corners, -1).astype(np.float32)
    return Word(text, picture, np.rint(255 * mask).astype(np.uint8), boxes, period)
