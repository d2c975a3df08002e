"""Pictures of printed tags, whose every part is known."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

GROUND, INK, EMBLEM = (235, 225, 180), (20, 30, 110), (230, 40, 30)
LINE_ROWS = slice(22, 53)  # of a tag; its small print and frame lie beyond


def word(text, size=(200, 64), em=40, slope=0.0, blur=0.0, pitch=None):
    picture = Image.new("RGB", size, GROUND)
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(em)
    middle, base = size[0] / 2, size[1] / 2 + 0.36 * em
    if pitch:
        for place, character in enumerate(text):
            draw.text(
                (middle + pitch * (place - (len(text) - 1) / 2), base), character, INK, font, anchor="ms"
            )
    else:
        draw.text((middle, base), text, INK, font, anchor="ms")
    pixels = np.array(picture.rotate(-np.degrees(np.arctan(slope)), Image.BICUBIC, fillcolor=GROUND))
    return cv2.GaussianBlur(pixels, (0, 0), blur) if blur else pixels


def tag(left, right, emblem=False):
    picture = Image.new("RGB", (170, 72), GROUND)
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(34)
    draw.rectangle((0, 0, 169, 71), outline=INK, width=2)
    draw.text((85, 14), "property of the north depot", INK, ImageFont.load_default(10), anchor="ms")
    gap = 16 if emblem else 8
    draw.text((80 - gap, 50), left, INK, font, anchor="rs")
    draw.text((80 + gap, 50), right, INK, font, anchor="ls")
    if emblem:
        draw.ellipse((70, 28, 90, 48), EMBLEM)
    return np.array(picture)


def tag_folder(folder, count=50):
    """Returns each tag's text."""
    folder.mkdir(exist_ok=True)
    rng, texts = np.random.default_rng(0), []
    for index in range(count):
        left, right = "".join(rng.choice(list("AEHKR"), 2)), "".join(rng.choice(list("23479"), 3))
        Image.fromarray(tag(left, right)).save(folder / f"{index:02}.png")
        texts.append(f"{left} {right}")
    return texts
