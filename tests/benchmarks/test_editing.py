import numpy as np

from benchmarks.editing import new_words, summary


def test_new_words_differ_and_follow_the_old_ones_case():
    news = new_words(["THE", "Bakery", "open"], np.random.default_rng(0))
    assert news[0].isupper() and news[1].istitle() and news[2].islower()
    assert "THE" not in news[0] and 5 <= len(news[1]) <= 7


def test_refusals_and_old_words_count_against_the_score():
    olds, news = (
        dict(zip("abcd", ["one", "two", "six", "ten"], strict=True)),
        {"a": "cat", "b": "dog", "c": "hen"},
    )
    assert summary(olds, news, {"dog": "dogTWO"}) == (
        "4 crops, 1 refused: the new word is read exactly in 50.0%, and the old word in 1"
    )
