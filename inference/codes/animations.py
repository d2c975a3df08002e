"""Animated files, written a frame at a time so that memory does not grow with their length."""

import io
import tempfile
import threading
from collections.abc import Sequence

import numpy as np
from PIL import GifImagePlugin, Image

GIF_COLOURS, PALETTE_FRAMES = 48, 6
WEBP_QUALITY = 72


class Reel(Sequence[Image.Image]):
    """RGB frames of one size, kept in a temporary file. Threads may share it."""

    def __init__(self, count: int) -> None:
        self._count, self._size, self._turn = count, (0, 0), threading.Lock()
        self._file = tempfile.TemporaryFile()  # noqa: SIM115

    def close(self) -> None:
        self._file.close()

    def __len__(self) -> int:
        return self._count

    def __setitem__(self, index: int, frame: Image.Image) -> None:
        with self._turn:
            self._size = frame.size
            self._file.seek(index * 3 * frame.width * frame.height)
            self._file.write(frame.tobytes())

    def __getitem__(self, index: int) -> Image.Image:  # type: ignore[override]
        with self._turn:
            self._file.seek(range(self._count)[index] * (length := 3 * self._size[0] * self._size[1]))
            return Image.frombytes("RGB", self._size, self._file.read(length))


class _Frames(Image.Image):
    """Pillow would hold a list of frames whole, but seeks through an animation."""

    def __init__(self, frames: Sequence[Image.Image]) -> None:
        super().__init__()
        self._frames, self.n_frames = frames, len(frames)
        self.seek(0)

    def seek(self, frame: int) -> None:
        image, self._place = self._frames[frame], frame
        self.im, self._mode, self._size = image.im, image.mode, image.size

    def tell(self) -> int:
        return self._place


def webp(frames: Sequence[Image.Image], durations: Sequence[int], lossless: bool = False) -> bytes:
    # With key frames alone the encoder tries each frame once, and its errors do not flicker in patches.
    options = {"quality": WEBP_QUALITY, "method": 2, "kmax": 1, "lossless": lossless, "loop": 0}
    _Frames(frames).save(file := io.BytesIO(), "WEBP", save_all=True, duration=list(durations), **options)
    return file.getvalue()


def gif_palette(frames: Sequence[Image.Image]) -> Image.Image:
    chosen = range(0, len(frames), len(frames) // PALETTE_FRAMES + 1)
    samples = Image.fromarray(np.vstack([np.asarray(frames[one])[::2, ::2] for one in chosen]))
    return samples.quantize(GIF_COLOURS if len(frames) > 1 else 256, Image.Quantize.MAXCOVERAGE, 2)


def gif(frames: Sequence[Image.Image], durations: Sequence[int], palette: Image.Image | None = None) -> bytes:
    """One palette serves every frame, without dithering, since either would flicker."""
    palette = palette or gif_palette(frames)
    parts: list[bytes] = []
    for frame, duration in zip(frames, durations, strict=True):
        indexed = frame.quantize(palette=palette, dither=Image.Dither.NONE)
        if not parts:
            parts += GifImagePlugin.getheader(indexed.copy(), None, {"loop": 0, "duration": duration})[0]
        parts += GifImagePlugin.getdata(indexed, duration=duration)
    return b"".join([*parts, b";"])
