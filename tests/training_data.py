"""Small data for training tests, made on the spot."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont


def make_training_data(folder: Path) -> Path:
    """`fonts/` with Pillow's own font, `crops/` with labelled words, and `clouds/` with pictures."""
    for name in ("fonts", "crops", "clouds"):
        (folder / name).mkdir(parents=True)
    font = ImageFont.load_default(36)
    (folder / "fonts" / "font.ttf").write_bytes(font.font_bytes)
    rng = np.random.default_rng(0)
    words = ["Market", "OPEN", "bakery", "Exit42"]
    for index, word in enumerate(words):
        ground, ink = ((20, 40, 120), (250, 230, 90)) if index % 2 else ((235, 235, 225), (150, 20, 20))
        crop = Image.new("RGB", (round(font.getlength(word)) + 16, 48), ground)
        ImageDraw.Draw(crop).text((8, 2), word, ink, font)
        crop.save(folder / "crops" / f"{word}.png")
        cloud = cv2.resize(rng.integers(256, size=(20, 20, 3), dtype=np.uint8), (320, 320))
        Image.fromarray(cloud).save(folder / "clouds" / f"{index}.png")
    (folder / "crops" / "labels.tsv").write_text("".join(f"{word}.png\t{word}\n" for word in words))
    return folder


def tiny_run(task: str, data: Path, *settings: str) -> list[str]:
    """The arguments of `train.py`."""
    folder = data / ("clouds" if task == "qr" else "crops")
    return [
        "--task",
        task,
        "--preset",
        "tiny",
        "--data",
        str(folder),
        "--set",
        f"fonts={data / 'fonts'}",
        *settings,
    ]
