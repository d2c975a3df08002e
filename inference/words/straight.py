"""Chosen words: straight, and drawn again until ASTER reads them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dataset_utils.lettering.geometry import place
from dataset_utils.user_input import InputError
from inference.words.artist import WordArtist, word_rng
from inference.words.checks import ink_is_inside
from inference.words.controls import are_read, can_be_judged
from inference.words.styles import WordStyle
from inference.words.typesetting import PenSetter
from inference.words.word import Word

# For each try of a chosen word: extra letter spacing, and how far its blur and grain are taken back.
RETRIES = ((0.0, 0.0), (0.03, 0.0), (0.06, 0.25), (0.03, 0.5), (0.08, 0.7), (0.04, 1.0))
UNREAD_TRY = 3  # handed over where the reader cannot judge
LENDERS = 12  # typefaces that may stand in for one in which a text is misread
PROBES = ("Harbour", "quickly", "JUDGE", "2048")  # any working pen writes most of these legibly


def _straight(
    artist: WordArtist, texts: Sequence[str], seeds: Sequence[int], styles: Sequence[WordStyle], attempt: int
) -> list[Word]:
    rngs = [word_rng(text, seed, attempt) for text, seed in zip(texts, seeds, strict=True)]
    spacing, plainness = RETRIES[attempt]
    inks = artist.setter.inks(texts, styles, [spacing] * len(texts), seeds)
    placed = [place(ink, rng) for ink, rng in zip(inks, rngs, strict=True)]
    return artist.paint(texts, placed, styles, [plainness] * len(texts), rngs)


def draw_unchecked(
    artist: WordArtist, texts: Sequence[str], seeds: Sequence[int], style: WordStyle | None = None
) -> list[np.ndarray]:
    """The first attempt of `draw_words`, for measuring."""
    styles = [style or artist.styles.of_seed(seed) for seed in seeds]
    return [word.picture for word in _straight(artist, texts, seeds, styles, 0)]


class _Tries:
    """Words by their places in the request."""

    def __init__(self, artist: WordArtist, texts: Sequence[str], seeds: Sequence[int]) -> None:
        self._artist, self._texts, self._seeds = artist, texts, seeds
        self.read: dict[int, Word] = {}
        self.unread: dict[int, Word] = {}

    def make(self, styles: dict[int, WordStyle], attempt: int, keeps_unread: bool = True) -> None:
        """Try those of the words that are not yet settled."""
        pending = [index for index in styles if index not in self.read]
        texts, seeds = [self._texts[i] for i in pending], [self._seeds[i] for i in pending]
        drawn = _straight(self._artist, texts, seeds, [styles[i] for i in pending], attempt)
        visible = {
            i: one
            for i, one in zip(pending, drawn, strict=True)
            if ink_is_inside(one.mask) and one.is_visible()
        }
        for (index, word), verdict in zip(visible.items(), are_read(list(visible.values())), strict=True):
            if verdict is not False:
                self.read[index] = replace(word, judged=bool(verdict))
            elif keeps_unread and (attempt <= UNREAD_TRY or index not in self.unread):
                self.unread[index] = word


def _writes_legibly(artist: WordArtist, styles: Sequence[WordStyle]) -> list[bool]:
    """Whether the pen's typefaces can be read at all. It vouches for texts that the reader cannot judge."""
    if not isinstance(artist.setter, PenSetter):
        return [True] * len(styles)
    distinct = {style.typeface.tobytes(): style for style in styles}
    probing = [style for style in distinct.values() for _ in PROBES]
    words = _straight(artist, PROBES * len(distinct), [0] * len(probing), probing, len(RETRIES) - 1)
    shares = np.array(are_read(words), bool).reshape(-1, len(PROBES)).mean(1)
    verdicts = dict(zip(distinct, shares >= 0.5, strict=True))
    return [bool(verdicts[style.typeface.tobytes()]) for style in styles]


def draw_words(
    artist: WordArtist, texts: Sequence[str], seeds: Sequence[int], styles: Sequence[WordStyle]
) -> list[Word]:
    """Straight words that ASTER reads, or that are beyond it and in a typeface that it reads."""
    tries, tables = _Tries(artist, texts, seeds), artist.kit.tables
    for attempt in range(len(RETRIES)):
        tries.make(dict(enumerate(styles)), attempt)
    doubtful = [
        index for index in range(len(texts)) if index not in tries.read or not tries.read[index].judged
    ]
    legible = dict(zip(doubtful, _writes_legibly(artist, [styles[i] for i in doubtful]), strict=True))
    misread = [index for index in doubtful if index not in tries.read and legible[index]]
    judged = can_be_judged(artist.setter, [texts[i] for i in misread], [seeds[i] for i in misread])
    tries.read |= {
        i: tries.unread[i] for i, can in zip(misread, judged, strict=True) if not can and i in tries.unread
    }
    lenders = {index: tables.stand_ins(styles[index], LENDERS) for index in misread}
    for rank in range(LENDERS):
        lent = {
            i: tables.of_face(faces[rank], styles[i].appearance)
            for i, faces in lenders.items()
            if rank < len(faces)
        }
        tries.make(lent, UNREAD_TRY + rank % 2, keeps_unread=False)
    if failed := [index for index in doubtful if index not in tries.read or not legible[index]]:
        raise InputError(
            f"{texts[failed[0]]!r} was not legible in {len(RETRIES)} tries with seed {seeds[failed[0]]}: "
            "try another seed, style or model"
        )
    return [tries.read[index] for index in range(len(texts))]
