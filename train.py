"""Train a model, or resume its training: the same as `scangan train`."""

import sys

from scangan.commands import train
from scangan.console import run_command

if __name__ == "__main__":
    run_command(train, sys.argv[1:])
