"""Spreading work over the cores."""

import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from plumbing.errors import OPTION, InputError

MAX_WORKERS = 256
MOST_THREADS = 4  # more would queue for the interpreter's lock
WORKER_BYTES = 600 * 2**20
THREAD_LIMITS = ("TF_NUM_INTRAOP_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
CONTAINER, OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# Not multiprocessing: a fork hangs TensorFlow, and its spawn would run the caller's script again.
WORKER_SCRIPT = "import sys; sys.path[:] = sys.argv[1:]; from plumbing.workers import serve; serve()"


def _group_limits(controller: str, name: str) -> Iterator[list[int]]:
    """Read a limit from this process's control group and from each one above it, in either version."""
    with suppress(OSError):
        for line in OWN_GROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers and controller not in controllers.split(","):
                continue
            group = Path(path.lstrip("/"))
            for folder in (CONTAINER / controllers / one for one in (group, *group.parents)):
                with suppress(OSError, ValueError):  # a group without the file, or whose limit is "max"
                    yield list(map(int, (folder / name).read_text().split()))


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    older = zip(*(_group_limits("cpu", f"cpu.cfs_{name}_us") for name in ("quota", "period")), strict=False)
    limits = [*_group_limits("cpu", "cpu.max"), *(quota + period for quota, period in older)]
    return min([count, *(math.ceil(quota / period) for quota, period in limits if quota > 0)])


def _memory() -> float:
    limits = [math.inf]
    with suppress(OSError, ValueError, AttributeError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    names = ("memory.max", "memory.limit_in_bytes")
    return min(limits + [limit for name in names for [limit] in _group_limits("memory", name)])


def worker_count(asked: int | None, bytes_each: int = WORKER_BYTES) -> int:
    """What --workers says, or else a worker for each core, as far as three quarters of the memory go."""
    return asked or max(1, int(min(cores(), MAX_WORKERS, 0.75 * _memory() / bytes_each)))


def one_thread_a_call() -> None:
    """For jobs that keep each core busy with a picture of its own. Call it before the libraries load."""
    for name in THREAD_LIMITS:
        os.environ.setdefault(name, "1")


def _keep_freed_memory() -> None:
    """Until glibc has freed one large block, it gives each picture's pages back and faults them in anew."""
    bytes(31 * 2**20)


def in_order[Job, Result](
    pool: Executor, work: Callable[[Job], Result], jobs: Iterable[Job], ahead: int
) -> Generator[Result]:
    """Map with at most `ahead` jobs waiting, and close the pool however that ends."""
    try:
        yield from pool.map(work, jobs, buffersize=ahead)
    finally:
        pool.shutdown(cancel_futures=True)


def parallel_map[Job, Result](
    make_worker: Callable[[], Callable[[Job], Result]],
    jobs: Iterable[Job],
    workers: int,
    most_processes: float = math.inf,
) -> Generator[Result]:
    """The result of each job, in order, with at most two for each worker in memory. Close it when done.

    `make_worker` runs once in each process. It, the jobs and the results must pickle. A process takes
    half a second to start, so give `most_processes` as the number that the work would repay. With fewer
    than two, threads of this process share one worker.
    """
    _keep_freed_memory()
    processes = int(min(workers, most_processes))
    if workers == 1:
        yield from map(make_worker(), jobs)
    elif processes < 2:
        threads = min(workers, MOST_THREADS)
        yield from in_order(ThreadPoolExecutor(threads), make_worker(), jobs, 2 * threads - 1)
    else:
        pool = _Processes(processes, pickle.dumps(make_worker))
        yield from in_order(pool, pool.run, jobs, 2 * processes - 1)


class _Processes(ThreadPoolExecutor):
    """Each thread has a process of its own, and waits for it."""

    def __init__(self, count: int, pickled_factory: bytes) -> None:
        super().__init__(count)
        self._factory, self._own = pickled_factory, threading.local()
        self._started: list[Any] = []
        self._starting, self._ended = threading.Lock(), False

    def _start(self) -> Any:
        with self._starting:
            if self._ended:
                raise EOFError
            process = subprocess.Popen(
                [sys.executable, "-c", WORKER_SCRIPT, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=dict.fromkeys(THREAD_LIMITS, "1") | dict(os.environ),
                start_new_session=True,  # Ctrl-C is for the parent, which then ends them
            )
            self._started.append(process)
        return process

    def run(self, job: Any) -> Any:
        try:
            if not hasattr(self._own, "process"):
                self._own.process = self._start()
                _send(self._own.process.stdin, self._factory)
            _send(self._own.process.stdin, pickle.dumps(job))
            failed, result = pickle.loads(_receive(self._own.process.stdout))
        except EOFError, OSError:
            raise InputError(
                f"a worker was ended, perhaps for lack of memory: try fewer {OPTION.workers}"
            ) from None
        if failed:
            raise result
        return result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._starting:
            self._ended = True
        for process in self._started:
            process.kill()
        super().shutdown(wait, cancel_futures=cancel_futures)
        for process in self._started:
            with suppress(OSError), process:  # closes its pipes and waits for it
                pass


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    if not size or len(message := pipe.read(size)) < size:
        raise EOFError
    return message


def serve() -> None:
    """A worker's life. Its input closes however the parent ends, and then it stops, even in mid-job."""
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not pass for a result
    messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen(orders: IO[bytes]) -> None:
        try:
            while True:
                messages.put(_receive(orders))
        finally:
            os._exit(0)

    orders = os.fdopen(os.dup(0), "rb")
    # On Windows, loading a library such as NumPy's would wait for a thread that is reading standard input.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=listen, args=(orders,), daemon=True).start()
    _keep_freed_memory()
    factory, work = messages.get(), None
    while job := messages.get():
        try:
            work = work or pickle.loads(factory)()
            reply = pickle.dumps((False, work(pickle.loads(job))))
        except Exception as error:
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
            reply = pickle.dumps((True, error))
        with suppress(BrokenPipeError):
            _send(results, reply)
