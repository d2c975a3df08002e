"""Training in a process of its own."""

import os
import subprocess
import sys

from tests.places import ROOT


def start(script, arguments, folder, **environment):
    return subprocess.Popen(
        [sys.executable, "-m", "tests.quick_graphs", ROOT / script, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT)} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def finish(process, code=0):
    output = process.communicate(timeout=300)[0]
    assert process.returncode == code, output
    return output
