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
from config import PRESETS, QUIET_ZONE
from dataset_utils.batches.whole_pictures import WholePictures
from inference.code_painter import CodePainter
from models.framework import load_framework
from models.model_files import read_model
from plumbing.errors import InputError
from plumbing.sheets import contact_sheet
from qr_codes import decoders
from qr_codes.blueprint import Blueprint
from qr_codes.encoding import Code
from qr_codes.layout import layout
from qr_codes.published import MARGIN, MODULES, SIDE, code_raster, to_pixels
from qr_codes.tones import rescaled
from scangan.console import run_command
from training.settings import with_settings

load_framework()
from models.backbone import ResNet18  # noqa: E402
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


def look_statistics(network: ResNet18, pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compute the mean and covariance of local features, in each picture's corner without a finder."""
    corners = pictures[:, -160:-16, -160:-16] / np.float32(127.5) - 1
    features = np.concatenate([network(one[None], precision="float32")[-1] for one in corners])
    features = features.reshape(-1, features.shape[-1]).astype(float)
    return features.mean(0), np.cov(features.T)


def frechet_distance(first: tuple[np.ndarray, np.ndarray], second: tuple[np.ndarray, np.ndarray]) -> float:
    shared = np.sqrt(np.linalg.eigvals(first[1] @ second[1]).real.clip(0)).sum()
    return float(np.square(first[0] - second[0]).sum() + np.trace(first[1] + second[1]) - 2 * shared)


def compact_paintings(model: Path, codes: Sequence[Code], look: str) -> np.ndarray:
    """Paint the same codes with a compact model, and cut them as a `paper` model's are."""
    painter, edge = CodePainter(model), 16 * (QUIET_ZONE - MARGIN)
    paintings = (
        painter.paint(Blueprint.of(code).raster(), painter.sample_style(seed, look), seed)
        for seed, code in enumerate(codes)
    )
    return np.stack([rescaled(one[edge:-edge, edge:-edge], SIDE) for one in paintings])


def compare_codes(models: Sequence[Path], count: int, look: Path, sheet: Path | None) -> None:
    """Every model draws the same messages from the same seeds. Nothing is checked or repaired."""
    network, codes = ResNet18(2), list[Code]()
    wanted = look_statistics(network, np.stack(WholePictures([look], SIDE).pictures))
    print("| Model | Decode rate | Simulated captures | Luma correlation | Distance from the look |")

    def row(name: object, pictures: np.ndarray) -> None:
        distance = frechet_distance(look_statistics(network, pictures), wanted)
        print(f"| {name} | {scan_figures(codes, pictures)} | {distance:.1f} |", flush=True)

    for model in models:
        if (stored := read_model(model, "qr")).config.kind == "paper qr":
            codes, pictures = code_sampler(load(stored), best_precision())(SEED, count)
        elif codes:
            pictures = compact_paintings(model, codes, look.name)
        else:
            raise InputError(f"name a 'paper' model before {model}")
        row(model, pictures)
        if sheet and model == models[0]:
            Image.fromarray(contact_sheet(list(pictures[:18]), 1580)).save(sheet, quality=88)
    row(
        "plain code",
        np.stack([cv2.convertScaleAbs(code_raster(one), None, 127.5, 127.5) for one in codes])[
            ..., None
        ].repeat(3, -1),
    )


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--set", nargs="+", default=[], metavar="key=value", help="as for train.py")
    parser.add_argument(
        "--scan", nargs="+", type=Path, metavar="MODEL", help="scan these models' codes instead"
    )
    parser.add_argument("--count", type=int, default=100, help="codes to scan for each model")
    parser.add_argument("--look", type=Path, metavar="DIR", help="the pictures that those models learned")
    parser.add_argument("--sheet", type=Path, metavar="FILE", help="write the first model's first codes here")
    options = parser.parse_args(arguments)
    if options.scan:
        if not options.look:
            parser.error("--scan needs --look")
        compare_codes(options.scan, options.count, options.look, options.sheet)
        return
    print(f"{best_precision()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start")
    print("| | Measured | Published |\n|---|---|---|")
    for name in options.task:
        size_and_speed(name, options.set)


if __name__ == "__main__":
    run_command(main, sys.argv[1:])
