import pytest

from plumbing.invisible import as_label
from plumbing.labels import read_words


def test_marks_without_ink_leave_the_labels(tmp_path, caplog):
    path = tmp_path / "words.txt"
    path.write_text(
        "Zucker\xadrübe\ndata\u200bbase\n\u200eHotel\nmid\ufeffdle\na\u2060b c\nAuf\u200clage\n\u200b\n"
    )
    with caplog.at_level("INFO", "scangan"):
        assert read_words(path) == ["Zuckerrübe", "database", "Hotel", "middle", "ab c", "Auflage"]
    assert "invisible characters from 7" in caplog.text


@pytest.mark.parametrize("text", ["می\u200cخواهم", "क्\u200dष", "葛\U000e0100", "שלום\u200e (1)"])
def test_marks_that_change_shapes_stay(text):
    assert as_label(text) == text
