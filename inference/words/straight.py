"""Chosen words: straight, and drawn again until ASTER reads them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from inference.retrying import retried
from inference.words.artist import WordArtist, word_rng
from inference.words.checks import ink_is_inside
from inference.words.controls import are_read, can_be_judged
from inference.words.styles import WordStyle
from inference.words.typesetting import PenSetter
from inference.words.word import DrawnWord
from lettering.geometry import place
from plumbing.errors import InputError

# For each try of a chosen word: extra letter spacing, and how far its blur and grain are taken back.
RETRIES = ((0.0, 0.0), (0.03, 0.0), (0.06, 0.25), (0.03, 0.5), (0.08, 0.7), (0.04, 1.0))
UNREAD_TRY = 3  # handed over where the reader cannot judge
LENDERS = 12  # typefaces that may stand in for one in which a text is misread
PROBES = ("Harbour", "quickly", "JUDGE", "2048")  # any working pen writes most of these legibly


def _straight(
    artist: WordArtist, texts: Sequence[str], seeds: Sequence[int], styles: Sequence[WordStyle], attempt: int
) -> list[DrawnWord]:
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


def _checked(words: list[DrawnWord]) -> list[tuple[DrawnWord, bool] | None]:
    """Give None for each word whose ink is not seen, and for the others whether ASTER misreads them."""
    visible = [word for word in words if ink_is_inside(word.mask) and word.is_visible()]
    verdicts = dict(zip(visible, are_read(visible), strict=True))
    return [
        (replace(word, judged=bool(verdicts[word])), verdicts[word] is False) if word in verdicts else None
        for word in words
    ]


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
) -> list[DrawnWord]:
    """Straight words that ASTER reads, or that are beyond it and in a typeface that it reads."""
    tables, unread = artist.generator.tables, dict[int, DrawnWord]()

    def draw(
        places: list[int], attempt: int, own: Mapping[int, WordStyle] | None = None
    ) -> list[DrawnWord | None]:
        chosen = [(own or styles)[i] for i in places]
        drawn = _checked(
            _straight(artist, [texts[i] for i in places], [seeds[i] for i in places], chosen, attempt)
        )
        for index, one in zip(places, drawn, strict=True):
            if one and one[1] and not own and (attempt <= UNREAD_TRY or index not in unread):
                unread[index] = one[0]
        return [one[0] if one and not one[1] else None for one in drawn]

    def borrow(places: list[int], rank: int) -> list[DrawnWord | None]:
        faces = {i: np.resize(tables.stand_ins(styles[i], LENDERS), LENDERS)[rank] for i in places}
        lent = {i: tables.of_face(face, styles[i].appearance) for i, face in faces.items()}
        return draw(places, UNREAD_TRY + rank % 2, lent)

    done = retried(range(len(texts)), range(len(RETRIES)), draw)
    doubtful = [index for index in range(len(texts)) if index not in done or not done[index].judged]
    legible = dict(zip(doubtful, _writes_legibly(artist, [styles[i] for i in doubtful]), strict=True))
    misread = [index for index in doubtful if index not in done and legible[index]]
    judged = can_be_judged(artist.setter, [texts[i] for i in misread], [seeds[i] for i in misread])
    done |= {i: unread[i] for i, can in zip(misread, judged, strict=True) if not can and i in unread}
    done |= retried((i for i in misread if i not in done), range(LENDERS), borrow)
    if failed := [index for index in doubtful if index not in done or not legible[index]]:
        raise InputError(
            f"{texts[failed[0]]!r} was not legible in {len(RETRIES)} tries with seed {seeds[failed[0]]}: "
            "try another seed, style or model"
        )
    return [done[index] for index in range(len(texts))]
