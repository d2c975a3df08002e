"""How well flat inks, marks, posters and loops scan: `python -m benchmarks.designs KIND [FILE...]`."""

import argparse
import io
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageSequence

from benchmarks.codes import random_message, scanned, unseen_captures
from benchmarks.outside_decoders import all_decoders
from config import QUIET_ZONE
from inference.codes import CodeRequest, make_codes
from inference.codes.maker import CheckedCode, UnscannableError
from inference.codes.sizes import BOX_MARGIN
from models.model_files import read_card
from plumbing.pictures import read_rgba
from plumbing.sheets import contact_sheet
from plumbing.workers import one_thread_a_call
from qr_codes.checking import FILE

SEED = 40_000
PALETTES = [
    "black",
    "0b3d2e",
    "4f5d4a f4c2c2 fffaf0",
    "0a3d62 f6b93b",
    "6d1a36 e8c39e",
    "111111 e30613",
    "1d3557 a8dadc e63946",
    "3d2b1f 7a4b2a e9d8a6 f7f1e3",
    "2d1b4e e94560 ffd6a5 a0e7e5",
    "102a43 5b2333 2e8b57 f2c14e f7d6e0 cde7f0",
]


def jobs(kind: str, files: list[Path], count: int) -> Iterator[dict[str, Any]]:
    looks = read_card(None, "qr").looks
    if kind == "inks":
        yield from ({"inks": [one], "look": look, "format": "svg"} for one in PALETTES for look in looks)
    elif kind == "loops":
        for number in range(count):
            yield {
                "frames": 48,
                "look": looks[number // 2 % len(looks)],
                "format": ("webp", "gif")[number % 2],
            }
    else:
        yield from ({"picture" if kind == "marks" else "into": path} for path in files)


def views(checked: CheckedCode, kind: str) -> list[np.ndarray]:
    """Open the file with other programs than the check's, and cut out what a camera would be aimed at."""
    if kind == "inks":
        command = ["rsvg-convert", "--width", str(15 * checked.code.side)]
        drawn = subprocess.run(command, input=checked.content, capture_output=True, check=True).stdout
        return [np.asarray(Image.open(io.BytesIO(drawn)).convert("RGB"))]
    image = Image.open(io.BytesIO(checked.content))
    if checked.box:
        x, y, side, _ = checked.box
        edge = round((QUIET_ZONE - BOX_MARGIN) * side / (len(checked.code.modules) + 2 * BOX_MARGIN))
        return [np.asarray(image.convert("RGB").crop((x - edge, y - edge, x + side + edge, y + side + edge)))]
    return [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]


def untouched(picture: np.ndarray, path: Path) -> tuple[float, float]:
    """Find a mark in a code. Give the share of its pixels within a CIELAB distance of 2, and its size."""
    mark = read_rgba(path, 1200)
    mark = mark.crop(mark.getchannel("A").point(lambda alpha: alpha > 8).getbbox())
    seen, best = cv2.cvtColor(picture / np.float32(255), cv2.COLOR_RGB2Lab), (0.0, 0.0)
    for side in range(len(picture) // 10, int(0.65 * len(picture))):
        size = [max(round(one * side / max(mark.size)), 1) for one in mark.size]
        own = np.asarray(mark.resize((size[0], size[1]), Image.Resampling.BOX, reducing_gap=2)) / np.float32(
            255
        )
        lab, is_solid = cv2.cvtColor(own[..., :3], cv2.COLOR_RGB2Lab), own[..., 3] == 1
        top, left = (len(picture) - len(own)) // 2, (len(picture) - own.shape[1]) // 2
        for drop in (0, 30, -30):
            under = seen[top + drop : top + drop + len(own), left : left + own.shape[1]]
            if under.shape == lab.shape and is_solid.any():
                share = float((np.linalg.norm(under - lab, axis=-1) < 2)[is_solid].mean())
                best = max(best, (round(share, 3), side / len(picture)))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("inks", "marks", "posters", "loops"))
    parser.add_argument("files", nargs="*", type=Path, help="marks, or artworks")
    parser.add_argument("--count", type=int, default=12, help="loops")
    parser.add_argument("--judges", type=Path, metavar="DIR", help="see outside_decoders.py")
    parser.add_argument("--output_dir", type=Path, default=Path("output/benchmarks"))
    flags = parser.parse_args()
    one_thread_a_call()
    judges, scores, tiles = all_decoders(flags.judges), defaultdict[str, list[float]](list), []
    for number, job in enumerate(jobs(flags.kind, flags.files, flags.count)):
        rng = np.random.default_rng([SEED, number])
        request, start = (
            CodeRequest([random_message(rng, 2 + number % 2)], seed=SEED + number, **job),
            time.process_time(),
        )
        try:
            [checked] = (one.checked for one in make_codes(request))
        except UnscannableError as error:
            print(job, error)
            continue
        scores["CPU seconds"] += [time.process_time() - start] * (number > 0)
        scores["tries"].append(checked.tries)
        scores["kB"].append(len(checked.content) / 1000)
        captures = [] if flags.kind == "loops" else unseen_captures(rng)
        plain = (
            scanned(checked.code.plain(15), checked.code, captures, judges) if flags.kind == "inks" else {}
        )
        for (view, judge), read in plain.items():
            scores[f"plain code's captures, {judge}"] += [read] * (view != FILE)
        for picture in (pictures := views(checked, flags.kind)):
            for (view, judge), read in scanned(picture, checked.code, captures, judges).items():
                scores[f"{'files' if view == FILE else 'captures'}, {judge}"].append(read)
                scores["captures, all but opencv"] += [read] * (view != FILE and judge != "opencv")
        if flags.kind == "marks":
            for name, value in zip(
                ("untouched", "mark's width"), untouched(pictures[0], job["picture"]), strict=True
            ):
                scores[name].append(value)
        shown = Image.fromarray(checked.picture if checked.box else pictures[0])
        tiles.append(
            np.asarray(shown.resize((380 * shown.width // shown.height, 380), Image.Resampling.LANCZOS))
        )
    flags.output_dir.mkdir(parents=True, exist_ok=True)
    Image.fromarray(contact_sheet(tiles, 2320)).save(flags.output_dir / f"{flags.kind}.png")
    print(f"Delivered {len(tiles)} codes")
    for name, values in sorted(scores.items()):
        if values:
            print(f"{name}: {np.mean(values):.3f} (from {min(values):.2f} to {max(values):.2f})")


if __name__ == "__main__":
    main()
