"""Make words, datasets and QR codes: the same as `scangan infer`."""

import sys

from scangan.commands import infer
from scangan.console import run_command

if __name__ == "__main__":
    run_command(infer, sys.argv[1:])
