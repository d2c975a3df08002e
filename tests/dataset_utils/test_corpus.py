import bz2
from collections import Counter

import pytest

from dataset_utils.corpus import balance, build_corpus, corpus_split, split_words, wikipedia_words
from dataset_utils.sources.texts import dictionary
from plumbing.errors import InputError


def test_without_a_corpus_the_dictionary_is_split(tmp_path):
    train, validation, test = (corpus_split(name, tmp_path) for name in ("train", "validation", "test"))
    assert len(validation) == len(test) == 5000 and len(train) > 100_000
    assert len({*train, *validation, *test}) == len(train) + 10_000


def test_a_word_stays_in_its_split_whatever_its_form_and_company():
    words = dictionary()[:300]
    plain = split_words(words)
    dressed = split_words([f'"{word.upper()},' for word in reversed(words)] + ["extra1"])
    for name, split in plain.items():
        assert split and {f'"{word.upper()},' for word in split} == set(dressed[name]) - {"extra1"}


def test_balancing_lifts_rare_characters():
    words = dictionary()[:20_000]
    chosen = balance(words, 500)
    assert len(set(chosen)) == 500
    assert min(Counter("".join(chosen)).values()) > 10 * min(Counter("".join(words[:500])).values())
    assert sorted(balance(["ab", "b", "c"], 10)) == ["ab", "b", "c"]


def test_wikipedia_gives_prose_without_markup(tmp_path):
    dump = tmp_path / "dump.xml.bz2"
    dump.write_bytes(bz2.compress(b"  <id>7</id>\n| key = value\nThe '''Moon''' is &quot;far&quot;.\n"))
    assert list(wikipedia_words(dump)) == ["The", "Moon", "is", '"far".']
    dump.write_bytes(dump.read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged"):
        list(wikipedia_words(dump))


def test_faults_are_named(tmp_path):
    with pytest.raises(InputError, match="did you mean 'validation'"):
        corpus_split("validaton")
    with pytest.raises(InputError, match="too few"):
        build_corpus(["one"], tmp_path / "corpus")
    assert not list(tmp_path.iterdir())
