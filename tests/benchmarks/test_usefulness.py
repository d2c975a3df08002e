import json

import cv2
import numpy as np
import pytest

from benchmarks.ctc_reader import Crops, CtcReader, normalise
from benchmarks.usefulness import main, table


def write_words(folder, words):
    folder.mkdir()
    for index, word in enumerate(words):
        picture = cv2.putText(
            np.zeros((32, 96), np.uint8), word, (4, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.8, 255, 2
        )
        cv2.imwrite(str(folder / f"{index}.png"), picture)
    (folder / "labels.tsv").write_text("".join(f"{index}.png\t{word}\n" for index, word in enumerate(words)))
    return folder


def test_scoring_ignores_case_accents_and_signs():
    assert normalise("Café No.7!") == "cafeno7"


def test_the_reader_learns_its_training_words(tmp_path):
    crops = Crops.read(write_words(tmp_path / "words", ["Book", "exit", "42", "Sale!", "???"]))
    reader = CtcReader(seed=0)
    assert reader.accuracy(crops) == 0
    reader.train(crops, steps=120, batch_size=4)
    assert reader.read(crops.pictures) == ["book", "exit", "42", "sale"]


def test_the_command_joins_folders_and_keeps_test_sets_out(tmp_path, capsys):
    a, b, test = (write_words(tmp_path / name, ["one", "two"]) for name in ("a", "b", "test"))
    report = tmp_path / "report.json"
    main(
        [
            "--train",
            f"both={a}+{b}",
            "--test",
            str(test),
            "--seeds",
            "0",
            "--steps",
            "1",
            "--json",
            str(report),
        ]
    )
    assert "both, 4 words, seed 0" in capsys.readouterr().out
    assert np.shape(json.loads(report.read_text())["accuracy"]["both"]) == (1, 1)
    with pytest.raises(SystemExit, match="trains on a test set"):
        main(["--train", f"leak={a}+{test}", "--test", str(test)])


def test_the_table_averages_sets_and_seeds():
    assert table({"ours": [[0.2, 0.4], [0.4, 0.6]]}, ["a", "b"]).endswith(
        "| ours | 30.0% | 50.0% | 40.0% | 30.0% to 50.0% |"
    )
