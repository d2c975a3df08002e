import json

import lmdb

from inference.datasets import formats
from plumbing.labels import read_labelled
from tests.inference.datasets.blocks import WORDS, BlockArtist, contents, make, texts


def test_formats_are_added_to_a_finished_dataset_without_drawing(tmp_path, words_file):
    folder, artist = make(tmp_path / "out", words_file=words_file), BlockArtist()
    for name in ("paddleocr", "doctr", "easyocr", "mmocr", "huggingface"):
        make(folder, artist, words_file=words_file, format=name)
    assert artist.drawn == 0
    files = contents(folder)
    names = {f"{index:09}.jpg": word for index, word in enumerate(WORDS)}
    paths = {f"images/{name}": word for name, word in names.items()}
    assert files["rec_gt.txt"].decode() == "".join(f"{path}\t{word}\n" for path, word in paths.items())
    assert files["dict.txt"].decode().splitlines() == sorted(set("".join(WORDS)) - {" "})
    assert json.loads(files["labels.json"].decode("ascii")) == names
    rows = [tuple(line.split(",", 1)) for line in files["images/labels.csv"].decode().splitlines()]
    assert rows == [("filename", "words"), *names.items()]
    assert json.loads(files["textrecog.json"]) == {
        "metainfo": {"dataset_type": "TextRecogDataset", "task_name": "textrecog"},
        "data_list": [{"img_path": path, "instances": [{"text": word}]} for path, word in paths.items()],
    }
    entries = [json.loads(line) for line in files["metadata.jsonl"].splitlines()]
    assert entries == [{"file_name": path, "text": word} for path, word in paths.items()]


def test_lmdb_counts_from_one_and_grows(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "LMDB_FIRST_MAP_BYTES", 2**15)
    monkeypatch.setattr(formats, "LMDB_PICTURES_PER_COMMIT", 16)
    labelled = read_labelled(make(tmp_path, count=120, seed=0, shard="2/2", format="lmdb"))
    with (
        lmdb.open(str(tmp_path / "lmdb"), readonly=True, lock=False) as database,
        database.begin() as records,
    ):
        assert records.get(b"num-samples") == b"60"
        for number, (path, text) in enumerate(labelled, 1):
            assert records.get(b"image-%09d" % number) == path.read_bytes()
            assert records.get(b"label-%09d" % number).decode() == text


def with_format(tmp_path, name, words):
    (tmp_path / "words.txt").write_text("\n".join(words), encoding="utf-8")
    return contents(make(tmp_path / name, words_file=tmp_path / "words.txt", format=name))


def test_paddleocr_gets_labels_as_they_are_seen(tmp_path):
    files = with_format(tmp_path, "paddleocr", ["דירה 37", "Flat 37"])
    assert [line.split("\t")[1] for line in files["rec_gt.txt"].decode().splitlines()] == [
        "37 הריד",
        "Flat 37",
    ]


def test_doctr_gets_only_what_it_can_train_on(tmp_path):
    make(tmp_path / "mix", count=120, seed=0, format="doctr")
    kept = list(json.loads((tmp_path / "mix/labels.json").read_text()).values())
    assert kept == [text for text in texts(tmp_path / "mix") if set(text) <= formats.DOCTR_CHARACTERS]
    assert 100 < len(kept) < 120
    files = with_format(tmp_path, "doctr", ["ż a", "a" * 31])
    assert (list(json.loads(files["labels.json"]).values()), files["vocab.txt"].decode()) == (
        ["ż a"],
        " aż\n",
    )


def test_parseq_is_told_to_keep_every_character(tmp_path):
    settings = with_format(tmp_path, "parseq", ["€ '", "${"])["parseq.yaml"].decode()
    assert "charset_train: '{ $''€'" in settings and "normalize_unicode: false" in settings


def test_numbers_and_dates_stay_text(tmp_path):
    files = with_format(tmp_path, "easyocr", ["007", "1.50"])
    assert files["images/labels.csv"].endswith(b",1.50\nblank.png,\n") and "images/blank.png" in files
    files = with_format(tmp_path, "huggingface", ["2027-05-12"])
    assert files["metadata.csv"] == b"file_name,text\nimages/000000000.jpg,2027-05-12\n"
