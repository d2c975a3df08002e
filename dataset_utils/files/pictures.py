"""Finding and opening pictures as people save them."""

import io
import struct
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from dataset_utils.user_input import InputError

MAX_PIXELS = 80_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF")
SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".png",
    ".webp",
    ".tif",
    ".tiff",
    ".bmp",
    ".gif",
    ".avif",
    ".heic",
    ".heif",
    ".svg",
)
FORMATS_THAT_WORK = f"use {', '.join(FORMATS)}, HEIC or SVG"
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
    """The picture upright and in 8 bits, shrunk to at most `longest_side`. An SVG is drawn at that size."""
    try:
        if path.suffix.lower() == ".svg":
            from dataset_utils.files.svg import draw_svg

            return draw_svg(path, longest_side)
        with _deep_tiff(path) or _opened(path) as file:
            _require_size(*file.size)
            file.draft(None, (longest_side, longest_side))
            picture = ImageOps.exif_transpose(file)
            if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
                picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
            picture = picture.convert("RGBA")
    except Image.DecompressionBombError:
        raise InputError(f"{path} is over the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise InputError(f"cannot read the picture {path}: {FORMATS_THAT_WORK}") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, struct.error) as error:
        if cause := getattr(error, "strerror", None):
            raise InputError(f"cannot read the picture {path}: {cause}") from None
        cause = " ".join(str(error).split())
        raise InputError(f"cannot read the picture {path} ({cause}): {FORMATS_THAT_WORK}") from None
    picture.thumbnail((longest_side, longest_side))
    return picture


def _opened(path: Path) -> Image.Image:
    try:
        return Image.open(path, formats=FORMATS)
    except UnidentifiedImageError:
        import pi_heif  # few runs need its libraries

        pi_heif.register_heif_opener()
        return Image.open(path, formats=["HEIF"])


def _deep_tiff(path: Path) -> Image.Image | None:
    """A grey or RGB TIFF of over 8 bits. Pillow would clip it, keep only its high bytes, or not open it."""
    with path.open("rb") as file:
        if file.read(4) not in (b"II*\0", b"MM\0*"):
            return None
        file.seek(0)
        tags = Image.Exif()
        tags.load_from_fp(file)
        if np.max(tags.get(Tag.BitsPerSample, 1)) <= 8 or tags.get(Tag.PhotometricInterpretation) not in (
            1,
            2,
        ):
            return None
        _require_size(tags.get(Tag.ImageWidth, 0), tags.get(Tag.ImageLength, 0))
    import cv2

    stored = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if stored is None:
        raise UnidentifiedImageError
    if stored.ndim == 2:
        return Image.fromarray(_in_eight_bits(stored))
    return Image.fromarray(np.dstack([_in_eight_bits(stored[..., 2::-1]), _in_eight_bits(stored[..., 3:])]))


def _in_eight_bits(stored: np.ndarray) -> np.ndarray:
    """Such files do not state their range, so white is the least usual one that fits."""
    levels = np.nan_to_num(stored.astype(np.float32), copy=False, posinf=0, neginf=0)
    brightest = float(levels.max(initial=0))
    if stored.dtype.kind == "f" and brightest < 16:  # highlights may go beyond 1
        white = 1.0
    else:
        white = next((2.0**bits - 1 for bits in (8, 12, 16) if brightest < 2**bits), brightest)
    return (levels * (255 / white)).round().clip(0, 255).astype(np.uint8)


def _require_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError


def read_picture(path: Path, longest_side: int = 2048) -> np.ndarray:
    """RGB bytes [height, width, 3], with transparency shown over white."""
    picture = read_rgba(path, longest_side)
    return np.array(Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB"))


def encoded(picture: np.ndarray, kind: str, **options: int) -> bytes:
    content = io.BytesIO()
    Image.fromarray(picture).save(content, kind, **options)
    return content.getvalue()
