"""TextBoxGAN's text boxes: a fixed pitch, and padding after the last character."""

from collections.abc import Iterable, Sequence

import numpy as np

from config import WORD_HEIGHT, OcrConfig, WordsConfig
from dataset_utils.batches.tokens import to_tokens
from dataset_utils.batches.words import Batch, LabelledWord
from lettering.crops import stretched
from plumbing.errors import OPTION, InputError

CHARACTER_WIDTH = 32


def fits(text: str, config: WordsConfig) -> bool:
    return 0 < len(text) <= config.pen.max_characters and set(text) <= set(config.alphabet)


def fitting(words: Iterable[str], config: WordsConfig) -> list[str]:
    """The words that the model can draw. There must be one."""
    if kept := [word for word in words if fits(word, config)]:
        return kept
    raise InputError(f"the corpus has no word of at most {config.pen.max_characters} drawable characters")


def to_characters(texts: Sequence[str], config: WordsConfig) -> np.ndarray:
    """[texts, max_characters]: places in the alphabet, and -1 for padding."""
    limit = config.pen.max_characters
    characters = np.full((len(texts), limit), -1, np.int32)
    for row, text in zip(characters, texts, strict=True):
        if not 0 < len(text) <= limit:
            raise InputError(
                f"a 'paper' model draws 1 to {limit} characters, and {text[:40]!r} has {len(text)}"
            )
        if missing := [character for character in text if character not in config.alphabet]:
            raise InputError(f"a 'paper' model cannot draw {missing[0]!r}, in {text!r}")
        row[: len(text)] = [config.alphabet.index(character) for character in text]
    return characters


class TextBoxBatches:
    """Real boxes, and the words to draw: each box's own, or with probability `corpus_share` a corpus word."""

    def __init__(
        self,
        crops: Sequence[LabelledWord],
        corpus: Sequence[str],
        corpus_share: float,
        config: WordsConfig,
        reader: OcrConfig | None,
    ) -> None:
        self.crops = [crop for crop in crops if fits(crop.text, config)]
        if not self.crops:
            raise InputError(
                f"no label in {OPTION.data} has at most {config.pen.max_characters} characters, "
                f"all of them in {config.alphabet}"
            )
        self.corpus, self.corpus_share = fitting(corpus, config), corpus_share
        self.config, self.reader = config, reader

    def __call__(self, rng: np.random.Generator, size: int) -> Batch:
        limit = self.config.pen.max_characters
        crops = [self.crops[index] for index in rng.integers(len(self.crops), size=size)]
        pictures = np.zeros((size, WORD_HEIGHT, limit * CHARACTER_WIDTH, 3), np.uint8)
        for picture, crop in zip(pictures, crops, strict=True):
            width = len(crop.text) * CHARACTER_WIDTH
            picture[:, :width] = stretched(crop.picture, WORD_HEIGHT, width)
        from_corpus = rng.random(size) < self.corpus_share
        texts = [
            self.corpus[rng.integers(len(self.corpus))] if swapped else crop.text
            for crop, swapped in zip(crops, from_corpus, strict=True)
        ]
        batch: Batch = {
            "pictures": pictures,
            "picture_lengths": np.array([len(crop.text) for crop in crops], np.int32),
            "characters": to_characters(texts, self.config),
            "lengths": np.array([len(text) for text in texts], np.int32),
            "from_corpus": from_corpus,
        }
        if self.reader:
            batch["tokens"] = to_tokens(texts, self.reader, limit + 1)
        return batch
