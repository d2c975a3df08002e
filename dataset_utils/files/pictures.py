"""Finding and opening pictures as people save them."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from config import InputError

MAX_PIXELS = 80_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF")
SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".avif")
LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def find_files(path: Path, suffixes: tuple[str, ...], kind: str) -> list[Path]:
    """The file itself, or the files of that kind below a folder, without hidden and stray ones."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path} does not exist")
    found = sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and file.is_file()
    )
    if not found:
        raise InputError(f"{path} holds no {kind} ({', '.join(suffixes)})")
    return found


def find_pictures(path: Path) -> list[Path]:
    return find_files(path, SUFFIXES, "pictures")


def read_rgba(path: Path, longest_side: int = 2048) -> Image.Image:
    """The picture upright and in 8 bits, shrunk to at most `longest_side`."""
    try:
        with Image.open(path, formats=FORMATS) as file:
            if file.width * file.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            file.draft(None, (longest_side, longest_side))
            picture = ImageOps.exif_transpose(file)
            if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
                picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
            picture = picture.convert("RGBA")
    except Image.DecompressionBombError:
        raise InputError(f"{path} is over the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"cannot read the picture {path}: {error}") from None
    picture.thumbnail((longest_side, longest_side))
    return picture


def read_picture(path: Path, longest_side: int = 2048) -> np.ndarray:
    """RGB bytes [height, width, 3], with transparency shown over white."""
    picture = read_rgba(path, longest_side)
    return np.array(Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB"))


def encoded(picture: np.ndarray, kind: str, **options: int) -> bytes:
    content = io.BytesIO()
    Image.fromarray(picture).save(content, kind, **options)
    return content.getvalue()
