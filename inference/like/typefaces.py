"""The pen's typefaces or the user's fonts, fitted to the crops, for the letters that those lack."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, Self

import cv2
import numpy as np

from inference.like.letters import HALO, Letter, extents, thumbnail, unlikeness
from inference.like.line import ABOVE
from inference.like.matte import grown, stroke_width
from inference.words.artist import setter_for
from inference.words.generator import WordGenerator, open_generator
from inference.words.request import FontOptions
from inference.words.typesetting import FontSetter, PenSetter, is_drawable, with_plain_spaces
from lettering.font_ink import font_ink
from lettering.glyphs import CAP_HEIGHT, Ink, set_line, stroke_period
from lettering.shaping import shape
from plumbing.errors import InputError

MOST_CHARACTERS, MOST_GLYPHS = 14, 1400  # that a fitting compares, and draws
PRIOR_LETTERS = 2  # the whole folder's say in a crop's typeface, as so many of its own letters
WEIGHT_LIMITS = 0.6, 1.5  # beyond these, a change of weight breaks hairlines or fills counters
ROOM = 0.05 - ABOVE, 1.95 - ABOVE
KEPT_LETTERS = 8000
PLAIN_FACES = 40  # that are used where nothing was read
MISSING = Ink(np.zeros((CAP_HEIGHT, 44), np.uint8), np.zeros(0))


class Typefaces:
    def __init__(self, generator: WordGenerator, setter: FontSetter | PenSetter) -> None:
        self.generator, self.setter = generator, setter
        self.letter = lru_cache(KEPT_LETTERS)(self._letter)

    @classmethod
    def chosen(cls, options: FontOptions) -> Self:
        return cls(generator := open_generator(options.model), setter_for(generator, options))

    def __reduce__(self) -> tuple[Any, ...]:
        return Typefaces, (self.generator, self.setter)

    def _inks(self, texts: Sequence[str], face: int, strict: bool = False) -> list[Ink | None]:
        """Unless it is `strict`, other faces lend what this one lacks."""
        if isinstance(setter := self.setter, FontSetter):
            inks: list[Ink | None] = [None] * len(texts)
            for place, text in enumerate(texts):
                with suppress(InputError):
                    faces = [setter.faces[face], *([] if strict else setter.faces)]
                    inks[place] = font_ink(text, shape(text, faces, setter.language))
            return inks
        keys = self._keys(texts, face)
        glyphs = dict(zip(keys, self.generator.networks.glyphs(list(keys.values())), strict=True))
        return [
            set_line(text, glyphs[text][0][None], glyphs[text][1][None]) if text in glyphs else None
            for text in texts
        ]

    def _keys(self, texts: Sequence[str], face: int) -> dict[str, tuple[int, bytes]]:
        tables = self.generator.tables
        known, style = (
            [one for one in texts if one in tables.places],
            tables.of_face(face, tables.appearances[0]),
        )
        return dict(zip(known, tables.glyph_keys(with_plain_spaces("".join(known)), style), strict=True))

    def _candidates(self, count: int) -> list[int]:
        if isinstance(self.setter, FontSetter):
            return list(range(0, len(self.setter.faces), 4 * len(self.setter.faces) // count + 1))
        tables = self.generator.tables
        plainest = [int(face) for face in np.argsort(-tables.plain_logits(0.5)) if tables.dependable[face]]
        return plainest[:count] if count == PLAIN_FACES else plainest[:: len(plainest) // count + 1]

    def can_draw(self, text: str) -> bool:
        return is_drawable(self.setter.require_drawable, text)

    def fit(
        self, crops: Sequence[Sequence[Letter]], trusted: set[Letter]
    ) -> tuple[list[int], np.ndarray, np.ndarray]:
        """Return some faces, their costs [crops, faces], and how much each crop widens each face."""
        known = [
            (crop, one)
            for crop, own in enumerate(crops)
            for one in own
            if one in trusted and one.text.isalnum()
        ]
        characters = [text for text, _ in Counter(one.text for _, one in known).most_common(MOST_CHARACTERS)]
        faces = self._candidates(MOST_GLYPHS // len(characters) if characters else PLAIN_FACES)
        characters = characters or list("0E")
        if isinstance(self.setter, PenSetter):  # the pen draws in chunks, which one face would not fill
            self.generator.networks.glyphs(
                [key for face in faces for key in self._keys(characters, face).values()]
            )
        inks = zip(*(self._inks(characters, face, strict=True) for face in faces), strict=True)
        sums, ratios, seen = np.zeros((3, len(crops), len(faces)))
        for character, row in zip(characters, inks, strict=True):
            drawn = [one or MISSING for one in row]
            theirs = np.array(
                [np.subtract((0, *one.pixels.shape), (one.baseline, one.baseline, 0)) for one in drawn]
            )
            theirs, owners = theirs / CAP_HEIGHT, [crop for crop, one in known if one.text == character]
            if letters := [one for _, one in known if one.text == character]:
                own, thumbs = extents(letters), np.stack([thumbnail(one.pixels) for one in drawn])
                np.add.at(ratios, owners, np.log((own[:, 2:] + 0.1) / (theirs[:, 2] + 0.1)))
                own[:, 2], theirs[:, 2] = np.sqrt(own[:, 2]), np.sqrt(theirs[:, 2])  # widths will be fitted
                costs = unlikeness(np.stack([one.thumb for one in letters]), own, thumbs, theirs)
                np.add.at(sums, owners, np.minimum(costs, 0.9))
                np.add.at(seen, owners, 1)
        costs = (sums + PRIOR_LETTERS * sums.sum(0) / max(seen[:, 0].sum(), 1)) / (seen + PRIOR_LETTERS)
        widths = np.array([np.median([one.width for one in own if not one.is_small]) for own in crops])
        guess = np.log(widths[:, None] / np.array([one.pixels.shape[1] / CAP_HEIGHT for one in drawn]))
        return faces, costs, np.exp(np.where(seen, ratios / np.maximum(seen, 1), guess)).clip(0.4, 2)

    def bears_out(self, mark: Letter) -> bool:
        """Tell whether a mark has its usual place and form. Readers take dots and emblems for punctuation."""
        if not self.can_draw(mark.text):
            return False
        usual = [self.letter(mark.text, face, 32) for face in self._candidates(PLAIN_FACES)[:8]]
        (top, bottom, width), own = np.median(extents(usual), 0), extents([mark])[0]
        stoutness = np.log(
            (own[1] - own[0] + 0.03) / (bottom - top + 0.03) * (width + 0.03) / (own[2] + 0.03)
        )
        return bool(abs(stoutness) < 0.55 and abs(own[0] + own[1] - top - bottom) < 0.45)

    def _letter(
        self, text: str, face: int, unit: int, stroke: float = 0.13, extent: tuple[float, float] = (-1, 0)
    ) -> Letter:
        """Draw a character, or a whole text of a joined script, as if it were cut from a crop."""
        [ink] = self._inks([text], face)
        assert ink is not None
        box = np.array([0, -ink.baseline, ink.pixels.shape[1], len(ink.pixels) - ink.baseline]) / CAP_HEIGHT
        # Square letters are as high as the crop's own, which may be no more than its capitals.
        limits = extent if unicodedata.east_asian_width(text[0]) == "W" else ROOM
        scale = min((limits[1] - limits[0]) / (box[3] - box[1]), 1)
        box *= scale
        box[1::2] += (drop := np.clip(0, limits[0] - box[1], limits[1] - box[3]))
        pixels, halo, zoom = _weighted(ink.pixels, stroke), round(HALO * unit), scale * unit / CAP_HEIGHT
        size = np.maximum(np.rint(np.multiply(pixels.shape[::-1], zoom)), 1).astype(int).tolist()
        view = np.array([[1, 0, halo - 4 * zoom], [0, 1, (ABOVE + box[1]) * unit - 4 * zoom]])
        plane = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
        plane = cv2.warpAffine(plane, view, (max(round(box[2] * unit), 1) + 2 * halo, 2 * unit)).clip(0, 1)
        parts = (ink.boxes - (0, ink.baseline)) * scale / CAP_HEIGHT + (0, drop) if len(text) > 1 else None
        period = scale * (ink.period or stroke_period(ink.pixels)) / CAP_HEIGHT
        return Letter(text, np.dstack([0 * plane, plane]), tuple(box.tolist()), parts=parts, period=period)


def _weighted(pixels: np.ndarray, stroke: float) -> np.ndarray:
    """Pad the ink by 4 pixels, and bring its strokes as near to `stroke` heights as keeps it whole."""
    ink = np.pad(pixels, 4) * np.float32(1 / 255)
    own = stroke_width(ink)
    most = min(WEIGHT_LIMITS[1] * own, max(own, 0.5 * stroke_period(pixels)))
    change = (np.clip(stroke * CAP_HEIGHT, WEIGHT_LIMITS[0] * own, most) - own) / 2
    radius = int(np.clip(np.ceil(abs(change)), 1, 4))
    changed = grown(ink, radius)
    if change < 0:  # only strokes that can spare it
        stout = grown(-grown(-ink, radius + 1), radius + 2)
        changed = np.maximum(-grown(-ink, radius), ink - stout)
    return ink + np.float32(min(abs(change) / radius, 1)) * (changed - ink)
