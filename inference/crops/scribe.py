"""Setting texts for crops, with the pen or with font files."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from inference.crops.crop import Crop
from inference.crops.setting import Glyph, Setting, set_in_hand
from inference.words.artist import WordArtist
from inference.words.kit import WordKit
from inference.words.options import WordOptions
from inference.words.typesetting import FontSetter, PenSetter, with_plain_spaces

WEIGHT_SPREAD = 10  # of the strokes' logarithm, for each unit of the typefaces' spread


class Lettering(Protocol):
    @property
    def model(self) -> Path | None: ...
    @property
    def fonts(self) -> Path | None: ...
    @property
    def faces(self) -> Sequence[str]: ...
    @property
    def language(self) -> str | None: ...


class Scribe:
    def __init__(self, kit: WordKit, setter: FontSetter | PenSetter | None = None) -> None:
        self.kit, self._setter = kit, setter or PenSetter(kit)

    @classmethod
    def chosen(cls, options: Lettering) -> Self:
        artist = WordArtist(
            WordOptions(
                model=options.model, fonts=options.fonts, faces=options.faces, language=options.language
            )
        )
        return cls(artist.kit, artist.setter)

    def require_drawable(self, text: str) -> None:
        self._setter.require_drawable(text)

    def set_lines(
        self,
        texts: Sequence[str],
        crops: Sequence[Crop],
        rngs: Sequence[np.random.Generator],
        spread: float,
        copies: Sequence[dict[int, Glyph]] = (),
    ) -> list[Setting]:
        """Each in a typeface that fits its crop within about `spread` of the best. See `set_in_hand`."""
        tables, jobs = self.kit.tables, list(zip(texts, crops, rngs, strict=True))
        strokes = [crop.look.stroke * np.exp(rng.normal(0, WEIGHT_SPREAD * spread)) for _, crop, rng in jobs]
        if isinstance(self._setter, FontSetter):
            inks = [self._setter.ink(text, int(rng.integers(2**31))) for text, _, rng in jobs]
            return list(map(Setting.of_font, inks, strokes))
        faces = [tables.face_for(text, rng, -crop.hand.costs / spread) for text, crop, rng in jobs]
        styles = [tables.of_face(face, tables.appearances[0]) for face in faces]
        keys = [
            key
            for text, style in zip(texts, styles, strict=True)
            for key in tables.glyph_keys(with_plain_spaces(text), style)
        ]
        drawn = iter(self.kit.networks.glyphs(keys))
        glyphs = [list(islice(drawn, len(text))) for text in texts]
        hands = [crop.hand for crop in crops]
        return list(map(set_in_hand, texts, glyphs, copies or [{}] * len(jobs), hands, faces, strokes))
