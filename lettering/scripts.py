"""A text's runs of one script and one direction, and the language whose letterforms it takes."""

import re
import unicodedata
from collections.abc import Container
from functools import cache
from itertools import accumulate, groupby
from typing import NamedTuple

from bidi import get_display

COMMON = "Zyyy"
# Scripts whose letters stand apart, so that they can be spaced, stacked, or taken from several fonts.
SEPARATE = frozenset({COMMON, "Latn", "Cyrl", "Grek", "Armn", "Geor", "Hani", "Hira", "Kana", "Bopo", "Hang"})
HAN_CODE_PAGES = {"zh-Hans": "gb2312", "zh-Hant": "big5", "ja": "shift_jis", "ko": "euc_kr"}


class Run(NamedTuple):
    start: int
    end: int
    level: int  # odd from right to left
    script: str


def _script(character: str) -> str:
    from fontTools.unicodedata import script

    found: str = script(character)
    return COMMON if found in ("Zinh", "Zzzz") else found


def _levels(text: str) -> list[int]:
    """By Unicode's bidirectional algorithm. Only python-bidi's report gives them, one for each UTF-8 byte."""
    if text.isascii():
        return [0] * len(text)
    report = str(get_display(text, debug=True))
    of_bytes = re.findall(r"Level\(\s*(\d+)", report[report.rindex("levels: [") :])
    return [int(of_bytes[end - 1]) for end in accumulate(len(character.encode()) for character in text)]


def is_attached(character: str) -> bool:
    """Marks, joiners and the tails of Korean syllables belong to the character before them."""
    return unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf") or "\u1160" <= character <= "\u11ff"


def runs(text: str) -> list[Run]:
    """In the order of writing. Spaces, digits and punctuation go with the script before them."""
    scripts = [_script(character) for character in text]
    first = next((script for script in scripts if script != COMMON), COMMON)
    scripts = list(accumulate(scripts, lambda last, own: last if own == COMMON else own, initial=first))[1:]
    found, start = [], 0
    for (level, script), members in groupby(zip(_levels(text), scripts, strict=True)):
        found.append(Run(start, start := start + len(list(members)), level, script))
    return found


def smallest_runs(text: str) -> list[Run]:
    """Cut wherever another font could take over: between separate letters, and around joined words."""
    found = []
    for run in runs(text):
        starts = [run.start] + [
            index
            for index in range(run.start + 1, run.end)
            if not is_attached(text[index])
            and (_script(text[index]) in SEPARATE or _stands_apart(text[index - 1]))
        ]
        found += [run._replace(start=a, end=b) for a, b in zip(starts, [*starts[1:], run.end], strict=True)]
    return found


def _stands_apart(character: str) -> bool:
    return _script(character) in SEPARATE and not is_attached(character)


def from_left_to_right(levels: list[int]) -> list[int]:
    """The order in which runs of these levels are seen."""
    order = list(range(len(levels)))
    for level in range(max(levels), 0, -1):
        groups = groupby(order, [own >= level for own in levels].__getitem__)
        order = [index for turns, group in groups for index in list(group)[:: -1 if turns else 1]]
    return order


def is_separate(text: str) -> bool:
    return text.isascii() or all(_script(character) in SEPARATE for character in text)


def is_cuttable(text: str) -> bool:
    """Tell whether a text is letters side by side, which keep their shapes whatever their neighbours are."""
    return is_separate(text) and not any(
        unicodedata.category(one) in ("Mn", "Mc", "Me", "Cf") for one in text
    )


@cache
def kind_of(character: str) -> str:
    """Name a letter's script and case, or the sign that it is."""
    return unicodedata.name(character[0], "?").split()[0] + unicodedata.category(character[0])


def han_region(text: str, language: str | None, offered: Container[str]) -> str | None:
    """Whose forms the text's Han characters take: those of `language`, or the likeliest that fonts offer."""
    scripts = set() if text.isascii() else set(map(_script, text))
    if not scripts & {"Hani", "Hira", "Kana", "Hang"}:
        return None
    base, *rest = (language or "").lower().split("-")
    if base in ("ja", "ko"):
        return base
    if base in ("zh", "yue"):
        is_traditional = "hans" not in rest and (base == "yue" or {"hant", "tw", "hk", "mo"} & set(rest))
        return "zh-Hant" if is_traditional else "zh-Hans"
    if scripts & {"Hira", "Kana", "Hang"}:
        return "ko" if "Hang" in scripts else "ja"
    han = "".join(character for character in text if _script(character) == "Hani")
    held = {region: len(han.encode(page, "ignore")) for region, page in HAN_CODE_PAGES.items()}
    return max(held, key=lambda region: (held[region], region in offered))
