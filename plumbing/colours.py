"""Colours as people write them."""

import re
from collections.abc import Sequence

import numpy as np
from PIL import ImageColor

from plumbing.errors import InputError

_THREE_BYTES = re.compile(r"(?<![\w#(])(\d{1,3})[\s,]+(\d{1,3})[\s,]+(\d{1,3})(?![\w)])")
_TWO_WORDS = re.compile(
    r"\b((?:light|dark|medium|pale|deep|hot|sky|royal|forest|steel|sea|slate) )+[a-z]+", re.I
)
_ONE_COLOUR = re.compile(r"[^\s,;(&]+(?:\(.*?\))?")


def parse_colours(names: Sequence[str]) -> np.ndarray:
    """float32 RGB [colours, 3] from 0 to 1. An entry may hold several, as `navy and gold` does.

    Three numbers up to 255 in a row are one colour's red, green and blue; `#100` is a hex colour.
    """
    text = _THREE_BYTES.sub(_as_rgb, " ".join(names))
    text = _TWO_WORDS.sub(_as_one_name, text)
    found = [name for name in _ONE_COLOUR.findall(text) if name.lower() != "and"]
    return np.array([_colour(name) for name in found], np.float32).reshape(-1, 3)


def _as_one_name(words: re.Match[str]) -> str:
    name = words[0].replace(" ", "").lower()
    return name if name in ImageColor.colormap else words[0]


def _as_rgb(numbers: re.Match[str]) -> str:
    are_bytes = all(str(int(number)) == number and int(number) < 256 for number in numbers.groups())
    return f"rgb({','.join(numbers.groups())})" if are_bytes else numbers[0]


def _colour(name: str) -> np.ndarray:
    # A shell takes an unquoted # for a comment, so it may be left out.
    text = f"#{name}" if re.fullmatch("[0-9a-fA-F]{6}|[0-9a-fA-F]{3}", name) else name
    try:
        return np.array(ImageColor.getrgb(text)[:3]).clip(0, 255) / 255
    except ValueError:
        raise InputError(f"{name!r} is not a colour: give one like 0a3d62, '#0a3d62' or navy") from None


def hex_name(colour: np.ndarray) -> str:
    return bytes(np.rint(255 * colour.clip(0, 1)).astype(np.uint8)).hex()
