"""Spreading work over the cores."""

import math
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

from dataset_utils.user_input import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_WORKERS = 256
MOST_THREADS = 4  # more would queue for the interpreter's lock
WORKER_BYTES = 600 * 2**20
THREAD_LIMITS = ("TF_NUM_INTRAOP_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
CONTAINER = Path("/sys/fs/cgroup")
# Not multiprocessing: a fork hangs TensorFlow, and its spawn would run the caller's script again.
WORKER_SCRIPT = "import sys; sys.path[:] = sys.argv[1:]; from dataset_utils.workers import serve; serve()"


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, (CONTAINER / "cpu.max").read_text().split())
        count = min(count, math.ceil(quota / period))
    return count


def _memory() -> float:
    limits = [math.inf]
    with suppress(OSError, ValueError, AttributeError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    with suppress(OSError, ValueError):
        limits.append(int((CONTAINER / "memory.max").read_text()))
    return min(limits)


def worker_count(asked: int | None, bytes_each: int = WORKER_BYTES) -> int:
    """What --workers says, or else a worker for each core, as far as three quarters of the memory go."""
    if asked is None:
        return max(1, int(min(cores(), MAX_WORKERS, 0.75 * _memory() / bytes_each)))
    if not 1 <= asked <= MAX_WORKERS:
        raise InputError(f"--workers must be from 1 to {MAX_WORKERS}, not {asked}")
    return asked


def one_thread_a_call() -> None:
    """For jobs that keep each core busy with a picture of its own. Call it before the libraries load."""
    for name in THREAD_LIMITS:
        os.environ.setdefault(name, "1")


def _keep_freed_memory() -> None:
    """Until glibc has freed one large block, it gives each picture's pages back and faults them in anew."""
    bytes(31 * 2**20)


def in_order(
    pool: Executor, work: Callable[[Job], Result], jobs: Iterable[Job], ahead: int
) -> Generator[Result, None, None]:
    """Like `pool.map`, which would queue every job at once and hold all their results. Closes the pool."""
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def spread(
    make_worker: Callable[[], Callable[[Job], Result]],
    jobs: Iterable[Job],
    workers: int,
    most_processes: float = math.inf,
) -> Generator[Result, None, None]:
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
        except (EOFError, OSError):
            raise InputError("a worker was ended, perhaps for lack of memory: try fewer --workers") from None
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

    threading.Thread(target=listen, args=(os.fdopen(os.dup(0), "rb"),), daemon=True).start()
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
