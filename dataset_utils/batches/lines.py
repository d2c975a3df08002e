"""Rendered crops whose main lines are known exactly, for teaching the line finder."""

import string
from collections.abc import Sequence

import cv2
import numpy as np

from config import ASCII
from dataset_utils.sources.texts import random_text
from lettering.atlas import Atlas
from lettering.camera import clouds, colour_plainly, photograph, random_colour, tinted
from lettering.glyphs import CAP_HEIGHT
from lettering.printing import wear
from lettering.signs import unevenly_lit
from plumbing.pictures import LUMA

# Every 200th Han character stands for scripts whose characters have several parts.
SQUARE_LETTERS = "".join(map(chr, range(0x4E2D, 0x9FA0, 200)))
ALPHABET = ASCII + "äöüßÄÖÜéèç·\u2014" + SQUARE_LETTERS
CODES = (string.digits, string.digits + string.ascii_uppercase, string.ascii_uppercase)
BETWEEN_WORDS = (*" " * 14, ". ", ", ", " : ", "   : ", "-", " - ", "\u2014", " \u2014 ", ".  . ")
UNIT = 24  # pixels to a cap height, on the sheet where a crop is laid out
INK, BAND, CENTRES, OTHER_TEXT = range(4)  # the sheet's planes; the finder learns the first three


def _text(rng: np.random.Generator, length: int) -> str:
    kind = rng.random()
    if kind < 0.55:
        text = ""
        while len(text) < length:
            text += random_text(rng) + str(rng.choice(BETWEEN_WORDS))
        text = text if rng.random() < 0.9 else text.translate(str.maketrans("aouAOUes", "äöüÄÖÜéß"))
    else:
        letters = rng.choice(list(CODES[rng.integers(3)]), length)
        if kind > 0.88:
            count = 1 if rng.random() < 0.6 else length
            letters[:count] = rng.choice(list(SQUARE_LETTERS), count)
        cut = int(rng.integers(1, length))
        text = "".join([*letters[:cut], str(rng.choice(["", "", " ", "  ", "-", "·", "."])), *letters[cut:]])
    return text[: length + 1].strip() or "A"


def _line(atlas: Atlas, rng: np.random.Generator, length: int) -> tuple[np.ndarray, list[float]]:
    """Draw a line's planes, with its baseline 1.5 units down. Also returns the middles of its wide gaps."""
    while not len(faces := atlas.faces_for(text := _text(rng, length))):
        pass
    face = int(rng.choice(faces))
    ink = atlas.ink(text, face, rng.choice([0, 0, -0.07, 0.1, 0.25]) * rng.random())
    scale, inked = UNIT / CAP_HEIGHT, np.array([not one.isspace() for one in text])
    baseline = ink.boxes[0, 0, 1] - atlas.metrics[face, atlas.alphabet.index(text[0]), 1] * CAP_HEIGHT
    pixels = cv2.resize(np.pad(ink.pixels, 3), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    planes = np.zeros((2 * UNIT, pixels.shape[1], 4), np.uint8)
    view = np.array([[1, 0, 0], [0, 1, 1.5 * UNIT - (baseline + 3) * scale]])
    planes[..., INK] = cv2.warpAffine(pixels, view, planes.shape[1::-1])
    edges, across = (ink.boxes[:, [0, 1], 0] + 3) * scale, np.arange(pixels.shape[1]) + 0.5
    offsets = (across[:, None] - edges[inked].mean(1)) / (0.13 * np.ptp(edges[inked], axis=1) + 0.9)
    planes[UNIT // 2 : 3 * UNIT // 2, :, BAND] = 255
    planes[UNIT // 2 : 3 * UNIT // 2, :, CENTRES] = 255 * np.exp(-0.5 * offsets**2).max(1)
    return planes, edges[~inked].mean(1).tolist()


def _paste(sheet: np.ndarray, planes: np.ndarray, left: float, top: float, scale: float = 1.0) -> None:
    planes = (
        cv2.resize(planes, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) if scale < 1 else planes
    )
    moved = cv2.warpAffine(planes, np.array([[1.0, 0, left], [0, 1, top]]), sheet.shape[1::-1])
    np.maximum(sheet, moved, out=sheet)


def _as_other_text(planes: np.ndarray) -> np.ndarray:
    return np.dstack([0 * planes[..., :3], planes[..., INK]])


def _layout(atlas: Atlas, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """Lay out one or two main lines among others. Returns the sheet, their box and the places of gaps."""
    first, gaps = _line(atlas, rng, int(rng.choice([2, 4, 5, 6, 7, 7, 8, 10, 13, 16])))
    margin = 3 * UNIT
    sheet = np.zeros((7 * UNIT, first.shape[1] + 2 * margin, 4), np.uint8)
    _paste(sheet, first, margin, 2.5 * UNIT)
    box = np.array([margin, 3 * UNIT, margin + first.shape[1], 4 * UNIT], float)
    if rng.random() < 0.1:
        second, scale = _line(atlas, rng, int(rng.integers(2, 6)))[0], rng.uniform(0.75, 1)
        scale = max(min(scale, 1.2 * first.shape[1] / second.shape[1]), 0.7)
        box[1] -= UNIT * (scale + rng.uniform(0.15, 0.45))
        _paste(
            sheet, second, (sheet.shape[1] - scale * second.shape[1]) / 2, box[1] - scale * UNIT / 2, scale
        )
    has_small_print = rng.random() < 0.4
    for edge, way in ((box[1], -1), (box[3], 1)):
        if rng.random() < (0.85 if has_small_print else 0.2):
            scale = rng.uniform(0.15, 0.5) if has_small_print else 1
            other = _as_other_text(_line(atlas, rng, int(rng.integers(4, 16)))[0])
            middle = edge + way * UNIT * (
                scale / 2 + rng.uniform(*(0.07, 0.4) if has_small_print else (0.3, 0.7))
            )
            left = rng.uniform(0.3, 0.7) * sheet.shape[1] - scale * other.shape[1] / 2
            _paste(sheet, other, left, middle - scale * UNIT, scale)
    is_loose = has_small_print or (rng.random() < 0.3 and not sheet[..., OTHER_TEXT].any())
    spare = rng.uniform(0.15, 1.0, 4) if is_loose else rng.uniform(-0.02, 0.45, 4)
    spare[::2] += (rng.random() < 0.2) * rng.uniform(0, 0.2) * first.shape[1] / UNIT
    if rng.random() < 0.25:  # a short text at one side of its crop, or a part of a longer line
        spare[rng.choice([0, 2])] = rng.uniform(-0.5, 2)
    beside = [margin + gap for gap in gaps] + [box[0] - 0.6 * UNIT, box[2] + 0.6 * UNIT]
    return sheet, box + UNIT * spare * (-1, -1, 1, 1), beside


def _clutter(
    sheet: np.ndarray, window: np.ndarray, beside: list[float], rng: np.random.Generator
) -> np.ndarray:
    """Draw frames, emblems, bolts and rules as four planes: three colours' covers, and the surround."""
    layers = [np.zeros(sheet.shape[:2], np.uint8) for _ in range(4)]
    if rng.random() < 0.45:
        frame = window + rng.uniform(-2, 7, 4) * (1, 1, -1, -1)
        if rng.random() < 0.5:  # a sign that hugs its text, in a box that is too large
            rows, columns = np.nonzero(sheet[..., INK] | sheet[..., BAND])
            frame = (columns.min(), rows.min(), columns.max(), rows.max()) + rng.uniform(1, 9, 4) * (
                -1,
                -1,
                1,
                1,
            )
        first, last = frame.astype(int).reshape(2, 2).tolist()
        cv2.rectangle(layers[0], first, last, (255 * (rng.random() < 0.7),), int(rng.integers(1, 4)))
        layers[3] += np.uint8(255 * (rng.random() < 0.6))
        cv2.rectangle(layers[3], first, last, (0,), -1)
    for x in (x for x in beside if rng.random() < 0.25):
        reach = UNIT * rng.uniform((0.12, 0.15), (0.4, 0.55))
        for _ in range(rng.integers(1, 4)):
            angles = np.sort(rng.uniform(0, 2 * np.pi, 12))
            points = np.stack([np.cos(angles), np.sin(angles)], 1) * reach * rng.uniform(0.5, 1, (12, 1))
            cv2.fillPoly(layers[rng.integers(3)], [(points + (x, 3.5 * UNIT)).astype(np.int32)], (255,))  # noqa: RUF005
            reach *= 0.6
    for _ in range(rng.choice([0, 0, 1, 3])):
        start = rng.uniform(window[:2], window[2:])
        end = start + rng.normal(0, rng.choice([0.1, 20, 150]), 2) * (1, float(rng.choice([0.02, 0.5])))
        thickness, layer = int(rng.choice([1, 2, 4, 7])), layers[rng.integers(3)]
        cv2.line(
            layer,
            start.astype(int).tolist(),
            end.astype(int).tolist(),
            (int(rng.integers(60, 256)),),
            thickness,
        )
    clear = 255 - cv2.dilate(sheet[..., INK], np.ones((3, 3), np.uint8))
    return cv2.merge([cv2.min(layer, clear) for layer in layers])


def _coloured(
    planes: np.ndarray, clutter: np.ndarray, grounds: Sequence[np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    ink, (height, width) = np.ascontiguousarray(planes[..., INK]), planes.shape[:2]
    letters = np.maximum(ink, planes[..., OTHER_TEXT])
    if rng.random() < 0.2:
        letters = (letters * (1 - wear(height, width, rng.uniform(5, 12), rng))).astype(np.uint8)
    is_relief, kind = rng.random() < 0.2, rng.random()
    if kind < 0.2:  # print, at times cut to black and white
        rough = letters + rng.choice([0, 25]) * clouds(height, width, 2, rng)[..., 0]
        letters = np.uint8(255) * (rough > rng.uniform(70, 170)) if kind < 0.06 else letters
        paper, colour = (np.full(3, rng.uniform(*tones)) for tones in ((190, 255), (0, 150)))
        picture = tinted(np.full((height, width, 3), paper, np.uint8), letters, colour)
    else:
        picture = colour_plainly(letters * (not is_relief), rng)
        colour = picture[letters > 0.7 * letters.max()].mean(0) if letters.any() else random_colour(rng)
        if len(grounds) and rng.random() < 0.5:
            ground = grounds[int(rng.integers(len(grounds)))]
            top, left = rng.integers(np.subtract(ground.shape[:2], (height, width)) + 1)
            share = rng.uniform(0.1, 0.9 if is_relief else 0.6) * (1 - letters / 255 * (not is_relief))
            part, share = ground[top : top + height, left : left + width], share.astype(np.float32)
            picture = cv2.blendLinear(part, picture, share, 1 - share)
        if is_relief:
            picture = _embossed(picture, letters, rng)
    *covers, surround = cv2.split(clutter)
    for cover in covers:
        if cover.any():
            picture = tinted(picture, cover, colour if rng.random() < 0.4 else random_colour(rng))
    if surround.any():
        scenery = random_colour(rng) + rng.uniform(0, 45) * clouds(height, width, rng.uniform(3, 30), rng)
        share = surround / np.float32(255)
        picture = cv2.blendLinear(scenery.clip(0, 255).astype(np.uint8), picture, share, 1 - share)
    return unevenly_lit(picture, rng) if rng.random() < 0.3 else picture


def _embossed(picture: np.ndarray, letters: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Raise the letters under a slanting light, with foil on their tops that may have worn off."""
    relief = cv2.GaussianBlur(letters / np.float32(255), (0, 0), rng.uniform(0.7, 1.6))
    down, across = np.gradient(relief)
    angle, steepness = rng.uniform(0, 2 * np.pi), np.hypot(down, across)
    lit = (np.cos(angle) * across + np.sin(angle) * down - rng.uniform(-0.3, 0.8) * steepness) / (
        steepness.max() + 1e-3
    )
    foil = relief**2 * (rng.uniform(0, 1) + 0.4 * clouds(*letters.shape, 9, rng)[..., 0]).clip(0, 1)  # type: ignore[call-arg]
    tone = np.full(3, rng.choice([20, 200, 240])) + rng.normal(0, 12, 3)
    picture = tinted(picture, 255 * foil, tone.clip(0, 255))
    shade = (lit * rng.uniform(40, 130) * (0.5 + picture @ LUMA / 255)).astype(np.float32)
    return cv2.add(picture, cv2.merge([shade] * 3), dtype=cv2.CV_8U)


def _crop(
    atlas: Atlas, grounds: Sequence[np.ndarray], rng: np.random.Generator, size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    (height, width), (sheet, window, beside) = size, _layout(atlas, rng)
    clutter = _clutter(sheet, window, beside, rng)
    across, down = window[2:] - window[:2]
    # Letters may be half or twice as wide as their typeface's, and beyond that the window gives way.
    wanted = np.clip(across, 0.55 * down * width / height, 2.0 * down * width / height)
    window[0] += rng.random() * (across - wanted)
    window[2] = window[0] + wanted
    corners = window[[[0, 1], [2, 1], [2, 3], [0, 3]]] + rng.normal(0, rng.choice([0.3, 2.0]), (4, 2))
    rise, lean = (
        rng.normal(0, rng.choice([0.01, 0.07])) * wanted,
        rng.normal(0, rng.choice([0.02, 0.15])) * down,
    )
    corners += np.array([[lean, rise], [lean, -rise], [-lean, -rise], [-lean, rise]]) / 2
    corners[:, 1] += np.array([-1, -1, 1, 1]) * abs(rise) * rng.uniform(0.2, 0.5)
    frame = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    view = cv2.getPerspectiveTransform(corners.astype(np.float32), frame)
    planes, clutter = (cv2.warpPerspective(one, view, (width, height)) for one in (sheet, clutter))
    if rng.random() < 0.03:  # nothing to find
        planes[..., :OTHER_TEXT] = planes[..., OTHER_TEXT] = 0
    faults = float(rng.choice([0.5, 1.0, 1.6]))
    picture = photograph(
        _coloured(planes, clutter, grounds, rng), 0.36 * UNIT * height / down, rng, faults, faults
    )
    return cv2.resize(picture, (width, height)), planes[..., :OTHER_TEXT]


def line_batch(
    atlas: Atlas, grounds: Sequence[np.ndarray], rng: np.random.Generator, count: int, size: tuple[int, int]
) -> dict[str, np.ndarray]:
    pictures, masks = map(
        np.stack, zip(*(_crop(atlas, grounds, rng, size) for _ in range(count)), strict=True)
    )
    return {"pictures": pictures, "masks": masks}
