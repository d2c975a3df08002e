"""Characters that leave no ink, and so do not belong in a label unless they change the shapes around them."""

import unicodedata
from collections.abc import Iterable

import regex

from plumbing.errors import NOTICES

INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
JOINERS = "\u200c\u200d\u034f\u180b\u180c\u180d\u180e\u180f"
# Letters that join or stack, and pictographs that a joiner makes into one.
SHAPED = regex.compile(r"[\p{Joining_Type=D}\p{Joining_Type=R}\p{ccc=9}\p{sc=Beng}\p{ExtPict}]")
HAS_VARIANTS = regex.compile(r"[\p{Han}\p{Emoji}\p{Math}\p{Myanmar}\p{Mongolian}]")
RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")


def _changes_shapes(found: regex.Match) -> bool:
    text, place, character = found.string, found.start(), found[0]
    if character in JOINERS:
        return bool(SHAPED.search(text[max(place - 1, 0) : place + 2]))
    if regex.match(r"\p{Variation_Selector}", character):
        return bool(place and HAS_VARIANTS.match(text[place - 1]))
    # A mark of direction can move the digits and brackets between words of both directions.
    return bool(regex.match(r"\p{Bidi_Control}", character) and RIGHT_TO_LEFT.search(INVISIBLE.sub("", text)))


def as_label(text: str) -> str:
    """Drop the invisible characters that change nothing, and join accents to their letters (NFC)."""
    if not text.isascii():
        visible = INVISIBLE.sub(lambda found: found[0] * _changes_shapes(found), text)
        text = text if visible == text else visible.strip()
    return unicodedata.normalize("NFC", text)


def as_labels(texts: Iterable[str]) -> list[str]:
    """Apply `as_label` to each text, with one notice for all that lose a character."""
    pairs = [(text, as_label(text)) for text in texts]
    if changed := [
        text for text, label in pairs if label != text and label != unicodedata.normalize("NFC", text)
    ]:
        NOTICES.info(
            "Dropped invisible characters from %d of the texts, such as %r", len(changed), changed[0]
        )
    return [label for _, label in pairs]
