"""TextBoxGAN's test: the OCR's loss and accuracy on corpus words that training never saw."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import trange

from aster_ocr.reader import Reader
from config import InputError, WordsConfig
from dataset_utils.corpus import corpus_split
from dataset_utils.paper_words import fits
from inference.paper_words import PaperPen
from inference.word_artist import WordArtist
from models.model_files import read_card

WORDS_A_RUN = 500
Draw = Callable[[Sequence[str], Sequence[int]], list[np.ndarray]]


def _artist(model: Path | None, truncation_psi: float) -> tuple[Draw, Callable[[str], bool]]:
    """How a model draws texts from seeds, and which texts it can draw."""
    config = read_card(model, "words").model
    assert isinstance(config, WordsConfig)
    if config.painter is None and model is not None:
        draw = partial(PaperPen(model).draw_unchecked, truncation_psi=truncation_psi)
        return draw, partial(fits, config=config)
    artist = WordArtist(model, truncation_psi=truncation_psi)
    return artist.draw_unchecked, artist.can_draw


def run_test_set(model: Path | None, runs: int, seed: int, truncation_psi: float) -> None:
    """Each run draws a fresh sample of the test words, each word in a random style, with no second tries."""
    draw, can_draw = _artist(model, truncation_psi)
    reader = Reader()
    words = [word for word in corpus_split("test") if can_draw(word) and reader.can_read(word)]
    if not words:
        raise InputError("the test corpus has no word that this model can draw")
    count, scores = min(len(words), WORDS_A_RUN), []
    for run in trange(runs, unit="run", disable=None):
        rng = np.random.default_rng([seed, run])
        texts = [words[index] for index in rng.permutation(len(words))[:count]]
        pictures = draw(texts, rng.integers(2**31, size=count).tolist())
        pairs = list(zip(texts, reader.read(pictures), strict=True))
        exact = np.mean([text == read for text, read in pairs])
        case_blind = np.mean([text.lower() == read.lower() for text, read in pairs])
        scores.append((reader.losses(pictures, texts).mean(), exact, case_blind))
    loss, exact, case_blind = np.mean(scores, 0)
    print(f"Mean of {runs} run{'s' * (runs != 1)} of {count} words, from {len(words):,} test words")
    print(f"OCR loss: {loss:.2f}")
    print(f"Word accuracy: {exact:.1%} ({case_blind:.1%} ignoring case)")
