"""A drawn word."""

from dataclasses import dataclass

import cv2
import numpy as np

from inference.words.checks import ink_stands_out


@dataclass(frozen=True, eq=False)
class Word:
    text: str
    picture: np.ndarray  # RGB bytes
    mask: np.ndarray  # bytes: the word's own ink
    boxes: np.ndarray  # [characters, 4 corners, (x, y)]

    def is_visible(self) -> bool:
        return ink_stands_out(self.picture, self.mask)

    def seen_as(self, picture: np.ndarray) -> "Word":
        """The word in another picture of it, which may be smaller."""
        size = picture.shape[1::-1]
        mask = cv2.resize(self.mask, size, interpolation=cv2.INTER_AREA)
        return Word(self.text, picture, mask, self.boxes * np.float32(np.divide(size, self.mask.shape[::-1])))
