"""The installed `scangan` command. It calls the same functions as the scripts."""

import argparse
import sys
from importlib import import_module

from scangan.console import Parser, run_command

COMMANDS = ("train", "infer", "project", "studio")


def main() -> None:
    parser = Parser(description="Scene-text words for training OCR, and QR codes that look like art.")
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="see scangan COMMAND --help")
    options = parser.parse_args()
    sys.argv[0] = f"scangan {options.command}"
    run_command(
        getattr(import_module(f"scangan.commands.{options.command}"), options.command), options.arguments
    )


if __name__ == "__main__":
    main()
