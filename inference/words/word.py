"""A drawn word."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from inference.words.checks import ink_stands_out


@dataclass(frozen=True, eq=False)
class DrawnWord:
    text: str
    picture: np.ndarray  # RGB bytes
    mask: np.ndarray  # bytes: the word's own ink
    boxes: np.ndarray  # [characters, 4 corners, (x, y)]
    period: float | None = None  # pixels from stroke to stroke, where they lie closest
    judged: bool = False  # whether ASTER could read its text

    def is_visible(self) -> bool:
        return ink_stands_out(self.picture, self.mask, self.period)

    def seen_as(self, picture: np.ndarray) -> DrawnWord:
        """The word in another picture of it, which may be smaller."""
        size = picture.shape[1::-1]
        if size == self.mask.shape[::-1]:
            return replace(self, picture=picture)
        mask, scale = (
            cv2.resize(self.mask, size, interpolation=cv2.INTER_AREA),
            np.divide(size, self.mask.shape[::-1]),
        )
        period = self.period and self.period * float(scale.min())
        return replace(self, picture=picture, mask=mask, boxes=self.boxes * np.float32(scale), period=period)

    def turned(self, quarters: int) -> DrawnWord:
        """Anticlockwise. Each box's corners keep their order."""
        boxes, (height, width) = self.boxes, self.mask.shape
        for _ in range(quarters % 4):
            boxes, height, width = np.stack([boxes[..., 1], width - boxes[..., 0]], -1), width, height
        picture, mask = (np.ascontiguousarray(np.rot90(one, quarters)) for one in (self.picture, self.mask))
        return replace(self, picture=picture, mask=mask, boxes=boxes)
