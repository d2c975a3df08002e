"""Score a folder of labelled words with PP-OCR's recogniser.

Run it with the Python of an environment that has `rapidocr` and `onnxruntime`. It imports nothing from
ScanGAN, because rapidocr's OpenCV wheel would replace ours.
"""

import argparse
import json
import string
import sys
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any


def read_labels(folder: Path) -> list[tuple[Path, str]]:
    lines = (folder / "labels.tsv").read_text(encoding="utf-8-sig").split("\n")
    return [(folder / name, text) for name, tab, text in (line.partition("\t") for line in lines) if tab]


def recognise(paths: Sequence[Path], model: Path | None) -> list[str]:
    from rapidocr import RapidOCR

    own = {"Rec.model_path": str(model)} if model else {}
    engine = RapidOCR(params={"Global.log_level": "error", "Global.text_score": 0.0} | own)
    results = (engine(str(path), use_det=False, use_cls=False, use_rec=True) for path in paths)
    return [result.txts[0].strip() if result.txts else "" for result in results]


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())) or text


def score(labels: Sequence[str], readings: Sequence[str]) -> dict[str, Any]:
    """A character counts as read when it lines up with the same character, case included."""
    pairs = list(zip(labels, readings, strict=True))
    shown, read = Counter("".join(labels)), Counter[str]()
    for label, reading in pairs:
        for start, _, size in SequenceMatcher(None, label, reading, autojunk=False).get_matching_blocks():
            read.update(label[start : start + size])
    return {
        "words": len(pairs),
        "exact": sum(a == b for a, b in pairs) / len(pairs),
        "case_blind": sum(a.casefold() == b.casefold() for a, b in pairs) / len(pairs),
        "alphanumeric": sum(_letters_and_digits(a) == _letters_and_digits(b) for a, b in pairs) / len(pairs),
        "characters": {c: {"shown": shown[c], "accuracy": read[c] / shown[c]} for c in sorted(shown)},
        "misread": [[a, b] for a, b in pairs if a != b],
    }


def summary(scores: dict[str, Any]) -> str:
    in_ascii = {c: value for c, value in scores["characters"].items() if c in string.printable}
    worst = sorted(in_ascii.items(), key=lambda item: item[1]["accuracy"])[:12]
    return (
        f"{scores['words']:,} words: {scores['exact']:.1%} exact, {scores['case_blind']:.1%} case-blind, "
        f"{scores['alphanumeric']:.1%} case-blind on letters and digits only\nWorst ASCII characters: "
        + ", ".join(f"{c!r} {value['accuracy']:.0%} of {value['shown']}" for c, value in worst)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds labels.tsv")
    parser.add_argument("--limit", type=int, metavar="N", help="read only the first N pictures")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every character and misreading")
    parser.add_argument("--reader", type=Path, metavar="FILE", help="an ONNX file in the place of its own")
    flags = parser.parse_args()
    try:
        labelled = read_labels(flags.folder)[: flags.limit]
    except (OSError, UnicodeDecodeError) as error:
        sys.exit(f"error: cannot read {flags.folder / 'labels.tsv'}: {error}")
    if not labelled:
        sys.exit(f"error: {flags.folder / 'labels.tsv'} holds no path<TAB>text lines")
    scores = score([text for _, text in labelled], recognise([path for path, _ in labelled], flags.reader))
    print(summary(scores))
    if flags.json:
        flags.json.write_text(json.dumps(scores, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
