"""Make words, datasets and QR codes from a trained model."""

import argparse
import dataclasses
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from dataset_utils.user_input import InputError
from dataset_utils.workers import one_thread_a_call
from scangan.console import Parser, positive, seed_number, within
from scangan.flags.codes import add_code_flags
from scangan.flags.datasets import add_dataset_flags
from scangan.flags.words import add_word_flags

# For each job, its module, its request and what runs that. They are imported only when chosen.
JOBS = {
    "chosen_words": ("inference.words.chosen", "WordsRequest", "write_words"),
    "dataset": ("inference.datasets.writer", "DatasetRequest", "write_dataset"),
    "edit": ("inference.crops.edit", "EditRequest", "write_edit"),
    "qr": ("inference.codes", "CodeRequest", "write_codes"),
    "test_set": ("inference.words.test_set", "TestSetRequest", "run_test_set"),
}


def parser() -> argparse.ArgumentParser:
    flags = Parser(description=__doc__)
    flags.add_argument("--infer_type", required=True, choices=tuple(JOBS))
    flags.add_argument(
        "--output_dir", type=Path, metavar="DIR", help="default: output/words, dataset, edits or codes"
    )
    flags.add_argument(
        "--num_inferences", type=positive(int), metavar="N", help="styles (default: 20; codes: 1)"
    )
    flags.add_argument("--seed", type=seed_number, help="default: a fresh one, printed")
    flags.add_argument("--truncation_psi", type=within(0, 2), metavar="PSI", help="under 1, plainer styles")
    flags.add_argument(
        "--model", type=Path, metavar="DIR", help="a model or experiment (default: the shipped one)"
    )
    flags.add_argument("--style", type=Path, metavar="FILE", help="a style file, such as latents.txt")
    flags.add_argument(
        "--style_image", type=Path, metavar="PATH", help="a picture or folder to take styles from"
    )
    flags.add_argument(
        "--format", metavar="NAME", help="a code's file type, or the trainer that a dataset is for"
    )
    flags.add_argument(
        "--picture", type=Path, metavar="FILE", help="what a code shows, or the photograph to edit"
    )
    flags.add_argument("--colors", nargs="+", action="extend", metavar="COLOR", help="such as 0a3d62 gold")
    flags.add_argument("--column", metavar="NAME", help="which column of a table to read")
    flags.add_argument("--encoding", metavar="NAME", help="a text file's code page, such as cp1252")
    flags.add_argument("--workers", type=within(1, 256, int), metavar="N", help="default: every core")
    add_word_flags(flags.add_argument_group("words"))
    add_dataset_flags(flags.add_argument_group("datasets"))
    add_code_flags(flags.add_argument_group("codes"))
    edits = flags.add_argument_group("edits")
    edits.add_argument("--text", metavar="NEW", help="what replaces the word in --picture")
    edits.add_argument(
        "--box",
        type=int,
        nargs=4,
        metavar=("X", "Y", "W", "H"),
        help="the word's place (default: the whole picture)",
    )
    return flags


def infer(arguments: Sequence[str]) -> None:
    flags = parser()
    options = vars(flags.parse_args(arguments))
    job = options.pop("infer_type")
    given = {name: value for name, value in options.items() if value != flags.get_default(name)}
    if job in ("dataset", "qr"):
        one_thread_a_call()
    module, *names = JOBS[job]
    request, run = (getattr(import_module(module), name) for name in names)
    if ignored := given.keys() - {field.name for field in dataclasses.fields(request)}:
        raise InputError(f"--{min(ignored)} does not apply to --infer_type {job}")
    run(request(**given))
