"""Contact sheets."""

from collections.abc import Sequence

import numpy as np

GAP = 6


def contact_sheet(pictures: Sequence[np.ndarray], width: int = 1600) -> np.ndarray:
    """RGB pictures of any sizes, set in rows like words on a white page."""
    width = max(width, *(picture.shape[1] for picture in pictures))
    places = []
    x = y = right = bottom = 0
    for picture in pictures:
        if x + picture.shape[1] > width:
            x, y = 0, bottom + GAP
        places.append((y, x))
        right, bottom = max(right, x + picture.shape[1]), max(bottom, y + picture.shape[0])
        x += picture.shape[1] + GAP
    sheet = np.full((bottom, right, 3), 255, np.uint8)
    for (y, x), picture in zip(places, pictures, strict=True):
        sheet[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
    return sheet
