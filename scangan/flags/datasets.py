"""The command-line flags that only datasets use."""

import argparse
from pathlib import Path


def add_dataset_flags(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--count",
        type=int,
        metavar="N",
        help="pictures to write (default: one for each line of --words_file)",
    )
    group.add_argument(
        "--words_file", type=Path, metavar="FILE", help="one text a line (default: a built-in scene-text mix)"
    )
    group.add_argument(
        "--shard",
        metavar="I/N",
        help="write only part I of N, counting from 1; all parts need the same --seed",
    )
    group.add_argument("--boxes", action="store_true", help="also write character corners to boxes.jsonl")
    group.add_argument("--masks", action="store_true", help="also write ink masks to masks/")
