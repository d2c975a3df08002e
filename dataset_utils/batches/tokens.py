"""Texts as the reader's tokens: 0 ends a text, and a character is its place in the alphabet plus one."""

from collections.abc import Sequence

import numpy as np

from config import OcrConfig


def can_read(text: str, config: OcrConfig) -> bool:
    return 0 < len(text) <= config.max_characters and all(character in config.alphabet for character in text)


def to_tokens(texts: Sequence[str], config: OcrConfig, steps: int = 0) -> np.ndarray:
    """[texts, 2, steps]: each text forwards and backwards."""
    tokens = np.zeros((len(texts), 2, steps or config.max_characters + 1), np.int32)
    for row, text in zip(tokens, texts, strict=True):
        places = [config.alphabet.index(character) + 1 for character in text]
        row[:, : len(places)] = places, places[::-1]
    return tokens


def greedy_readings(logits: np.ndarray, alphabet: str) -> list[tuple[str, np.ndarray, float]]:
    """Decode logits [2, steps, classes] both ways, the likelier first.

    Each reading has its text, its characters' probabilities and its own.
    """
    chances = 1 / np.exp(logits - logits.max(-1, keepdims=True)).sum(-1)
    readings = []
    for direction, tokens in enumerate(logits.argmax(-1).tolist()):
        length, order = [*tokens, 0].index(0), slice(None, None, -1 if direction else 1)
        text = "".join(alphabet[token - 1] for token in tokens[:length])
        own = chances[direction]
        readings.append((text[order], own[:length][order], float(own[: length + 1].prod())))
    return sorted(readings, key=lambda reading: -reading[2])
