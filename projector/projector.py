"""`python -m projector.projector`, the same as `scangan project`."""

import sys

from scangan.commands import project
from scangan.console import run_command

if __name__ == "__main__":
    run_command(project, sys.argv[1:])
