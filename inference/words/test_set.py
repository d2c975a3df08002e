"""TextBoxGAN's test: the OCR's loss and accuracy on corpus words that training never saw."""

import numpy as np

from aster_ocr.reader import shipped_aster
from dataset_utils.corpus import corpus_split
from inference.words.drawers import open_drawer
from inference.words.request import TestSetRequest, WordOptions
from inference.words.typesetting import is_drawable
from plumbing.errors import InputError, seed_or_fresh
from plumbing.progress import say, tracked

WORDS_A_RUN = 500


def run_test_set(request: TestSetRequest) -> dict[str, float]:
    """Each run draws a fresh sample of the test words, each word in a random style, with no second tries."""
    drawer = open_drawer(WordOptions(model=request.model, truncation_psi=request.truncation_psi))
    runs, seed, reader = request.num_test_set_run, seed_or_fresh(request.seed), shipped_aster()
    say(f"Seed {seed}")
    words = [
        word
        for word in corpus_split("test")
        if is_drawable(drawer.require_drawable, word) and reader.can_read(word)
    ]
    if not words:
        raise InputError("the test corpus has no word that this model can draw")
    count, scores = min(len(words), WORDS_A_RUN), []
    for run in tracked(range(runs), runs, "runs"):
        rng = np.random.default_rng([seed, run])
        texts = [words[index] for index in rng.permutation(len(words))[:count]]
        pictures = drawer.first_attempts(texts, rng.integers(2**31, size=count).tolist())
        pairs = list(zip(texts, reader.texts(pictures), strict=True))
        exact = np.mean([text == read for text, read in pairs])
        case_blind = np.mean([text.lower() == read.lower() for text, read in pairs])
        scores.append((reader.losses(pictures, texts).mean(), exact, case_blind))
    loss, exact, case_blind = np.mean(scores, 0)
    say(f"Mean of {runs} run{'s' * (runs != 1)} of {count} words, from {len(words):,} test words")
    say(f"OCR loss: {loss:.2f}")
    say(f"Word accuracy: {exact:.1%} ({case_blind:.1%} ignoring case)")
    return {"loss": float(loss), "exact": float(exact), "case_blind": float(case_blind)}
