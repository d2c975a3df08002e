import bz2
import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from dataset_utils.corpus import corpus_split
from dataset_utils.sources.texts import dictionary
from plumbing.labels import read_labelled
from plumbing.pictures import read_picture
from tests.loopback_site import serve
from training.make_datasets import main


class BrightnessOcr:
    """Reads ASCII, with a loss that is the crop's red level."""

    def can_read(self, text):
        return text.isascii()

    def losses(self, pictures, texts):
        return np.array([picture[..., 0].mean() for picture in pictures])


def crop(red):
    file = io.BytesIO()
    Image.new("RGB", (400, 192), (red, 0, 200)).save(file, "PNG")
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    mlt17 = "word_1.png,Latin,1,000\nword_2.png,Latin,blurred\nword_3.png,Arabic,x\nword_4.png,Latin,torn\n"
    mlt19 = "word_1.png,Latin,Nineteen\nword_2.png,French,déjà\nword_3.png,Latin,last\n"
    files = {
        "ch8_training_word_images_gt_part_1.zip": zipped({"word_1.png": crop(14)}),
        "ch8_training_word_images_gt_part_2.zip": zipped({"word_2.png": crop(15), "word_3.png": crop(0)}),
        "ch8_training_word_images_gt_part_3.zip": zipped({"word_4.png": crop(0)[:60], "gt.txt": mlt17}),
        "ch8_validation_word_images_gt.zip": zipped(
            {"word_1.png": crop(0), "gt.txt": "word_1.png,Latin,Val"}
        ),
        "words_part_1.zip": zipped({"words_part_1/word_1.png": crop(0)}),
        "words_part_2.zip": zipped({"words_part_2/word_2.png": crop(0)}),
        "words_part_3.zip": zipped({"words_part_3/word_3.png": crop(0), "words_part_3/gt.txt": mlt19}),
        "words.txt": "\n".join(dictionary()[:400]).encode(),
        "simplewiki-latest-pages-articles.xml.bz2": bz2.compress("In 1969, a café overflowing\n".encode()),
    }
    with serve(files) as site:
        yield site


def run(site, folder, *flags):
    main(["--data_dir", str(folder), "--mirror", site.url, *flags], BrightnessOcr())
    return read_labelled(folder / "training_data/text_boxes")


def test_the_whole_target(site, tmp_path, capsys):
    labelled = run(site, tmp_path)
    assert [text for _, text in labelled] == ["1,000", "Val", "Nineteen", "last"]
    assert "4 kept, 1 damaged, 1 beyond the OCR's alphabet or length, 1 misread" in capsys.readouterr().out
    picture = read_picture(labelled[0][0])
    assert picture.shape == (96, 200, 3) and np.allclose(picture, (14, 0, 200), atol=3)
    splits = [
        corpus_split(name, tmp_path / "training_data/text_corpus") for name in ("train", "validation", "test")
    ]
    words = {word for split in splits for word in split}
    assert sum(len({word.lower() for word in split}) for split in splits) == len(
        {word.lower() for word in words}
    )
    assert {"1969,", "THE", "The", "the"} <= words and not {"café", "overflowing"} & words
    assert run(site, tmp_path) == labelled and len(site.ranges) == len(site.files)


def test_an_archive_behind_a_login_is_taken_by_hand(site, tmp_path):
    archive, site.files["words_part_2.zip"] = site.files["words_part_2.zip"], b"<html>Sign in"
    with pytest.raises(SystemExit, match=r"save it by hand as .*words_part_2\.zip"):
        run(site, tmp_path)
    assert not (tmp_path / "training_data").exists()
    (tmp_path / "source_datasets/words_part_2.zip").write_bytes(archive)
    assert len(run(site, tmp_path)) == 4


def test_offline_uses_what_is_there(site, tmp_path):
    with pytest.raises(SystemExit, match="no MLT archive"):
        run(site, tmp_path, "--offline")
    for name in ("words_part_3.zip", "words.txt"):
        (tmp_path / "source_datasets" / name).write_bytes(site.files[name])
    with pytest.raises(SystemExit, match="none of the 1 crops"):
        run(site, tmp_path, "--offline", "--max_ocr_loss", "0")
    assert [text for _, text in run(site, tmp_path, "--offline")] == ["last"]
    assert site.ranges == []
