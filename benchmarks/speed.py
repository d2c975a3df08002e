"""How fast words come, from the networks to whole commands: `python -m benchmarks.speed`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from inference.words.artist import WordArtist
from models.framework import load_framework

INFER = Path(__file__).parents[1] / "infer.py"
WORDS_COMMAND = ["--infer_type", "chosen_words", "--words_to_generate", "Hello", "World"]
CODE_COMMAND = ["--infer_type", "qr", "--messages", "https://example.org/menu"]
WORDS, LETTERS, WIDTH = 256, 8, 256


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median, after one run to warm up."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def flops(function: Callable[[], Any]) -> float:
    """Of the convolutions and matrix products in `function`'s graph."""
    import tensorflow as tf

    operations = tf.function(function, autograph=False).get_concrete_function().graph.get_operations()
    return sum(
        2.0 * op.outputs[0].shape.num_elements() * op.inputs[1].shape[:-1].num_elements()
        for op in operations
        if op.type in ("Conv2D", "MatMul", "BatchMatMulV2")
    )


def networks() -> None:
    """The pen and the painter, as commands call them, but with no glyph remembered."""
    load_framework()
    import tensorflow as tf

    from models.loader import load

    artist, rng = WordArtist(), np.random.default_rng(0)
    nets, model, precision = (
        artist.generator.networks,
        load(artist.generator.stored, differentiable=False),
        "float32",
    )
    characters = rng.integers(33, 91, WORDS * LETTERS, np.int32)
    typefaces = artist.generator.tables.typefaces[
        rng.integers(len(artist.generator.tables.typefaces), size=len(characters))
    ]
    masks = list(rng.integers(256, size=(WORDS, 64, WIDTH), dtype=np.uint8))
    appearances = artist.generator.tables.appearances[:WORDS]

    def draw(seed: int) -> None:
        nets.draw_glyphs(characters, typefaces)
        list(map(nets.paint, masks, appearances, [np.random.default_rng(seed)] * WORDS, strict=True))

    with ThreadPoolExecutor(2) as pool:  # as a dataset does
        rate = 2 * WORDS / seconds(lambda: list(pool.map(draw, range(2))))
    noise = tf.zeros((1, *model.painter.noise_shape(64, WIDTH)))
    each = flops(lambda: model.pen.ink(characters[:LETTERS], typefaces[:LETTERS], precision))
    each += flops(lambda: model(tf.zeros((1, 64, WIDTH, 1)), appearances[:1], noise, precision=precision))
    print(f"Pen and painter, 64x{WIDTH}: {rate:.0f} images/s, {rate * each / 1e9:.0f} GOP/s")

    from ai_edge_litert.interpreter import Interpreter

    from models.conversion import converted

    kernel, shape = rng.standard_normal((3, 3, 128, 128), np.float32), (1, 64, 64, 128)

    def convolve(x: Any) -> Any:
        return tf.nn.conv2d(x, kernel, 1, "SAME")

    bare = Interpreter(model_content=converted(convolve, [(shape, "float32")], eight_bit=True))
    bare.allocate_tensors()
    rate = 2 * flops(lambda: convolve(tf.ones(shape))) / seconds(bare.invoke, 30)
    print(f"A bare 3x3 convolution in eight bits, twice one core's rate: {rate / 1e9:.0f} GOP/s")


def run_command(*arguments: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, INFER, *arguments, "--output_dir", folder], check=True, capture_output=True
        )


def main() -> None:
    for title, arguments in (
        ("--help", ["--help"]),
        ("chosen_words, 2 words and 20 inferences", WORDS_COMMAND),
        ("One code", CODE_COMMAND),
    ):
        print(f"{title}: {seconds(partial(run_command, *arguments)):.2f} s")
    with tempfile.TemporaryDirectory() as empty:
        os.environ["SCANGAN_CACHE"] = empty
        start = time.perf_counter()
        run_command(*WORDS_COMMAND)
        middle = time.perf_counter()
        run_command(*CODE_COMMAND)
        print(f"Both, with no graph kept: {middle - start:.1f} s and {time.perf_counter() - middle:.1f} s")
        networks()


if __name__ == "__main__":
    main()
