"""Setting texts for crops, with the pen or with font files."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from inference.crops.crop import Crop
from inference.crops.setting import Glyph, Setting, set_in_hand
from inference.words.kit import WordKit
from inference.words.typesetting import FontSetter, PenSetter

WEIGHT_SPREAD = 10  # of the strokes' logarithm, for each unit of the typefaces' spread


class Scribe:
    def __init__(self, kit: WordKit, fonts: Path | None = None) -> None:
        self._kit = kit
        self._setter = FontSetter(fonts, kit.config.pen.max_characters) if fonts else PenSetter(kit)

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
        tables, jobs = self._kit.tables, list(zip(texts, crops, rngs, strict=True))
        strokes = [crop.look.stroke * np.exp(rng.normal(0, WEIGHT_SPREAD * spread)) for _, crop, rng in jobs]
        faces = [tables.face_for(text, rng, -crop.hand.costs / spread) for text, crop, rng in jobs]
        styles = [tables.of_face(face, tables.appearances[0]) for face in faces]
        if isinstance(self._setter, FontSetter):
            seeds = [int(rng.integers(2**31)) for rng in rngs]
            return list(
                map(Setting.of_font, self._setter.inks(texts, styles, [0.0] * len(jobs), seeds), strokes)
            )
        keys = [
            key for text, style in zip(texts, styles, strict=True) for key in tables.glyph_keys(text, style)
        ]
        drawn = iter(self._kit.networks.glyphs(keys))
        glyphs = [list(islice(drawn, len(text))) for text in texts]
        hands = [crop.hand for crop in crops]
        return list(map(set_in_hand, texts, glyphs, copies or [{}] * len(jobs), hands, faces, strokes))
