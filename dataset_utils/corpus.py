"""TextBoxGAN's text corpus: words balanced by character, in splits that share no word."""

import bz2
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from config import PAPER_ALPHABET
from dataset_utils.sources.archives import folder_made_whole
from dataset_utils.sources.texts import OFFENSIVE, dictionary
from plumbing.errors import InputError, unknown
from plumbing.labels import read_words

CORPUS_FOLDER = Path("data/training_data/text_corpus")
SPLIT_SIZES = {"train": 100_000, "validation": 5_000, "test": 5_000}
PAPER_WORD = re.compile(f"(?=.*[0-9A-Za-z])[{re.escape(PAPER_ALPHABET)}]{{1,8}}")
MAX_WIKIPEDIA_CHARACTERS = 200_000_000
MAX_LINE_CHARACTERS = 100_000


def corpus_split(name: str, folder: Path = CORPUS_FOLDER) -> list[str]:
    """The built split if it is there, else that share of the built-in dictionary, in a fixed random order."""
    if name not in SPLIT_SIZES:
        raise unknown("corpus split", name, SPLIT_SIZES)
    if (folder / f"{name}.txt").is_file():
        return read_words(folder / f"{name}.txt")
    return _dictionary_splits()[name][: None if name == "train" else SPLIT_SIZES[name]]


@cache
def _dictionary_splits() -> dict[str, list[str]]:
    return split_words(dictionary())


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()


def split_words(words: Iterable[str]) -> dict[str, list[str]]:
    """A word's letters and digits decide its split, so `Word,` and `word` stay together in any corpus."""
    splits: dict[str, list[str]] = {name: [] for name in SPLIT_SIZES}
    for word in sorted(set(words), key=_digest):
        bucket = _digest("".join(filter(str.isalnum, word.casefold())))[-1] % 16
        splits[{0: "validation", 1: "test"}.get(bucket, "train")].append(word)
    return splits


def balance(words: Iterable[str], size: int) -> list[str]:
    """Up to `size` different words, each one holding the character that is rarest so far."""
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for word in words:
        for character in set(word):
            holders[character].append(word)
    counts = dict.fromkeys(sorted(holders), 0)
    chosen: dict[str, None] = {}
    while counts and len(chosen) < size:
        rarest = min(counts, key=counts.__getitem__)
        if not holders[rarest]:
            del counts[rarest]
        elif (word := holders[rarest].pop()) not in chosen:
            chosen[word] = None
            for character in word:
                if character in counts:
                    counts[character] += 1
    return list(chosen)


def wikipedia_words(dump: Path) -> Iterator[str]:
    """The words, with their punctuation, of the prose at the start of a MediaWiki `.xml.bz2` dump."""
    characters = 0
    try:
        with bz2.open(dump, "rt", encoding="utf-8") as file:
            while characters < MAX_WIKIPEDIA_CHARACTERS and (line := file.readline(MAX_LINE_CHARACTERS)):
                characters += len(line)
                if line[0].isalnum():  # XML, tables and templates start with a space or a sign
                    yield from re.sub("'{2,}", "", line.replace("&quot;", '"')).split()
    except (OSError, EOFError, UnicodeDecodeError) as error:
        raise InputError(
            f"{dump} is damaged or not bzip2 text ({error}): delete it and fetch it again"
        ) from None


def build_corpus(words: Iterable[str], folder: Path) -> dict[str, int]:
    """Write the splits from the words that the paper's generator can draw, and return their sizes."""
    drawable = {word for word in words if PAPER_WORD.fullmatch(word)}
    decent = [word for word in drawable if not OFFENSIVE.search(word.lower().strip("-'.!?,\""))]
    cased = {form for word in decent for form in (word, word.upper(), word.capitalize())}
    splits = {name: balance(pool, SPLIT_SIZES[name]) for name, pool in split_words(cased).items()}
    with folder_made_whole(folder) as partial:
        for name, chosen in splits.items():
            if not chosen:
                raise InputError(
                    f"the word lists hold too few usable words ({len(decent)}) for a {name} split"
                )
            shuffled = sorted(chosen, key=_digest)  # so that any first part is a fair sample
            (partial / f"{name}.txt").write_bytes("".join(f"{word}\n" for word in shuffled).encode())
    return {name: len(chosen) for name, chosen in splits.items()}
