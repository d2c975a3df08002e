"""What `adapt` gains on a kind of text, scored on crops that it never saw."""

import argparse
import resource
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import scangan
from adaptation.scores import Score
from plumbing.labels import read_labelled


def user_folder(source: Path, folder: Path, crops: int, labels: int) -> Path:
    """Copy the first crops, and label the first of those."""
    folder.mkdir()
    rows = read_labelled(source)[:crops]
    for path, _ in rows:
        shutil.copy(path, folder)
    if labels:
        (folder / "labels.tsv").write_text("".join(f"{path.name}\t{text}\n" for path, text in rows[:labels]))
    return folder


def scored(test: Path, reader: Path | str, rare_starts: bool) -> str:
    """Score the plain readings, with no pattern to help, as a deployed recogniser gives them."""
    groups = [scangan.read(test, reader=reader)]
    if rare_starts:
        [(usual, _)] = Counter(str(one.label)[0] for one in groups[0]).most_common(1)
        groups.append([one for one in groups[0] if str(one.label)[0] != usual])
    scores = (Score.of([str(one.label) for one in own], [one.text for one in own]) for own in groups)
    return "; with a rare first character ".join(map(str, scores))


def adapted(flags: argparse.Namespace, folder: Path, labels: int, seed: int) -> Path:
    crops, share = user_folder(flags.train, folder / "crops", flags.crops, labels), flags.made_share
    shared = {"reader": flags.reader, "pattern": flags.pattern, "fonts": flags.fonts, "seed": seed}
    if flags.like:
        scangan.write_dataset(like=crops, count=flags.like, output_dir=folder / "made", **shared)
        crops, share = folder / "made", 0
    result = scangan.adapt(crops=crops, minutes=flags.minutes, made_share=share, output_dir=folder, **shared)
    print(result.verdict)
    return result.reader


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="labelled crops that stand for a user's own")
    parser.add_argument("test", type=Path)
    parser.add_argument("--crops", type=int, default=300)
    parser.add_argument("--labels", type=int, nargs="+", default=[0, 50, 300])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--pattern", nargs="+", default=[])
    parser.add_argument("--reader", default="ppocr")
    parser.add_argument("--fonts", type=Path, help="for a pattern's characters that the pen lacks")
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--made_share", type=float)
    parser.add_argument("--like", type=int, metavar="N", help="learn only from N pictures of --like")
    parser.add_argument("--rare_starts", action="store_true", help="also score unusual first characters")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the last run's files")
    flags = parser.parse_args()
    print(f"{flags.test.name}, before: {scored(flags.test, flags.reader, flags.rare_starts)}")
    for labels in flags.labels:
        for seed in flags.seeds:
            with tempfile.TemporaryDirectory() as folder:
                score = scored(flags.test, adapted(flags, Path(folder), labels, seed), flags.rare_starts)
                if flags.keep:
                    shutil.copytree(folder, flags.keep, dirs_exist_ok=True)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            print(f"{flags.test.name}, {labels} labels, seed {seed}: {score}; {peak:.1f} GB", flush=True)


if __name__ == "__main__":
    main()
