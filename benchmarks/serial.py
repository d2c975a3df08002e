"""The share of a command's CPU time that its workers cannot take over.

python -m benchmarks.serial --infer_type dataset --count 20000 --workers 5
"""

import os
import runpy
from contextlib import suppress
from pathlib import Path

INFER = Path(__file__).parents[1] / "infer.py"
CORES = (8, 32)


def main() -> None:
    with suppress(SystemExit):
        runpy.run_path(str(INFER), run_name="__main__")
    times = os.times()
    own, workers = times.user + times.system, times.children_user + times.children_system
    if workers < own:
        raise SystemExit("error: the command did its own work: give a larger job, and 5 --workers or more")
    share = own / (own + workers)
    limits = ", ".join(f"{1 / (share + (1 - share) / cores):.1f} times on {cores} cores" for cores in CORES)
    print(f"Serial: {own:.1f} s of {own + workers:.1f} s, or {share:.1%}, which allows {limits}")


if __name__ == "__main__":
    main()
