"""Words for an outside reader to judge: `python -m benchmarks.legibility --output_dir DIR`.

`checked/` holds test-corpus words as `chosen_words` hands them over, `unchecked/` their first attempts,
and `characters/` words that hold each printable ASCII character equally often. Each word has its own style.
"""

import argparse
import string
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from config import ASCII
from dataset_utils.corpus import corpus_split
from inference.words.artist import WordArtist
from inference.words.drawers import open_drawer
from inference.words.request import WordOptions
from inference.words.straight import draw_unchecked, draw_words
from plumbing.errors import InputError
from plumbing.output_folder import OutputFolder
from plumbing.pictures import encoded

FIRST_SEED, PAPER_LETTERS = 50_000, 8
ENCLOSING = {"(": "()", ")": "()", "[": "[]", "]": "[]", "{": "{}", "}": "{}", '"': '""'}


def in_context(character: str, words: Sequence[str], rng: np.random.Generator) -> str:
    """A text that shows `character` where readers meet it: in a word, a number, or between two words."""
    if character.isdigit():
        return "".join(rng.permutation([character, *rng.choice(list(string.digits), 4)]))
    if character.isalpha():
        word = str(rng.choice([word for word in words if character.lower() in word]))
        return word.upper() if character.isupper() else word
    first, second = rng.choice([word for word in words if len(word) < 7], 2)
    if character in ENCLOSING:
        return ENCLOSING[character][0] + first + ENCLOSING[character][1]
    return first + character + second


def write(path: Path, texts: Sequence[str], pictures: Sequence[np.ndarray]) -> None:
    with OutputFolder(path) as folder:
        for text, picture in zip(texts, pictures, strict=True):
            name = folder.claim(text, ".png")
            folder.write(name, encoded(picture, "PNG"))
            folder.append_line("labels.tsv", f"{name}\t{text}")


def checked(artist: WordArtist, texts: Sequence[str], seeds: Sequence[int]) -> list[np.ndarray]:
    """A word that is refused becomes a blank picture, so that it counts as misread."""
    try:
        return [
            word.picture for word in draw_words(artist, texts, seeds, list(map(artist.styles.of_seed, seeds)))
        ]
    except InputError as error:
        if len(texts) == 1:
            print(error)
            return [np.zeros((64, 64, 3), np.uint8)]
        half = len(texts) // 2
        return checked(artist, texts[:half], seeds[:half]) + checked(artist, texts[half:], seeds[half:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output_dir", type=Path, required=True)
    parser.add_argument("--split", default="test", choices=("validation", "test"))
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--each", type=int, default=40, help="words for each character")
    parser.add_argument("--characters", default=ASCII, help="default: all of printable ASCII")
    parser.add_argument(
        "--fonts", type=Path, help="take the ink from these, to tell the pen's faults from the judge's"
    )
    parser.add_argument("--paper", nargs="+", type=Path, metavar="MODEL", help="draw with these instead")
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    words = [
        word for word in corpus_split(arguments.split) if word.isascii() and word.isalpha() and len(word) > 2
    ]
    words = [word for word in words if len(word) <= PAPER_LETTERS or not arguments.paper]
    cases = (str.lower, str.upper, str.title)
    texts = [
        cases[index % 3](str(word)) for index, word in enumerate(rng.choice(words, arguments.count, False))
    ]
    probes = [
        in_context(character, words, rng) for character in arguments.characters for _ in range(arguments.each)
    ]
    seeds = range(FIRST_SEED, FIRST_SEED + len(texts) + len(probes))
    if arguments.paper:  # such models have no check, and a smaller alphabet
        for model in arguments.paper:
            pictures = open_drawer(WordOptions(model=model)).first_attempts(texts, seeds[: len(texts)])
            write(arguments.output_dir / model.name, texts, pictures)
        return
    artist = WordArtist(WordOptions(fonts=arguments.fonts))
    write(arguments.output_dir / "unchecked", texts, draw_unchecked(artist, texts, seeds[: len(texts)]))
    write(arguments.output_dir / "checked", texts, checked(artist, texts, seeds[: len(texts)]))
    write(arguments.output_dir / "characters", probes, checked(artist, probes, seeds[len(texts) :]))


if __name__ == "__main__":
    main()
