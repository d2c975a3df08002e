"""Finding and opening pictures as people save them."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps, ImageSequence, ImageStat, PngImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from plumbing.errors import NOTICES, InputError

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
ANIMATED, MAX_FRAMES = ("GIF", "WEBP", "PNG", "AVIF"), 300
FORMATS_THAT_WORK = f"use {', '.join(FORMATS)}, HEIC or SVG"
OWN_INFO = "scangan:"  # starts the keys of the only metadata that is read and written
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


@contextmanager
def opened_picture(path: Path, svg_side: int) -> Iterator[Image.Image]:
    """Open a picture as its file holds it. Whatever goes wrong in decoding it becomes an `InputError`."""
    try:
        if path.suffix.lower() == ".svg":
            from plumbing.svg import draw_svg

            yield draw_svg(path, svg_side)
            return
        with _deep_tiff(path) or _opened(path) as file:
            _require_size(*file.size)
            yield file
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(f"{path} is over the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise InputError(f"cannot read the picture {path}: {FORMATS_THAT_WORK}") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, struct.error) as error:
        if cause := getattr(error, "strerror", None):
            raise InputError(f"cannot read the picture {path}: {cause}") from None
        cause = " ".join(str(error).split())
        raise InputError(f"cannot read the picture {path} ({cause}): {FORMATS_THAT_WORK}") from None


def read_rgba(path: Path, longest_side: int = 2048, keep_profile: bool = False) -> Image.Image:
    """Read a picture upright, in 8-bit sRGB, and at most `longest_side` across. An SVG is drawn at that size.

    With `keep_profile`, a picture in another RGB space stays in it, and has the profile in its `info`.
    """
    with opened_picture(path, longest_side) as file:
        file.draft(None, (longest_side, longest_side))
        picture = ImageOps.exif_transpose(_shown_frame(file, path))
        if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey, not scale it
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        profile = file.info.get("icc_profile") or b""
        keeps = keep_profile and profile[16:19] == b"RGB"
        picture = in_srgb(picture, None if keeps else profile)
        picture.info |= {"icc_profile": profile} if keeps else {}
    picture.thumbnail((longest_side, longest_side))
    return picture


def frame_count(path: Path) -> int:
    if path.suffix.lower() == ".svg":
        return 1
    with opened_picture(path, 1) as file:
        return getattr(file, "n_frames", 1) if file.format in ANIMATED else 1


def read_frames(path: Path, size: tuple[int, int]) -> Iterator[tuple[Image.Image, int]]:
    """Read an animation's frames as `read_rgba` would, at one size, each with its time in milliseconds."""
    with opened_picture(path, 1) as file:
        profile = file.info.get("icc_profile")
        for frame in ImageSequence.Iterator(file):
            picture, duration = (
                in_srgb(ImageOps.exif_transpose(frame), profile),
                frame.info.get("duration", 0),
            )
            yield picture.resize(size), round(duration) if duration > 10 else 100  # as browsers do


def _shown_frame(file: Image.Image, path: Path) -> Image.Image:
    """Go to an animation's fullest frame, if its first is blank or has hardly faded in."""
    if file.format not in ANIMATED or not getattr(file, "is_animated", False):
        return file
    count = min(MAX_FRAMES, 10 * MAX_PIXELS // (file.width * file.height))
    frames = islice(ImageSequence.Iterator(file), count)
    details = [sum(ImageStat.Stat(frame.convert("RGBA").convert("RGBa")).stddev) for frame in frames]
    file.seek(int(np.argmax(details)) if details[0] < 0.5 * max(details) else 0)
    if file.tell():
        NOTICES.info("Using frame %d of %s, since the first shows little", file.tell() + 1, path)
    return file


def in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    """Convert a picture from its own ICC profile to sRGB, as RGBA."""
    mode = picture.mode if picture.mode == "CMYK" else "L" if picture.mode in ("1", "L", "LA") else "RGB"
    converted = picture.convert("RGBA")
    if profile and (transform := _to_srgb(profile, mode)):
        alpha, converted = converted.getchannel("A"), transform.apply(picture.convert(mode))
        converted.putalpha(alpha)
    converted.info = {key: value for key, value in picture.info.items() if str(key).startswith(OWN_INFO)}
    return converted


@lru_cache(8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Build the conversion. Like a browser, this passes over a profile that does not suit its picture."""
    try:
        own, srgb = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
        return ImageCms.buildTransform(own, srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except OSError, ImageCms.PyCMSError:
        return None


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
    planes = [stored] if stored.ndim == 2 else [stored[..., 2::-1], stored[..., 3:]]
    pixels = np.dstack(list(map(_in_eight_bits, planes)))
    picture = Image.fromarray(pixels[..., 0] if stored.ndim == 2 else pixels)
    picture.info["icc_profile"] = tags.get(Tag.InterColorProfile)
    return picture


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


def on_contrasting_ground(picture: Image.Image) -> np.ndarray:
    """Flatten an RGBA picture of text: on black if its letters are pale, and on white if they are dark."""
    if picture.getchannel("A").getextrema()[0] == 255:
        return np.array(picture.convert("RGB"))
    pixels = np.asarray(picture.resize((64, 64), Image.Resampling.BOX), np.float32).reshape(-1, 4)
    is_pale = pixels[:, 3] @ (pixels[:, :3] @ LUMA - 150) > 0
    ground = Image.new("RGBA", picture.size, "black" if is_pale else "white")
    return np.array(Image.alpha_composite(ground, picture).convert("RGB"))


def bare_png(picture: Image.Image) -> bytes:
    """Encode a picture without loss, and without any metadata but ScanGAN's own."""
    notes = PngImagePlugin.PngInfo()
    for key in (key for key in picture.info if str(key).startswith(OWN_INFO)):
        notes.add_text(str(key), picture.info[key], zip=True)
    return encoded(np.asarray(picture), "PNG", pnginfo=notes, compress_level=1)


def encoded(picture: np.ndarray, kind: str, **options: object) -> bytes:
    content = io.BytesIO()
    Image.fromarray(picture).save(content, kind, **options)
    return content.getvalue()
