from benchmarks.outside_reader import score, summary


def test_words_and_characters_are_scored():
    scores = score(["Sale", "EXIT", "it's", "%"], ["Sale", "EXiT", "its", ""])
    assert (scores["exact"], scores["case_blind"], scores["alphanumeric"]) == (0.25, 0.5, 0.75)
    assert [scores["characters"][character]["accuracy"] for character in "IT's"] == [0, 1, 0, 1]
    assert "'%' 0% of 1" in summary(scores)
