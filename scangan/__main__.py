"""The installed `scangan` command. It calls the same functions as the scripts."""

import argparse
import sys

from scangan import commands
from scangan.console import run_command
from scangan.flags import Parser

COMMANDS = ("train", "infer", "project", "adapt", "read", "studio")


def main() -> None:
    parser = Parser(description="Scene-text words for training OCR, and QR codes that look like art.")
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="see scangan COMMAND --help")
    options = parser.parse_args()
    sys.argv[0] = f"scangan {options.command}"
    run_command(getattr(commands, options.command), options.arguments)


if __name__ == "__main__":
    main()
