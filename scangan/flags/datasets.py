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
        "--words_file",
        type=Path,
        metavar="FILE",
        help="a list or table of texts (default: a built-in scene-text mix)",
    )
    group.add_argument(
        "--pattern",
        nargs="+",
        action="extend",
        metavar="REGEX",
        help="draw texts that match, such as '[A-Z]{3}-[0-9]{4}'",
    )
    group.add_argument(
        "--validation",
        type=float,
        metavar="SHARE",
        help="write train/ and val/, which share no text; such as 0.05",
    )
    group.add_argument(
        "--stream", action="store_true", help="a WebDataset tar on standard output; endless without --count"
    )
    group.add_argument(
        "--merge",
        nargs="+",
        action="extend",
        type=Path,
        metavar="DIR",
        help="join these shards in --output_dir",
    )
    group.add_argument(
        "--shard",
        metavar="I/N",
        help="write only part I of N, counting from 1; all parts need the same --seed",
    )
    group.add_argument("--boxes", action="store_true", help="also write character corners to boxes.jsonl")
    group.add_argument("--masks", action="store_true", help="also write ink masks to masks/")
