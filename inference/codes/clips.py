"""An animated picture, framed once for all of its frames."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from plumbing.pictures import bare_png, read_frames
from qr_codes.subject import MAPS, framing

CLIP_PX = 720


class Clip:
    """Its frames are kept packed. `mean` is what the code's modules follow."""

    def __init__(self, path: Path, still: Image.Image, focus: Sequence[float] | None) -> None:
        cut: Callable[[Image.Image], Image.Image] = framing(still, focus, CLIP_PX)
        self._frames, self.durations, info = list[bytes](), list[int](), cut(still).info
        total = np.zeros((*cut(still).size, 4))
        start = 0
        for place, (frame, duration) in enumerate(read_frames(path, still.size)):
            if place == start and frame.tobytes() != still.tobytes():
                start += 1
            self._frames.append(bare_png(square := cut(frame)))
            self.durations.append(duration)
            total += np.asarray(square.convert("RGBa"))
        # Previews show only the first frame, so a clip that fades in starts at the one that `still` is.
        self._frames = self._frames[start:] + self._frames[:start]
        self.durations = self.durations[start:] + self.durations[:start]
        mean = np.rint(total / len(self._frames)).astype(np.uint8)
        self.mean = Image.frombytes("RGBa", mean.shape[:2], mean.tobytes()).convert("RGBA")
        self.mean.info = info

    def frame(self, index: int) -> Image.Image:
        frame = Image.open(io.BytesIO(self._frames[index])).convert("RGBA")
        frame.info = self.mean.info
        return frame

    def png(self) -> bytes:
        """Encode it for a recipe, without loss."""
        first, *rest = map(self.frame, range(len(self.durations)))
        notes = PngImagePlugin.PngInfo()
        notes.add_text(MAPS, self.mean.info[MAPS], zip=True)
        options = {"duration": self.durations, "pnginfo": notes, "compress_level": 1}
        first.save(file := io.BytesIO(), "PNG", save_all=True, append_images=rest, **options)
        return file.getvalue()
