"""Networks as LiteRT graphs, and the folder that keeps them."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from models import exports, graphs
from models.graphs import Graph
from models.loader import load
from models.model_files import read_model, write_model
from plumbing.pictures import read_picture
from qr_codes.blueprint import Blueprint
from qr_codes.encoding import encode
from tests.golden import sign
from tests.places import FIXTURES, ROOT

PIECES = np.random.default_rng(0).integers(256, size=(2, 32, 96, 3), dtype=np.uint8)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SCANGAN_CACHE", str(tmp_path / "cache"))
    return graphs.cache_folder()


def ink(model=FIXTURES / "version-1/ink", pieces=PIECES):
    return Graph(read_model(model, "ink"), "ink")(pieces)


def shipped_inputs(name):
    rng, stored = np.random.default_rng(0), read_model(None, "qr" if name == "code" else "words")
    if name == "glyphs":
        return stored, (), (np.arange(33, 65, dtype=np.int32), stored.weights["typefaces"][:32])
    if name == "code":
        raster = Blueprint.of(encode("a", "M")).raster()[:28, :28]
        style = stored.weights["styles"][2, :1]
    else:
        raster, style = 255 * (sign()[..., 0] < 128).astype(np.uint8), stored.weights["appearances"][:1]
    noise = rng.standard_normal((1, *stored.config.painter.noise_shape(*raster.shape)), np.float32)
    return stored, ((1, 2), (), (1, 2)), (raster[None, ..., None], style, noise)


@pytest.mark.parametrize(("name", "least_decibels"), [("glyphs", 33), ("word", 40), ("code", 28)])
def test_eight_bits_stay_near_the_keras_network(name, least_decibels):
    stored, free_axes, inputs = shipped_inputs(name)
    found = Graph(stored, name, *free_axes)(*inputs)
    wanted = getattr(exports, name)(load(stored), "float32", *inputs)
    if name == "glyphs":
        np.testing.assert_allclose(found[1], wanted[1], atol=1e-4)  # or lines would be uneven
        found, wanted = found[0], wanted[0]
    assert cv2.PSNR(found.ravel(), np.asarray(wanted).ravel()) > least_decibels


def test_a_row_depends_on_no_other_and_threads_share_a_graph():
    stored, _, (characters, typefaces) = shipped_inputs("glyphs")
    graph, orders = Graph(stored, "glyphs"), [np.roll(np.arange(32), shift) for shift in range(8)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda order: graph(characters[order], typefaces[order])[0], orders))
    assert all(np.array_equal(one, found[0][order]) for one, order in zip(found, orders, strict=True))


def test_a_graph_is_converted_once_and_again_if_it_is_damaged(folder, monkeypatch):
    first = ink()
    (file,) = folder.glob("*.graph")
    with monkeypatch.context() as patch:
        patch.setattr(Graph, "_converted", lambda *_: pytest.fail("converted again"))
        assert np.array_equal(ink(), first)
    file.write_bytes(file.read_bytes()[:-9] + bytes(9 * [7]))
    assert np.array_equal(ink(), first) and graphs._whole(file)


def test_new_weights_get_a_new_graph_and_the_oldest_go(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(graphs, "KEPT_GRAPHS", 2)
    stored, found = read_model(FIXTURES / "version-1/ink", "ink"), []
    for shift in range(3):
        bias = stored.weights["to_logits.bias"] + shift
        write_model(tmp_path / "model", stored.card, stored.weights | {"to_logits.bias": bias})
        found.append(ink(tmp_path / "model").mean())
    assert found[0] < found[1] < found[2] and len(list(folder.glob("*.graph"))) == 2


def test_a_cache_that_cannot_be_written_changes_nothing(folder):
    folder.parent.write_text("a file in the folder's place")
    without = ink()
    folder.parent.unlink()
    assert np.array_equal(ink(), without)


def test_the_first_run_is_quiet_and_later_ones_need_no_tensorflow_and_survive_a_fork(folder, tmp_path):
    script = """
import os, sys, scangan
scangan.code("a", seed=1).save(sys.argv[1])
print("tensorflow" in sys.modules, flush=True)
if os.fork() == 0:
    scangan.code("b", seed=1).save(sys.argv[1] + ".fork.png")
    os._exit(0)
os.wait()
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    for name, loads in (("first.png", "True"), ("second.png", "False")):
        command = [sys.executable, "-W", "ignore:This process", "-c", script, tmp_path / name]  # for its fork
        run = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=200)
        assert (run.stdout.strip(), run.stderr) == (loads, "")
        assert read_picture(tmp_path / f"{name}.fork.png").any()
    assert (tmp_path / "first.png").read_bytes() == (tmp_path / "second.png").read_bytes()
