"""Make words, datasets and QR codes from a trained model."""

import argparse
import dataclasses
import secrets
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from config import InputError
from inference.code_flags import add_code_flags
from inference.console import (
    Parser,
    load_framework,
    one_thread_a_call,
    positive,
    run_command,
    seed_number,
    within,
)
from inference.dataset_flags import add_dataset_flags


@dataclasses.dataclass(frozen=True)
class TestSetRequest:
    num_test_set_run: int = 50
    model: Path | None = None
    seed: int | None = None
    truncation_psi: float = 1.0


def parser() -> argparse.ArgumentParser:
    flags = Parser(description=__doc__)
    flags.add_argument("--infer_type", required=True, choices=("chosen_words", "dataset", "qr", "test_set"))
    flags.add_argument(
        "--output_dir", type=Path, metavar="DIR", help="default: output/words, dataset or codes"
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
    words = flags.add_argument_group("words")
    words.add_argument("--words_to_generate", nargs="+", metavar="TEXT")
    words.add_argument("--sentence", action="store_true", help="draw the words as one line")
    words.add_argument(
        "--fonts", type=Path, metavar="PATH", help="take the ink from font files, in any script"
    )
    words.add_argument(
        "--num_test_set_run", type=positive(int), metavar="N", help="for test_set (default: 50)"
    )
    add_dataset_flags(flags.add_argument_group("datasets"))
    add_code_flags(flags.add_argument_group("codes"))
    return flags


def _request(kind: Any, infer_type: str, given: dict[str, Any]) -> Any:
    """A flag that this job would ignore is refused."""
    if extra := given.keys() - {field.name for field in dataclasses.fields(kind)}:
        raise InputError(f"--{min(extra)} does not apply to --infer_type {infer_type}")
    return kind(**given)


def infer(arguments: Sequence[str]) -> None:
    flags = parser()
    options = vars(flags.parse_args(arguments))
    job = options.pop("infer_type")
    given = {name: value for name, value in options.items() if value != flags.get_default(name)}
    if job in ("dataset", "qr"):
        one_thread_a_call()
    if job == "chosen_words":
        from inference.words import WordsRequest, write_words

        write_words(_request(WordsRequest, job, given))
    elif job == "dataset":
        from inference.dataset import DatasetRequest, write_dataset

        write_dataset(_request(DatasetRequest, job, {"output_dir": Path("output/dataset")} | given))
    elif job == "qr":
        from inference.codes import CodeRequest, write_codes

        write_codes(_request(CodeRequest, job, given))
    else:
        from models.model_files import read_card

        request = _request(TestSetRequest, job, {"seed": secrets.randbelow(10**9)} | given)
        read_card(request.model, "words")
        load_framework()
        from inference.test_set import run_test_set

        print(f"Seed {request.seed}")
        run_test_set(request.model, request.num_test_set_run, request.seed, request.truncation_psi)


if __name__ == "__main__":
    run_command(infer, sys.argv[1:])
