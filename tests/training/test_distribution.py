"""Training on two devices, on two machines, and on JAX."""

import importlib.util
import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from models.model_files import read_card
from tests.training.processes import finish, start
from tests.training_data import tiny_run


def quick_run(data, *settings):
    """The task whose step is quickest to trace, for tests of the loop itself."""
    return ["--task", "ink", "--preset", "tiny", "--set", f"fonts={data / 'fonts'}", *settings]


def checkpoints(folder):
    return sorted(folder.glob("experiments/*/checkpoints/step-*"))


def wait_for_checkpoint(folder, process):
    while not checkpoints(folder):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.05)


def test_replicas_draw_different_noise_and_end_with_identical_weights(tmp_path, training_data):
    output = finish(start("tests/two_devices.py", tiny_run("qr", training_data), tmp_path))
    result = json.loads(output.splitlines()[-1])
    assert result["draws"][0] != result["draws"][1]
    assert result["variables"] > 200
    assert result["differing"] == []


def test_two_machines_survive_a_killed_worker(tmp_path, training_data):
    def job(steps):
        with (
            socket.create_server(("127.0.0.1", 0)) as first,
            socket.create_server(("127.0.0.1", 0)) as second,
        ):
            cluster = {"worker": [f"127.0.0.1:{one.getsockname()[1]}" for one in (first, second)]}
        return [
            start(
                "train.py",
                quick_run(training_data, f"steps={steps}", "save_minutes=0.01"),
                tmp_path,
                TF_CONFIG=json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}}),
            )
            for index in range(2)
        ]

    chief, worker = job(10**6)
    try:
        wait_for_checkpoint(tmp_path, chief)
    finally:
        for process in (worker, chief):
            process.kill()
            process.communicate()
    reached = int(checkpoints(tmp_path)[-1].stem.removeprefix("step-"))
    for process in job(reached + 3):
        assert f"at step {reached}." in finish(process)
    assert read_card(tmp_path / "experiments/ink-tiny", "ink").runs[0].steps == reached + 3
    assert len(list(tmp_path.glob("experiments/ink-tiny/logs/*"))) == 2  # the chief's, from each start


def test_sigterm_saves_first_and_a_running_experiment_is_locked(tmp_path, training_data):
    arguments = quick_run(training_data, "steps=1000000")
    running = start("train.py", arguments, tmp_path)
    try:
        while not list(tmp_path.glob("experiments/*/logs/*")):
            assert running.poll() is None, running.stdout.read()
            time.sleep(0.05)
        assert "another run" in finish(start("train.py", arguments, tmp_path), 1)
        assert not checkpoints(tmp_path)
    finally:
        running.send_signal(signal.SIGTERM)
    assert "Stopped and saved" in finish(running, 130)
    assert len(checkpoints(tmp_path)) == 1


@pytest.mark.skipif(not importlib.util.find_spec("jax"), reason="the jax extra is not installed")
def test_a_run_begun_on_jax_resumes_on_tensorflow(tmp_path, training_data):
    finish(start("train.py", tiny_run("qr", training_data, "steps=2"), tmp_path, KERAS_BACKEND="jax"))
    assert "at step 2." in finish(start("train.py", tiny_run("qr", training_data, "steps=3"), tmp_path))


@pytest.mark.skipif(not importlib.util.find_spec("jax"), reason="the jax extra is not installed")
def test_on_jax_reports_see_new_weights_and_the_filter_is_the_same():
    script = """
import numpy as np
from models.compiled import compiled
from models.layers import Dense, smooth
layer, x = Dense(1, 1), np.zeros((1, 1), np.float32)
run = compiled(layer, learning=layer)
assert run(x) == 0
layer.bias.assign([3.0])
assert run(x) == 3
taps = (1, 3, 3, 1)
assert np.allclose(64 * smooth(np.ones((1, 1, 1, 1), np.float32), 3)[0, ..., 0], np.outer(taps, taps))
"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"KERAS_BACKEND": "jax"}, check=True)
