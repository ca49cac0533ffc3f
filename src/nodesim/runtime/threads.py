"""Running a task's chunks on threads."""

import threading
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from nodesim.runtime.tasks import LOOKAHEAD, PerThread, Task


class Pool:
    """Helpers for one call: a pool that outlived the call would hang in a forked child.

    The caller works too. If it only waited, the system would often wake a helper on its core.
    """

    def __init__(self, task: Task[Any, Any], helpers: int) -> None:
        self.workers = PerThread(task)
        self.queue: SimpleQueue[_Job | None] = SimpleQueue()
        self._helpers, self._started, self.in_flight = helpers, 0, LOOKAHEAD * (helpers + 1)

    def submit(self, chunk: Any) -> "_Job":
        self.queue.put(job := _Job(self, chunk))
        if self._started < self._helpers:
            self._started += 1
            threading.Thread(target=self._help, daemon=True).start()
        return job

    def _help(self) -> None:
        while job := self.queue.get():
            job.run()

    def close(self) -> None:
        with suppress(Empty):
            while True:
                self.queue.get_nowait()
        for _ in range(self._started):
            self.queue.put(None)


class _Job:
    def __init__(self, pool: Pool, chunk: Any) -> None:
        self._pool, self._chunk, self._done = pool, chunk, threading.Event()
        self._error: BaseException | None = None

    def run(self) -> None:
        try:
            self._result = self._pool.workers.run(self._chunk)
        except BaseException as error:  # kept for its turn, so that errors come in order
            self._error = error
            if isinstance(error, KeyboardInterrupt):
                raise
        finally:
            self._done.set()

    def result(self) -> Any:
        with suppress(Empty):
            while not self._done.is_set() and (job := self._pool.queue.get_nowait()):
                job.run()
        self._done.wait()
        if self._error is not None:
            raise self._error
        return self._result
