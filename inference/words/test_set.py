"""TextBoxGAN's test: the OCR's loss and accuracy on corpus words that training never saw."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import trange

from dataset_utils.corpus import corpus_split
from dataset_utils.user_input import InputError, seed_or_fresh
from inference.words.hands import open_hand
from inference.words.kit import shipped_reader
from inference.words.options import WordOptions
from inference.words.typesetting import is_drawable

WORDS_A_RUN = 500


@dataclass(frozen=True)
class TestSetRequest:
    num_test_set_run: int = 50
    model: Path | None = None
    seed: int | None = None
    truncation_psi: float = 1.0


def run_test_set(request: TestSetRequest) -> None:
    """Each run draws a fresh sample of the test words, each word in a random style, with no second tries."""
    hand = open_hand(WordOptions(model=request.model, truncation_psi=request.truncation_psi))
    runs, seed, reader = request.num_test_set_run, seed_or_fresh(request.seed), shipped_reader()
    print(f"Seed {seed}")
    words = [
        word
        for word in corpus_split("test")
        if is_drawable(hand.require_drawable, word) and reader.can_read(word)
    ]
    if not words:
        raise InputError("the test corpus has no word that this model can draw")
    count, scores = min(len(words), WORDS_A_RUN), []
    for run in trange(runs, unit="run", disable=None):
        rng = np.random.default_rng([seed, run])
        texts = [words[index] for index in rng.permutation(len(words))[:count]]
        pictures = hand.first_attempts(texts, rng.integers(2**31, size=count).tolist())
        pairs = list(zip(texts, reader.read(pictures), strict=True))
        exact = np.mean([text == read for text, read in pairs])
        case_blind = np.mean([text.lower() == read.lower() for text, read in pairs])
        scores.append((reader.losses(pictures, texts).mean(), exact, case_blind))
    loss, exact, case_blind = np.mean(scores, 0)
    print(f"Mean of {runs} run{'s' * (runs != 1)} of {count} words, from {len(words):,} test words")
    print(f"OCR loss: {loss:.2f}")
    print(f"Word accuracy: {exact:.1%} ({case_blind:.1%} ignoring case)")
