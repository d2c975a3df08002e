"""Every job as a whole command, at a usual size and at ten times that.

python -m benchmarks.jobs --picture PHOTOGRAPH --crops FOLDER --fonts FOLDER
"""

import argparse
import mmap
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PIL import Image

from plumbing.pictures import find_pictures

ROOT = Path(__file__).parents[1]
LINK = "https://example.org/menu"


def _resident(pid: int) -> int:
    """Bytes, of a process and its workers."""
    pages = 0
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = file.read_text().rpartition(")")[2].split()
            pages += int(fields[21]) * (pid in (int(file.parent.name), int(fields[1])))
    return pages * mmap.PAGESIZE


def measured(*arguments: object) -> str:
    """Table cells: seconds on the clock, and the peak memory of all its processes. Needs Linux."""
    with tempfile.TemporaryDirectory() as folder:
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while process.poll() is None:
            peak = max(peak, _resident(process.pid))
            time.sleep(0.05)
        return (
            "failed" if process.returncode else f"{time.perf_counter() - start:.1f} s, {peak / 2**30:.1f} GiB"
        )


def jobs(flags: argparse.Namespace, scratch: Path) -> dict[str, tuple[int, Callable[[int], list[object]]]]:
    """For each job, its usual size, and its arguments for a size."""

    def infer(job: str, *arguments: object) -> list[object]:
        return [ROOT / "infer.py", "--infer_type", job, "--seed", 1, *arguments]

    def codes(*arguments: object) -> Callable[[int], list[object]]:
        return lambda count: infer("qr", *arguments, "--messages", *(f"{LINK}/{n}" for n in range(count)))

    def dataset(*arguments: object) -> Callable[[int], list[object]]:
        return lambda count: infer("dataset", "--count", count, *arguments)

    def edit(megapixels: int) -> list[object]:
        crop, side = Image.open(find_pictures(flags.crops)[0]), round(1000 * megapixels**0.5)
        photograph = Image.open(flags.picture).convert("RGB").resize((side, side))
        photograph.paste(crop)
        photograph.save(scratch / "edit.jpg", quality=95)
        return infer("edit", "--picture", scratch / "edit.jpg", "--text", "Hello", "--box", 0, 0, *crop.size)

    def poster(megapixels: int) -> list[object]:
        side = round(1000 * megapixels**0.5)
        Image.open(flags.picture).convert("RGB").resize((side, side)).save(scratch / "poster.jpg", quality=95)
        return infer("qr", "--messages", LINK, "--into", scratch / "poster.jpg")

    def read(count: int) -> list[object]:
        return ["-m", "scangan", "read", *find_pictures(flags.crops)[:count], "--reader", flags.reader]

    def api(calls: str) -> Callable[[int], list[object]]:
        return lambda count: ["-c", f"import scangan\nfor n in range({count}): {calls}"]

    def api_code(**keywords: object) -> Callable[[int], list[object]]:
        return api(f"scangan.code('{LINK}', seed=n, **{keywords!r})")

    return {
        "Codes": (20, codes()),
        "Codes enlarged to 80 mm": (5, codes("--size_mm", 80)),
        "One banner, in hundreds of mm": (
            1,
            lambda size: infer("qr", "--messages", LINK, "--size_mm", 100 * size),
        ),
        "Picture codes": (4, codes("--picture", flags.picture)),
        "Picture codes in a look": (4, codes("--picture", flags.picture, "--look", "monet")),
        "Codes in three inks, as SVG": (4, codes("--inks", "0a3d62 8b1a10 f6b93b", "--format", "svg")),
        "A poster, in megapixels": (3, poster),
        "A loop, in frames": (12, lambda count: infer("qr", "--messages", LINK, "--frames", max(count, 2))),
        "Crops for `read`": (30, read),
        "Dataset pictures": (1000, dataset()),
        "The same, with `--fonts`": (1000, dataset("--fonts", flags.fonts)),
        "The same, with `--stream`": (1000, dataset("--stream")),
        "The same, with `--like`": (1000, dataset("--like", flags.crops)),
        "`edit`, in megapixels": (2, edit),
        "API calls for a code and a word": (
            10,
            api(f"scangan.code('{LINK}', seed=n); scangan.word('Hello', seed=n)"),
        ),
        "API calls for a picture code": (2, api_code(picture=str(flags.picture))),
        "API calls for an SVG in inks": (2, api_code(inks=["0a3d62", "8b1a10", "f6b93b"], format="svg")),
        "API calls for a poster": (1, api_code(into=str(flags.picture))),
        "API calls for a loop of 12 frames": (1, api_code(frames=12)),
        "API calls to `read` a crop": (
            10,
            api(f"scangan.read({str(find_pictures(flags.crops)[0])!r}, reader={flags.reader!r})"),
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--picture", "--crops", "--fonts"):
        parser.add_argument(name, type=lambda text: Path(text).resolve(), required=True)
    parser.add_argument("--reader", default="ppocr", help="or the full path of an ONNX file")
    parser.add_argument(
        "--only", nargs="+", default=[""], metavar="TEXT", help="the jobs whose names hold it"
    )
    flags = parser.parse_args()
    print("| Job | Size | At that size | At ten times that |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, (size, arguments) in jobs(flags, Path(scratch)).items():
            if not any(part in name for part in flags.only):
                continue
            measured(*arguments(1))  # so that its networks are converted
            print(
                f"| {name} | {size:,} | {measured(*arguments(size))} | {measured(*arguments(10 * size))} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
