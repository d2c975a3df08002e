"""Chosen words: straight, and drawn again until ASTER reads them."""

from collections.abc import Iterator, Sequence

import numpy as np

from config import InputError
from dataset_utils.lettering.geometry import place
from inference.words.artist import WordArtist, word_rng
from inference.words.checks import ink_is_inside, reads_as
from inference.words.kit import shipped_reader
from inference.words.styles import WordStyle
from inference.words.word import Word

# For each try of a chosen word: extra letter spacing, and how far its blur and grain are taken back.
RETRIES = ((0.0, 0.0), (0.03, 0.0), (0.06, 0.25), (0.03, 0.5), (0.08, 0.7), (0.04, 1.0))
UNREAD_TRY = 3  # handed over where the reader cannot judge


def _straight(
    artist: WordArtist, texts: Sequence[str], seeds: Sequence[int], styles: Sequence[WordStyle], attempt: int
) -> list[Word]:
    rngs = [word_rng(text, seed, attempt) for text, seed in zip(texts, seeds, strict=True)]
    spacing, plainness = RETRIES[attempt]
    inks = artist.setter.inks(texts, styles, [spacing] * len(texts), seeds)
    placed = [place(ink, rng, 0.0) for ink, rng in zip(inks, rngs, strict=True)]
    return artist.paint(texts, placed, styles, [plainness] * len(texts), rngs)


def draw_unchecked(
    artist: WordArtist, texts: Sequence[str], seeds: Sequence[int], style: WordStyle | None = None
) -> list[np.ndarray]:
    """The first attempt of `draw_words`, for measuring."""
    styles = [style or artist.styles.of_seed(seed) for seed in seeds]
    return [word.picture for word in _straight(artist, texts, seeds, styles, 0)]


def draw_words(
    artist: WordArtist, texts: Sequence[str], seeds: Sequence[int], styles: Sequence[WordStyle]
) -> list[Word]:
    """Straight words that ASTER reads. A failure never changes a word's typeface or colours."""
    done: dict[int, Word] = {}
    unread: dict[int, Word] = {}
    pending = list(range(len(texts)))

    def tried(attempt: int, styles: Sequence[WordStyle]) -> Iterator[tuple[int, Word, bool]]:
        own_texts, own_seeds = [texts[i] for i in pending], [seeds[i] for i in pending]
        drawn = _straight(artist, own_texts, own_seeds, [styles[i] for i in pending], attempt)
        visible = {
            index: word
            for index, word in zip(pending, drawn, strict=True)
            if ink_is_inside(word.mask) and word.is_visible()
        }
        return zip(visible, visible.values(), _are_read(list(visible.values())), strict=True)

    for attempt in range(len(RETRIES)):
        for index, word, read in tried(attempt, styles):
            if read:
                done[index] = word
            elif attempt <= UNREAD_TRY or index not in unread:
                unread[index] = word
        pending = [index for index in pending if index not in done]
    # Known typefaces match their fonts. What ASTER misreads in one, drawn plainly, is beyond ASTER.
    known = [artist.kit.tables.of_face(style.face, style.appearance) for style in styles]
    done |= {i: unread[i] for i, _, read in tried(len(RETRIES) - 1, known) if not read and i in unread}
    if failed := [index for index in pending if index not in done]:
        raise InputError(
            f"{texts[failed[0]]!r} was not legible in {len(RETRIES)} tries with seed {seeds[failed[0]]}: "
            "try another seed or style"
        )
    return [done[index] for index in range(len(texts))]


def _are_read(words: Sequence[Word]) -> list[bool]:
    """True also for texts outside the reader's alphabet and length."""
    readable = [word for word in words if shipped_reader().can_read(word.text)]
    readings = dict(zip(readable, shipped_reader().read([word.picture for word in readable]), strict=True))
    return [word not in readings or reads_as(readings[word], word.text) for word in words]
