"""What can be asked of `adapt` and `read`."""

from collections.abc import Sequence
from dataclasses import dataclass

from inference.request import output_folder, reader_choice
from plumbing.options import File, Request, option


@dataclass(frozen=True, kw_only=True)
class AdaptRequest(Request):
    """Fine-tune a recogniser on your own crops, and measure what that gains. The same command resumes."""

    crops: File = option("crops, or photographs with boxes", "FOLDER", required=True, changes_files=False)
    labels: Sequence[File] = option(
        "more labels, such as a filled to_label.tsv", "FILE", (), changes_files=False
    )
    pattern: Sequence[str] = option("what every text matches, such as '[A-Z]{3}[0-9]{4}'", "REGEX", ())
    reader: str = reader_choice("ppocr")
    minutes: float = option("the time for the whole run (default: 5)", "M", 5.0, gt=0, le=24 * 60)
    fonts: File | None = option("for characters that the crops lack (default: the installed ones)", "PATH")
    made_share: float | None = option("of ScanGAN's pictures (default: 0.5, or less)", "SHARE", ge=0, le=1)
    seed: int | None = option("default: a fresh one, printed", ge=0, le=2**53, changes_files=False)
    output_dir: File = output_folder("output/reader")


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Request):
    reader: str | File = reader_choice("ppocr")
    labels: Sequence[File] = option("more labels, such as a filled to_label.tsv", "FILE", ())
    pattern: Sequence[str] = option("read only texts that match", "REGEX", ())


@dataclass(frozen=True)
class ReadRequest(ReadOptions):
    """Print each picture's text and confidence, and score the pictures that have labels."""

    pictures: Sequence[File] = option("crops, or their folders", "PATH", required=True, positional=True)
