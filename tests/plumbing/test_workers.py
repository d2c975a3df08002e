import os
import subprocess
import sys
import time
from functools import partial
from itertools import count, islice

import pytest

from plumbing import workers
from plumbing.errors import InputError
from plumbing.workers import parallel_map, worker_count
from tests.places import ROOT


def make_worker(fault=None):
    def work(job):
        print("noise")
        if job == 4 and fault == "refuse":
            raise InputError("not four")
        if job == 4 and fault == "die":
            os._exit(1)
        if fault == "hang":
            os.write(2, b"!")
            time.sleep(600)
        return job * job, os.getpid()

    return work


@pytest.mark.parametrize(
    ("asked", "worth", "elsewhere"), [(1, 9, False), (2, 9, True), (9, 1, False), (3, 9, True)]
)
def test_results_come_in_order_from_few_jobs_ahead(asked, worth, elsewhere):
    jobs = count()
    results = parallel_map(make_worker, jobs, asked, worth)
    squares, places = zip(*islice(results, 20), strict=True)
    results.close()
    assert squares == tuple(job * job for job in range(20)) and next(jobs) <= 28
    assert (os.getpid() not in places) == elsewhere
    for place in set(places) - {os.getpid()}:
        with pytest.raises(ProcessLookupError):
            os.kill(place, 0)


@pytest.mark.parametrize(("fault", "message"), [("refuse", "not four"), ("die", "fewer workers")])
def test_a_workers_failure_comes_after_the_earlier_results(fault, message):
    results = parallel_map(partial(make_worker, fault), range(9), 3)
    assert [square for square, _ in islice(results, 4)] == [0, 1, 4, 9]
    with pytest.raises(InputError, match=message):
        next(results)


def test_busy_workers_end_with_a_killed_parent():
    script = f"from {__name__} import *; list(parallel_map(partial(make_worker, 'hang'), range(3), 3))"
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stderr=subprocess.PIPE) as parent:
        seen = b""
        while seen.count(b"!") < 3 and parent.poll() is None:
            seen += parent.stderr.read(1)
        parent.kill()
        parent.communicate(timeout=60)  # the pipe closes only when every worker has ended
    assert seen.count(b"!") == 3


def test_the_default_keeps_within_a_container(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "CONTAINER", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(workers, "OWN_GROUPS", tmp_path / "own")
    (tmp_path / "own").write_text("0::/user/job\n")
    (tmp_path / "user/job").mkdir(parents=True)
    (tmp_path / "user/job/cpu.max").write_text("max 100000")
    (tmp_path / "user/cpu.max").write_text("750000 100000")
    assert worker_count(None, 1) == 8
    (tmp_path / "memory.max").write_text("400")
    assert (worker_count(None, 100), worker_count(20)) == (3, 20)


def test_the_first_version_of_control_groups_counts_too(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "CONTAINER", tmp_path)
    monkeypatch.setattr(workers, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    files = {
        "own": "4:cpu,cpuacct:/docker/1\n3:memory:/docker/1\n",
        "cpu,cpuacct/cpu.cfs_quota_us": "500000",
        "cpu,cpuacct/cpu.cfs_period_us": "100000",
        "memory/memory.limit_in_bytes": "400",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    assert (worker_count(None, 1), worker_count(None, 100)) == (5, 3)
