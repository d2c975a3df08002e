"""How much a source of word pictures teaches an OCR: train the same reader on each, and score it."""

import argparse
import json
import sys
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from models.framework import load_framework
from plumbing.errors import InputError


def parse_source(argument: str) -> tuple[str, list[Path]]:
    name, _, folders = argument.partition("=")
    if not name or not all(folders.split("+")):
        raise argparse.ArgumentTypeError(f"expected NAME=FOLDER[+FOLDER]..., not {argument!r}")
    return name, [Path(folder) for folder in folders.split("+")]


def measure(
    sources: dict[str, list[Path]], tests: Sequence[Path], seeds: Sequence[int], steps: int
) -> dict[str, list[list[float]]]:
    """For each source, the accuracies [seed][test set]."""
    load_framework()
    from benchmarks.ctc_reader import Crops, CtcReader

    for name, folders in sources.items():
        if {folder.resolve() for folder in folders} & {test.resolve() for test in tests}:
            raise InputError(f"the source {name} trains on a test set")
    read = cache(Crops.read)
    test_sets = [read(test) for test in tests]
    training_sets = {
        name: Crops.join([read(folder) for folder in folders]) for name, folders in sources.items()
    }
    results: dict[str, list[list[float]]] = {name: [] for name in sources}
    for seed in seeds:
        for name, crops in training_sets.items():
            start = time.perf_counter()
            reader = CtcReader(seed)
            reader.train(crops, steps)
            results[name].append([reader.accuracy(test) for test in test_sets])
            scores = " ".join(f"{score:.1%}" for score in results[name][-1])
            seconds = time.perf_counter() - start
            print(f"{name}, {len(crops.texts):,} words, seed {seed}: {scores} ({seconds:.0f} s)", flush=True)
    return results


def table(results: dict[str, list[list[float]]], test_names: Sequence[str]) -> str:
    """Markdown: each test set's mean over the seeds, then the mean of the sets with its range."""
    rows = [["Source", *test_names, "Mean", "Range over seeds"], ["---"] * (len(test_names) + 3)]
    for name, scores in results.items():
        by_test, by_seed = np.mean(scores, axis=0), np.mean(scores, axis=1)
        means = [f"{score:.1%}" for score in (*by_test, by_seed.mean())]
        rows.append([name, *means, f"{by_seed.min():.1%} to {by_seed.max():.1%}"])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--train",
        type=parse_source,
        nargs="+",
        action="extend",
        required=True,
        metavar="NAME=FOLDER[+FOLDER]",
    )
    parser.add_argument("--test", type=Path, nargs="+", action="extend", required=True, metavar="FOLDER")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2], help="default: 0 1 2")
    parser.add_argument("--steps", type=int, default=4000, help="of 64 words each (default: 4000)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every score here")
    flags = parser.parse_args(arguments)
    if flags.steps < 1 or min(flags.seeds) < 0:
        parser.error("--steps must be 1 or more, and --seeds 0 or more")
    if len(dict(flags.train)) < len(flags.train):
        parser.error("two sources have the same name")
    try:
        results = measure(dict(flags.train), flags.test, flags.seeds, flags.steps)
    except InputError as error:
        sys.exit(f"error: {error}")
    test_names = [test.name for test in flags.test]
    print(table(results, test_names))
    if flags.json:
        report = {"tests": test_names, "seeds": flags.seeds, "steps": flags.steps, "accuracy": results}
        flags.json.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
