"""Open a local web page for every job."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from scangan.console import Parser, within


def parser() -> argparse.ArgumentParser:
    flags = Parser(description=__doc__)
    flags.add_argument("--port", type=within(1, 65535, int), help="default: the first free one from 7860")
    flags.add_argument("--no_browser", action="store_true", help="only print the address")
    for name in ("--codes_model", "--words_model"):
        flags.add_argument(name, type=Path, metavar="DIR", help="default: the shipped one")
    return flags


def studio(arguments: Sequence[str]) -> None:
    options = parser().parse_args(arguments)
    from inference.studio.server import serve

    serve(options.codes_model, options.words_model, options.port, not options.no_browser)
