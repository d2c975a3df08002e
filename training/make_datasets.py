"""Download MLT17, MLT19 and the word lists, and build TextBoxGAN's text boxes and text corpus."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from dataset_utils.corpus import build_corpus, wikipedia_words
from dataset_utils.sources.archives import unpack
from dataset_utils.sources.download import download
from dataset_utils.sources.text_boxes import MAX_OCR_LOSS, Ocr, build_text_boxes, describe, labelled_parts
from dataset_utils.sources.texts import dictionary
from plumbing.errors import InputError
from plumbing.labels import read_labelled, read_words

RRC = "https://datasets.cvc.uab.es/rrc"
# Each group numbers its pictures from word_1, so groups stay apart.
CROP_ARCHIVES = {
    "MLT17 training": [f"{RRC}/ch8_training_word_images_gt_part_{part}.zip" for part in (1, 2, 3)],
    "MLT17 validation": ["https://rrc.cvc.uab.es/downloads/ch8_validation_word_images_gt.zip"],
    "MLT19": [f"{RRC}/words_part_{part}.zip" for part in (1, 2, 3)],
}
ENGLISH_WORDS = "https://raw.githubusercontent.com/dwyl/english-words/master/words.txt"
WIKIPEDIA = "https://dumps.wikimedia.org/simplewiki/latest/simplewiki-latest-pages-articles.xml.bz2"


class Sources:
    """The folder of downloads. A file that is already there, whoever put it there, is not fetched."""

    def __init__(self, folder: Path, mirror: str | None, offline: bool) -> None:
        self.folder, self._mirror, self._offline = folder, mirror, offline

    def fetch(self, urls: Sequence[str]) -> list[Path]:
        """The files of these addresses; when offline, only those that are there."""
        paths = [self.folder / url.rpartition("/")[2] for url in urls]
        for url, path in zip(urls, paths, strict=True):
            if not self._offline:
                download(f"{self._mirror.rstrip('/')}/{path.name}" if self._mirror else url, path)
            elif not path.exists():
                print(f"Leaving out {path.name}, which is not in {self.folder}")
        return [path for path in paths if path.exists()]

    def crops(self) -> list[tuple[Path, str]]:
        labelled = []
        for name, urls in CROP_ARCHIVES.items():
            parts = []
            for archive in self.fetch(urls):
                parts.append(self.folder / "unpacked" / archive.stem)
                unpack(archive, parts[-1])
            if parts:
                found = labelled_parts(parts)
                print(f"{name}: {len(found):,} Latin crops")
                labelled += found
        if not labelled:
            raise InputError(
                f"{self.folder} holds no MLT archive with Latin crops: see docs/training-data.md"
            )
        return labelled

    def words(self) -> Iterator[str]:
        word_lists, dumps = self.fetch([ENGLISH_WORDS]), self.fetch([WIKIPEDIA])
        yield from read_words(word_lists[0]) if word_lists else dictionary()
        for dump in dumps:
            yield from wikipedia_words(dump)


def make_datasets(flags: argparse.Namespace, ocr: Ocr | None = None) -> None:
    sources = Sources(flags.data_dir / "source_datasets", flags.mirror, flags.offline)
    boxes, corpus = (flags.data_dir / "training_data" / name for name in ("text_boxes", "text_corpus"))
    sources.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(sources.folder / ".lock", timeout=0):
        for built in filter(Path.exists, (boxes, corpus)):
            print(f"{built} is already built; delete it to build it again")
        if not boxes.exists():
            ocr = ocr or _aster(flags.ocr_model)  # first, so that a wrong model costs no download
            crops = [row for folder in flags.crops for row in read_labelled(folder)] or sources.crops()
            print(f"{boxes}: {describe(build_text_boxes(crops, boxes, ocr, flags.max_ocr_loss))}")
        if not corpus.exists():
            print(f"{corpus}: {describe(build_corpus(sources.words(), corpus))}")


def _aster(model: Path | None) -> Ocr:
    from aster_ocr.reader import AsterReader

    return AsterReader(model)


def main(arguments: Sequence[str] | None = None, ocr: Ocr | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.make_datasets", description=__doc__)
    parser.add_argument("--data_dir", type=Path, default=Path("data"), metavar="DIR", help="default: data")
    parser.add_argument("--offline", action="store_true", help="use only what is in DIR/source_datasets")
    parser.add_argument(
        "--crops",
        nargs="+",
        type=Path,
        default=[],
        metavar="DIR",
        help="labelled crops to use in place of MLT's",
    )
    parser.add_argument("--mirror", metavar="URL", help="fetch every file from URL/NAME")
    parser.add_argument("--ocr_model", type=Path, metavar="MODEL", help="default: the shipped ASTER")
    parser.add_argument(
        "--max_ocr_loss",
        type=float,
        default=MAX_OCR_LOSS,
        metavar="LOSS",
        help="keep crops under it (default: 15)",
    )
    flags = parser.parse_args(arguments)
    if flags.mirror and not flags.mirror.startswith(("http://", "https://")):
        parser.error(f"--mirror must start with https:// or http://, not {flags.mirror!r}")
    try:
        make_datasets(flags, ocr)
    except Timeout:
        sys.exit(f"error: another run is building the datasets in {flags.data_dir}")
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command resumes.")


if __name__ == "__main__":
    main()
