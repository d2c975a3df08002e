"""Running a job in a thread, with its events, notices and errors sent to the page as they come."""

import asyncio
import json
import logging
import threading
import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

import scangan
from plumbing.errors import NOTICES, InputError
from scangan.studio.forms import Event, Events

AT_ONCE = 4  # of each kind, so that a slow kind holds up no other
LOOK_EVERY = 0.2  # seconds between looks at whether the page still listens


class _StoppedError(Exception):
    """The page no longer listens."""


class Jobs:
    def __init__(self, for_the_page: Callable[[str], str]) -> None:
        """`for_the_page` rewords every notice and error."""
        self._reworded, self._own = for_the_page, threading.local()
        self._turns: dict[str, threading.Semaphore] = {}
        self._running: dict[threading.Thread, threading.Event] = {}
        NOTICES.setLevel(logging.INFO)
        NOTICES.addFilter(self._divert)

    def _divert(self, record: logging.LogRecord) -> bool:
        send = getattr(self._own, "send", None)
        if send:
            send({"notice": self._reworded(vars(record)["notice"])})
        return not send

    def start(
        self, kind: str, job: Callable[[], Events], send: Callable[[Event], None] = lambda event: None
    ) -> threading.Event:
        """The last event is `done` or `error`. Setting the returned flag stops the job at its next event."""
        stopped = threading.Event()

        def progress(done: int, total: int, unit: str) -> None:
            if stopped.is_set():
                raise _StoppedError
            send({"progress": [done, total, unit]})

        def work() -> None:
            self._own.send = send
            try:
                with self._turns.setdefault(kind, threading.Semaphore(AT_ONCE)), scangan.watching(progress):
                    for event in () if stopped.is_set() else job():
                        if stopped.is_set():
                            return
                        send(event)
                send({"done": True})
            except _StoppedError:
                pass
            except InputError as error:
                send({"error": self._reworded(error.message)})
            except OSError as error:
                send({"error": f"the studio cannot use its temporary folder: {error.strerror}"})
            except Exception:
                traceback.print_exc()
                send({"error": "the studio failed at this: its terminal says why"})
            finally:
                del self._running[thread]

        thread = threading.Thread(target=work, daemon=True)
        self._running[thread] = stopped
        thread.start()
        return stopped

    async def lines(
        self, kind: str, job: Callable[[], Events], has_left: Callable[[], Awaitable[bool]]
    ) -> AsyncIterator[str]:
        """The job's events as lines of JSON, for as long as the page listens."""
        loop, events = asyncio.get_running_loop(), asyncio.Queue[Event]()

        def send(event: Event) -> None:
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(events.put_nowait, event)

        stopped, event = self.start(kind, job, send), {}
        try:
            while not ("done" in event or "error" in event or await has_left()):
                with suppress(TimeoutError):
                    event = await asyncio.wait_for(events.get(), LOOK_EVERY)
                    yield json.dumps(event) + "\n"
        finally:
            stopped.set()

    def stop(self, patience: float) -> None:
        """Stop them all, and wait up to that many seconds, so that none writes to a deleted folder."""
        running, deadline = self._running.copy(), time.monotonic() + patience
        for stopped in running.values():
            stopped.set()
        for thread in running:
            thread.join(max(deadline - time.monotonic(), 0))
