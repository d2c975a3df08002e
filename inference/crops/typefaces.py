"""The pen's glyphs, in a form that photographed letters can be compared with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from config import ASCII
from dataset_utils.lettering.glyphs import BORDER
from inference.words.kit import WordKit

THUMB = 16
PROTOTYPES = 72  # typefaces that stand for all, while a line is being cut into letters


def thumbnail(ink: np.ndarray) -> np.ndarray:
    """A letter's ink, cut to its edges, as a short vector."""
    small = cv2.resize(ink.astype(np.float32), (THUMB, THUMB), interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(np.pad(small, 1), (0, 0), 0.8, borderType=cv2.BORDER_CONSTANT).ravel()
    small -= 0.7 * small.mean()  # not all of it, or a dot or a dash would have no shape
    return small / (np.linalg.norm(small) + 1e-6)


@dataclass(frozen=True, eq=False)
class Forms:
    """Some letters' shapes, and their extents in cap heights from the baseline."""

    thumbs: np.ndarray
    extents: np.ndarray  # [letters, (top, bottom, width)]

    def costs(self, others: "Forms", stretch: float | np.ndarray = 1.0) -> np.ndarray:
        """[these, others]: near 0 for the same letter in the same typeface, and over 0.5 for no likeness."""
        (top, bottom, width), (their_top, their_bottom, their_width) = (
            self.extents.T[..., None],
            others.extents.T,
        )
        wider = np.log(width + 0.1) - np.log(their_width * np.asarray(stretch, np.float32) + 0.1)
        misplaced = np.square(top - their_top) + np.square(bottom - their_bottom)
        return 1 - self.thumbs @ others.thumbs.T + np.minimum(1.5 * misplaced, 0.6) + 0.25 * np.square(wider)


class GlyphBank:
    """Each character is drawn in every typeface when it is first asked for."""

    def __init__(self, kit: WordKit) -> None:
        self._kit, self.tables = kit, kit.tables
        self.characters = [one for one in ASCII if one != " " and one in self.tables.places]
        self._drawn: dict[str, Forms] = {}

    def _draw(self, characters: Sequence[str], faces: np.ndarray) -> Forms:
        places = np.repeat([self.tables.places[one] for one in characters], len(faces))
        faces = np.tile(faces, len(characters))
        squares, metrics = self._kit.networks.draw_glyphs(places, self.tables.typefaces[faces])
        thumbs = np.stack([thumbnail(square[BORDER:-BORDER, BORDER:-BORDER]) for square in squares])
        thumbs[~self.tables.coverage[faces, places]] = 0
        width, height = np.exp(metrics[:, 2:4]).T
        return Forms(thumbs, np.stack([metrics[:, 1], metrics[:, 1] + height, width], 1))

    @cached_property
    def _prototypes(self) -> Forms:
        faces = np.flatnonzero(self.tables.dependable)
        return self._draw(self.characters, faces[:: len(faces) // PROTOTYPES + 1])

    def character_costs(self, forms: Forms, stretch: float) -> np.ndarray:
        """[forms, characters]: the cost in whichever prototype suits each pair."""
        return (
            forms.costs(self._prototypes, stretch).reshape(len(forms.thumbs), len(self.characters), -1).min(2)
        )

    @cached_property
    def usual_extents(self) -> dict[str, np.ndarray]:
        extents = self._prototypes.extents.reshape(len(self.characters), -1, 3)
        return dict(zip(self.characters, np.median(extents, 1), strict=True))

    def in_every_face(self, character: str) -> Forms:
        if character not in self._drawn:
            self._drawn[character] = self._draw([character], np.arange(len(self.tables.typefaces)))
        return self._drawn[character]


bank_of = lru_cache(1)(GlyphBank)
