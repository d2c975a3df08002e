import csv
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plumbing.errors import InputError
from plumbing.labels import (
    read_ground_truth,
    read_labelled,
    read_tsv,
    read_words,
)

TEXTS = st.lists(
    st.text(st.characters(categories=("L", "N", "P", "S")) | st.sampled_from(' ,"\\'), min_size=1)
    .map(lambda text: unicodedata.normalize("NFC", text).strip())
    .filter(lambda text: text not in ("", "###") and not re.fullmatch(r'".*[,;"].*"', text)),
    min_size=1,
)


def icdar_line(name, text):
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return f'{name}, "{escaped}"'


@pytest.mark.parametrize(
    ("read", "line"),
    [(read_tsv, "{}\t{}".format), (read_ground_truth, "{},Latin,{}".format), (read_ground_truth, icdar_line)],
)
@settings(derandomize=True, deadline=None, max_examples=50)
@given(texts=TEXTS, newline=st.sampled_from(["\n", "\r\n", "\r"]), bom=st.sampled_from(["", "\ufeff"]))
def test_labels_come_back_as_written(tmp_path_factory, read, line, texts, newline, bom):
    labels = [(f"word_{index}.png", text) for index, text in enumerate(texts)]
    path = tmp_path_factory.getbasetemp() / "labels"
    path.write_bytes((bom + newline.join(line(*label) for label in labels)).encode())
    assert read(path) == labels


@settings(derandomize=True, deadline=None)
@given(st.binary(max_size=40) | st.text('ab.png,"\\\t\n ', max_size=40).map(str.encode))
def test_any_bytes_give_labels_or_one_line(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "labels"
    path.write_bytes(content)
    for read in (read_tsv, read_ground_truth):
        try:
            assert all(text and "\t" not in text for _, text in read(path))
        except InputError as error:
            assert "\n" not in str(error)


def test_mlt_keeps_legible_latin_words(tmp_path):
    (tmp_path / "gt.txt").write_bytes('1.png,French,"1,5"\n2.png,Korean,말\n3.png,Latin,###\n'.encode())
    (tmp_path / "1.png").touch()
    assert read_labelled(tmp_path) == [(tmp_path / "1.png", '"1,5"')]


def test_a_header_and_windows_paths(tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images/A.JPG").touch()
    (tmp_path / "labels.tsv").write_text("path\ttext\nimages\\A.JPG\t007\t\n\n")
    assert read_labelled(tmp_path) == [(tmp_path / "images/A.JPG", "007")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.txt", "", "no labels.tsv"),
        ("labels.tsv", "", "no usable labels"),
        ("labels.tsv", "a.png word", "line 1: expected path<TAB>text"),
        ("labels.tsv", "a.png\tword\t0.9", "extra columns"),
        ("labels.tsv", "a.png\tword", "a.png, which does not exist"),
        ("labels.tsv", "one\ta.png\ntwo\tb.png", "line 1: expected a picture's path first"),
        ("labels.tsv", "a.png\t4.00638E+12\r\n", "line 1 holds 4.00638E"),
        ("gt.txt", "\na.png word", "line 2: expected"),
        ("gt.txt", "../a.png,Latin,word", "outside the folder"),
    ],
)
def test_faults_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_labelled(tmp_path)


def test_word_lists_keep_order_repeats_and_quotes(tmp_path):
    (tmp_path / "words.txt").write_bytes('\ufeffb\r\n\r\n New York \r\n"a"\r\nb\r\ne\u0301'.encode())
    assert read_words(tmp_path / "words.txt") == ["b", "New York", '"a"', "b", "é"]


@pytest.mark.parametrize(
    ("content", "message"), [(b" \n", "no words"), (b"caf\xe9", "UTF-8"), (None, "cannot read")]
)
def test_bad_word_lists(tmp_path, content, message):
    if content:
        (tmp_path / "words.txt").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_words(tmp_path / "words.txt")


LABELS = [("a.png", "1,000"), ("b.png", '5" nail'), ("c.png", '"quoted"'), ("d.png", "007")]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "rows",
    [
        LABELS,
        [("file", "answer"), *LABELS],
        [("# Exported today",), ("Plates",), *LABELS],
        [("Plates",), ("Notes", "Text", "Path"), *(("x", text, name) for name, text in LABELS)],
    ],
)
def test_labels_that_a_spreadsheet_saved(tmp_path, rows, encoding, quoting):
    with (tmp_path / "labels.tsv").open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter="\t", quoting=quoting).writerows(rows)
    assert read_tsv(tmp_path / "labels.tsv") == LABELS


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('a.png\t"1,000"\nb.png\t#N/A\n', ['"1,000"', "#N/A"]),
        ('a.png\t"1,000"\r\n', ["1,000"]),
        ('a.png\t"quoted"\r\nb.png\t"1,000"\r\n', ['"quoted"', '"1,000"']),
        ('a.png\t"CARD\nb.png\tREADER"\n', ['"CARD', 'READER"']),
    ],
)
def test_quotes_stay_unless_a_spreadsheet_added_them(tmp_path, content, texts):
    (tmp_path / "labels.tsv").write_bytes(content.encode())
    assert [text for _, text in read_tsv(tmp_path / "labels.tsv")] == texts


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("w.csv", 'word\r\nHello\r\n"1,000"\r\n"5"" nail"\r\n', ["Hello", "1,000", '5" nail']),
        ("w.txt", 'word\r\nHello\r\n"1,000"\r\n"5"" nail"\r\n', ["Hello", "1,000", '5" nail']),
        ("w.txt", 'word\n"quoted"\n1,000\n#N/A\na, text', ["word", '"quoted"', "1,000", "#N/A", "a, text"]),
        ("w.csv", 'apple\ntext\n"1,000"\n', ["apple", "text", "1,000"]),
        ("w.txt", "count\tWord\n3\ttext\n", ["text"]),
    ],
)
def test_word_tables(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content.encode())
    assert read_words(tmp_path / name) == words
