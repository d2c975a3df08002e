import re

import numpy as np
import pytest

from dataset_utils.sources.patterns import Patterns
from plumbing.errors import InputError


def texts(*sources):
    patterns, rng = Patterns(sources), np.random.default_rng(0)
    found = {patterns.random_text(rng) for _ in range(300)}
    assert set("".join(found)) <= patterns.characters
    return found


@pytest.mark.parametrize(
    "source",
    [
        r"^[A-HJ-NP-Z]{2}\d{2} ?[A-Z]{3}$",
        r"(SN|LOT)-\w{4,6}(/\d+)?",
        r"[^a-z\s]\S\D\W.x*?",
        r"(?P<a>\d)-(?P=a)\1",
        r"(?!0)\d{1,3}(,\d{3})*\.\d\d €",
        r"[京沪粤][A-Z]·[一-龥]",
        r" ?a* ?",
    ],
)
def test_texts_match(source):
    found = texts(source)
    assert len(found) > 5
    assert all(re.fullmatch(source, text) and text == text.strip() != "" for text in found)


def test_every_pattern_branch_and_count_is_used():
    assert texts("a{1,3}", "(b|cd)[12]") == {"a", "aa", "aaa", "b1", "b2", "cd1", "cd2"}


@pytest.mark.parametrize(
    "source", ["", "[a", r"a\tb", "a{2000}", "((){999}){999}", "(?=a)b", " a", "[[:digit:]]", "(a)?(?(1)b|c)"]
)
def test_unusable_patterns_are_refused(source):
    with pytest.raises(InputError, match="pattern"):
        Patterns([source])


def test_a_reference_to_a_group_that_took_no_part_gives_no_text():
    patterns, rng = Patterns([r"(a)|b\1"]), np.random.default_rng(0)
    assert {patterns.random_text(rng) for _ in range(40)} == {"a"}


def test_a_pattern_that_backtracks_without_end_is_refused():
    with pytest.raises(InputError, match=r"matches no text|too slow"):
        Patterns(["(a+)+(?=c)"])
