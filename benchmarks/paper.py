"""The `paper` presets' sizes and speeds, and how their codes scan: `python -m benchmarks.paper`."""

import argparse
import math
import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from benchmarks.codes import SEED, unseen_captures
from config import PRESETS, with_settings
from dataset_utils.user_input import InputError
from models.framework import load_framework
from models.model_files import read_model
from qr_codes import decoders
from qr_codes.encoding import Code
from qr_codes.layout import layout
from qr_codes.published import MARGIN, MODULES, code_raster, to_pixels
from scangan.console import positive, run_command

load_framework()
from models.layers import freeze  # noqa: E402
from models.loader import load  # noqa: E402
from models.precision import best_precision  # noqa: E402
from models.rgb_pen import RgbPen  # noqa: E402
from training.feed import Feed  # noqa: E402
from training.session import TASKS, make_runner  # noqa: E402
from training.task import Setup  # noqa: E402
from training.tasks.paper_scans import code_sampler, decode_rates  # noqa: E402

SYSTEMS = ("words", "qr")
PUBLISHED_MILLIONS = {("words", "synthesis"): 8.68, ("words", "discriminator"): 15.59}
DRAWN = 96


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def stand_in_data(folder: Path) -> None:
    """Noise, labelled for words. Speed does not depend on what the pictures show."""
    pixels = np.random.default_rng(SEED).integers(256, size=(256, 256, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(folder / "noise.png")
    (folder / "labels.tsv").write_text("noise.png\tGenerate\n")


def drawing_speed(task: Any, name: str) -> float:
    """Full-size pictures, from texts or messages and seeds to bytes."""
    freeze(task.g_clone)
    if name == "words":
        pen = RgbPen(task.g_clone.pen, task.config, task.precision)

        def draw(count: int) -> object:
            return pen.draw_unchecked(["Generate"] * count, range(count))
    else:
        sample = code_sampler(task.g_clone, task.precision)

        def draw(count: int) -> object:
            return sample(SEED, count)

    draw(2)
    return DRAWN / seconds(lambda: draw(DRAWN))


def training_speed(task: Any, runner: Any) -> float:
    """Each kind of step is timed warm, and counted as often as a cycle of the penalties holds it."""
    settings = task.settings
    cycle = [task.phases(number) for number in range(math.lcm(settings.r1_every, settings.path_length_every))]
    feed = Feed(task.batch, settings.seed, settings.batch // runner.replicas)
    total = 0.0
    for phases in dict.fromkeys(cycle):
        task.phases = lambda _, phases=phases: phases
        steps = runner.steps(task, feed, 0, lambda: 0.0)
        times = [seconds(lambda steps=steps: float(next(steps)["adversarial"])) for _ in range(3)]  # type: ignore[misc]
        total += cycle.count(phases) * float(np.mean(times[1:]))
        steps.close()
    return len(cycle) * settings.batch / total


def size_and_speed(name: str, settings: Sequence[str]) -> None:
    config, runner = with_settings(PRESETS["paper"][name], ["ocr_weight=0", *settings]), make_runner()
    with tempfile.TemporaryDirectory() as folder, runner.scope():
        stand_in_data(Path(folder))
        task: Any = TASKS[config.model.kind](
            Setup(config, (Path(folder),), best_precision(), runner.replicas)
        )
    networks = {
        "generator": task.model,
        "synthesis": task.generator().synthesis,
        "discriminator": task.discriminator,
    }
    for part, network in networks.items():
        published = PUBLISHED_MILLIONS.get((name, part), "-")
        millions = sum(math.prod(weight.shape) for weight in network.trainable_variables) / 1e6
        print(f"| {name} {part}, million parameters | {millions:.2f} | {published} |", flush=True)
    print(f"| {name} drawing, images a second | {drawing_speed(task, name):.1f} | - |", flush=True)
    speed = training_speed(task, runner)
    print(f"| {name} training, batch {config.training.batch}, images a second | {speed:.2f} | - |")


def scan_figures(codes: Sequence[Code], pictures: np.ndarray) -> str:
    """Table cells: the pixels read, simulated captures read, and luma's correlation over the data modules."""
    rng, greys = np.random.default_rng(SEED), list(map(decoders.to_grey, pictures))
    captured = [
        (code, capture.take(grey, MODULES))
        for code, grey in zip(codes, greys, strict=True)
        for capture in unseen_captures(rng)
    ]
    direct, through_camera = (
        np.mean(list(rates.values()))
        for rates in (decode_rates(codes, greys), decode_rates(*zip(*captured, strict=True)))
    )
    data = to_pixels(np.pad(layout(1).data, MARGIN)) > 0
    correlations = [
        np.corrcoef(grey[data], code_raster(code)[data, 0])[0, 1]
        for code, grey in zip(codes, greys, strict=True)
    ]
    return f"{direct:.1%} | {through_camera:.1%} | {np.mean(correlations):.3f}"


def compare_codes(models: Sequence[Path], count: int) -> None:
    """Every model draws the same messages from the same seeds. Nothing is checked or repaired."""
    print("| Model | Decode rate | Simulated captures | Luma correlation |\n|---|---|---|---|")
    for model in models:
        stored = read_model(model, "qr")
        if stored.config.kind != "paper qr":
            raise InputError(f"{model} is not a 'paper' model: measure it with benchmarks.codes")
        codes, pictures = code_sampler(load(stored), best_precision())(SEED, count)
        print(f"| {model} | {scan_figures(codes, pictures)} |", flush=True)
    plain = np.stack([cv2.convertScaleAbs(code_raster(code), None, 127.5, 127.5) for code in codes])
    print(f"| plain code | {scan_figures(codes, plain)} |")


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--set", nargs="+", default=[], metavar="key=value", help="as for train.py")
    parser.add_argument(
        "--scan", nargs="+", type=Path, metavar="MODEL", help="scan these models' codes instead"
    )
    parser.add_argument("--count", type=positive(int), default=100, help="codes to scan for each model")
    options = parser.parse_args(arguments)
    if options.scan:
        compare_codes(options.scan, options.count)
        return
    print(f"{best_precision()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start")
    print("| | Measured | Published |\n|---|---|---|")
    for name in options.task:
        size_and_speed(name, options.set)


if __name__ == "__main__":
    run_command(main, sys.argv[1:])
