import string
from collections import Counter

import numpy as np
import pytest

from dataset_utils.sources.texts import dictionary, random_text


def sample(seed, count):
    rng = np.random.default_rng(seed)
    return [random_text(rng) for _ in range(count)]


@pytest.fixture(scope="module")
def texts():
    return sample(0, 20_000)


def test_the_seed_decides(texts):
    assert sample(0, 50) == texts[:50] != sample(1, 50)


def test_texts_fit_a_label_file(texts):
    assert all(1 <= len(text) <= 24 and text == text.strip() and text.isprintable() for text in texts)


def test_every_printable_character_appears(texts):
    counts = Counter("".join(texts))
    assert min(counts[character] for character in string.printable[:95] + "é€") >= 10


def test_the_mix_is_varied(texts):
    assert len(set(texts)) > 0.7 * len(texts)
    for kind, least in ((str.isupper, 0.35), (str.istitle, 0.15), (str.islower, 0.15), (str.isdigit, 0.03)):
        assert np.mean([kind(text) for text in texts]) > least


def test_the_dictionary_is_large_and_decent():
    words = set(dictionary())
    assert len(words) > 100_000
    assert {"class", "cocktail", "title", "grape", "spice", "japan"} <= words
    assert not {"shit", "bitches", "whore"} & words
