"""How well codes scan, how well they hide, and how fast they come: `python -m benchmarks.codes`."""

import argparse
import dataclasses
import string
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.outside_decoders import OUTSIDE, all_decoders
from config import QUIET_ZONE
from inference.code_painter import CodePainter
from inference.codes import CodeRequest, write_codes
from inference.codes.maker import CodeMaker, UnscannableError
from inference.codes.styles import PaintsCodes
from plumbing.sheets import GAP, contact_sheet
from plumbing.workers import one_thread_a_call
from qr_codes import decoders
from qr_codes.captures import Capture
from qr_codes.checking import FILE
from qr_codes.decoders import Decoder
from qr_codes.encoding import Code, check_fits
from qr_codes.layout import layout
from qr_codes.tones import rescaled

PLAIN, DELIVERED = STAGES = ("plain code", "delivered")
VERSIONS = 15
GALLERY_COLUMNS, GALLERY_TILE_PX = 6, 370
SEED = 20_000

Reads = dict[tuple[str, str], bool]  # by capture and decoder


@dataclasses.dataclass(frozen=True)
class Trial:
    """One message at one stage."""

    stage: str
    look: str
    reads: Reads
    correlation: float
    tries: int


def unseen_captures(rng: np.random.Generator) -> list[Capture]:
    """One capture for each hardship. Settings are drawn afresh, so the check has met none of them."""
    hardships: dict[str, dict] = {
        "far": {"module_px": rng.uniform(4, 5)},
        "near": {"module_px": rng.uniform(10, 18)},
        "tilt": {"tilt": rng.uniform(25, 35)},
        "blur": {"blur": rng.uniform(0.18, 0.25)},
        "shadow": {"shadow": rng.uniform(0.4, 0.5)},
        "ink spread": {"ink_spread": rng.uniform(0.06, 0.12)},
        "noise, JPEG": {"noise": rng.uniform(6, 10), "jpeg_quality": int(rng.integers(20, 40))},
        "dark page": {"page": int(rng.integers(5, 50))},
    }
    return [
        dataclasses.replace(
            Capture(name, rng.uniform(6, 10), roll=rng.uniform(-15, 15), seed=int(rng.integers(2**31))),
            **settings,
        )
        for name, settings in hardships.items()
    ]


def random_message(rng: np.random.Generator, version: int) -> str:
    """A link that fills the version at level M."""
    start = "https://a.io/"
    length = check_fits("a", "M", version) - len(start)
    return start + "".join(rng.choice(list(string.ascii_letters + string.digits), length))


def luma_correlation(picture: np.ndarray, code: Code) -> float:
    """With the plain code, pixel by pixel, over the data modules."""
    module_px = len(picture) // code.side
    data = np.pad(layout(code.version).data, QUIET_ZONE).repeat(module_px, 0).repeat(module_px, 1)
    return float(np.corrcoef(decoders.to_grey(picture)[data], code.plain(module_px)[..., 0][data])[0, 1])


def scanned(
    picture: np.ndarray, code: Code, captures: Sequence[Capture], judges: dict[str, Decoder]
) -> Reads:
    grey = decoders.to_grey(picture)
    views = {capture.name: capture.take(grey, code.side) for capture in captures} | {FILE: picture}
    return {
        (name, judge): decode(view) == code.message
        for name, view in views.items()
        for judge, decode in judges.items()
    }


def run_trials(painter: PaintsCodes, index: int, judges: dict[str, Decoder], seed: int = SEED) -> list[Trial]:
    rng = np.random.default_rng([seed, index])
    look = painter.looks[index % len(painter.looks)]
    message = random_message(rng, 1 + (index + index // 30) % VERSIONS)  # every look meets every version
    captures, maker, seed = unseen_captures(rng), CodeMaker(), seed + index

    def trial(stage: str, picture: np.ndarray, code: Code, tries: int = 1) -> Trial:
        return Trial(
            stage, look, scanned(picture, code, captures, judges), luma_correlation(picture, code), tries
        )

    code = next(maker.design.plans(message, seed)).code
    trials = [trial(PLAIN, code.plain(15), code)]
    try:
        checked = maker.make(painter, message, painter.sample_style(seed, look), seed)
    except UnscannableError:
        return trials
    return [*trials, trial(DELIVERED, checked.picture, checked.code, checked.tries)]


def scan_report(trials: Sequence[Trial]) -> str:
    """A Markdown table: the share of capture-and-decoder pairs that read, and the luma correlation."""
    reads: dict[tuple[int, str], dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    correlations: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        for (capture, decoder), read in trial.reads.items():
            side = "the outside judges" if decoder in OUTSIDE else "the check's decoders"
            rows = (side, f"decoder {decoder}", f"look {trial.look}", f"{side}, {capture}")
            for row in [(4, f"the file, {decoder}")] if capture == FILE else enumerate(rows):
                reads[row][trial.stage].append(read)
        for group in ("all", f"look {trial.look}"):
            correlations[group][trial.stage].append(trial.correlation)

    def line(title: str, values: dict[str, list], form: str) -> str:
        cells = [format(np.mean(values[stage]), form) if values[stage] else "-" for stage in STAGES]
        return f"| {title} | {' | '.join(cells)} |"

    tries = [trial.tries for trial in trials if trial.stage == DELIVERED]
    asked = sum(trial.stage == PLAIN for trial in trials)
    return "\n".join(
        [
            f"| | {' | '.join(STAGES)} |",
            "|---|---|---|",
            *(line(f"reads: {row[1]}", reads[row], ".1%") for row in sorted(reads)),
            *(line(f"luma correlation: {row}", correlations[row], ".3f") for row in sorted(correlations)),
            f"\nDelivered {len(tries)} of {asked} codes, {tries.count(1)} at the first try; "
            f"the most tries: {max(tries, default=0)}.",
        ]
    )


def gallery(painter: PaintsCodes) -> np.ndarray:
    """A row of unpicked codes for each look."""
    tiles: list[np.ndarray] = []
    for look in painter.looks:
        for seed in range(SEED + len(tiles), SEED + len(tiles) + GALLERY_COLUMNS):
            message = random_message(np.random.default_rng(seed), 3)
            checked = CodeMaker().make(painter, message, painter.sample_style(seed, look), seed)
            tiles.append(rescaled(checked.picture, GALLERY_TILE_PX))
    return contact_sheet(tiles, GALLERY_COLUMNS * (GALLERY_TILE_PX + GAP))


def codes_a_second(painter: PaintsCodes, count: int) -> float:
    """Checked version-3 codes in every look, written to disk by a warm painter."""
    rng = np.random.default_rng(SEED)
    messages = [random_message(rng, 3) for _ in range(max(1, count // len(painter.looks)))]
    with tempfile.TemporaryDirectory() as folder:
        request = CodeRequest(messages, output_dir=Path(folder), num_inferences=len(painter.looks), seed=SEED)
        start = time.perf_counter()
        return len(write_codes(request, painter)) / (time.perf_counter() - start)


def run(painter: PaintsCodes, count: int, batch: int, output_dir: Path, judges: dict[str, Decoder]) -> None:
    output_dir.mkdir(parents=True, exist_ok=True)
    Image.fromarray(gallery(painter)).save(output_dir / "codes_gallery.jpg", quality=90)
    print(f"Gallery: {output_dir / 'codes_gallery.jpg'}")
    if batch:
        print(f"{codes_a_second(painter, batch):.1f} checked version-3 codes a second\n")
    if count:
        with ThreadPoolExecutor(2) as pool:
            results = pool.map(lambda index: run_trials(painter, index, judges), range(count))
            print(scan_report([trial for trials in results for trial in trials]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200, help="messages to scan (0: none)")
    parser.add_argument("--batch", type=int, default=300, help="codes to time (0: none)")
    parser.add_argument("--model", type=Path, help="default: the shipped one")
    parser.add_argument("--output_dir", type=Path, default=Path("output/benchmarks"))
    parser.add_argument("--judges", type=Path, metavar="DIR", help="see outside_decoders.py")
    arguments = parser.parse_args()

    one_thread_a_call()  # as the command does
    run(
        CodePainter(arguments.model),
        arguments.count,
        arguments.batch,
        arguments.output_dir,
        all_decoders(arguments.judges),
    )


if __name__ == "__main__":
    main()
