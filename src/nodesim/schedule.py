"""Running a task's chunks on threads or on a cluster, in order, with progress."""

import itertools
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from nodesim.bulk import usable_cores
from nodesim.errors import require_extra, whole_number

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

# Work is counted in steps of about a nanosecond, such as one two-hop path.
LEAST_WORK = 800_000  # starting a thread and labelling a chunk's rows take 0.2 ms
MOST_WORK = 20_000_000  # short enough for smooth progress and a prompt Ctrl-C
LOOKAHEAD = 4  # chunks per thread that may be finished and waiting
QUIET_SECONDS = 1.0  # work that ends sooner shows no bar


class Task(Generic[Chunk, Result]):
    """Work that any thread or process can do a chunk of. It must be picklable."""

    def worker(self) -> Callable[[Chunk], Result]:
        """A function for one thread, with its own scratch memory."""
        raise NotImplementedError


@dataclass(frozen=True)
class Runner:
    threads: int
    progress: bool | None = False  # None: a bar for long work in a terminal
    client: Any = None

    @classmethod
    def of(cls, threads: int | None, progress: bool | None, client: Any = None) -> "Runner":
        count = usable_cores() if threads is None else whole_number("threads", threads)
        if client is not None:
            require_extra("dask", "distributed")
            from nodesim.cluster import thread_count

            count = thread_count(client)
        return cls(count, progress, client)

    def spans(self, count: int, work: NDArray | float, per_thread: int = 1) -> list[slice]:
        """Cut `count` items into chunks of about equal work, given for each item or for any."""
        ends = np.cumsum(work) if isinstance(work, np.ndarray) else None
        total = float(work) * count if ends is None else float(ends[-1])
        size = min(max(total / (self.threads * per_thread), LEAST_WORK), MOST_WORK)
        chunks = min(round(total / size), count)
        if chunks <= 1:
            return [slice(0, count)]
        chunks += -chunks % self.threads
        marks = np.arange(1, chunks) / chunks
        cuts = (marks * count).astype(int) if ends is None else ends.searchsorted(marks * total)
        bounds = itertools.pairwise([0, *cuts.tolist(), count])
        return [slice(start, stop) for start, stop in bounds if start < stop]

    def map(
        self,
        task: Task[Chunk, Result],
        chunks: Iterable[Chunk],
        title: str,
        total: int | None = None,
    ) -> Generator[Result, None, None]:
        """Each chunk's result, in the order of the chunks, with few held at a time."""
        total = len(chunks) if isinstance(chunks, list) else total
        if total is None:  # a single chunk is not worth a thread
            first = deque(itertools.islice(rest := iter(chunks), 2))
            total = 1 if len(first) < 2 else None
            chunks = itertools.chain((first.popleft() for _ in range(len(first))), rest)
        if self.client is not None:
            from nodesim.cluster import Cluster

            with closing(Cluster(self.client, task)) as cluster:
                yield from self.track(_in_order(cluster, chunks), total, title)
        elif self.threads == 1 or total == 1:
            yield from self.track(map(task.worker(), chunks), total, title)
        else:
            with closing(_Pool(task, self.threads - 1)) as pool:
                yield from self.track(_in_order(pool, chunks), total, title)

    def track(self, steps: Iterable[Result], total: int | None, title: str) -> Iterator[Result]:
        """Pass `steps` on, and show a bar once they have taken a while."""
        steps = iter(steps)
        if not (self.progress or (self.progress is None and sys.stderr and sys.stderr.isatty())):
            yield from steps
            return
        deadline = time.monotonic() + QUIET_SECONDS
        for done in itertools.count():
            if time.monotonic() > deadline:
                yield from _with_bar(steps, done, total, title)
                return
            try:
                yield next(steps)
            except StopIteration:
                return


def _in_order(workers: Any, chunks: Iterable[Any]) -> Iterator[Any]:
    waiting: deque[Any] = deque()
    for chunk in chunks:
        waiting.append(workers.submit(chunk))
        if len(waiting) >= workers.in_flight:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def _with_bar(
    steps: Iterator[Result], done: int, total: int | None, title: str
) -> Iterator[Result]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=console.is_terminal, redirect_stdout=False) as bar:
        row = bar.add_task(title, total=total, completed=done)
        for step in steps:
            bar.advance(row)
            yield step


class _Pool:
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
    def __init__(self, pool: _Pool, chunk: Any) -> None:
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


class PerThread:
    """Runs a task's chunks with one worker for each thread that calls it."""

    def __init__(self, task: Task[Any, Any]) -> None:
        self._task, self._local = task, threading.local()

    def run(self, chunk: Any) -> Any:
        # Taken out while it runs: a worker that fails may leave its scratch memory dirty.
        worker = vars(self._local).pop("worker", None) or self._task.worker()
        result = worker(chunk)
        self._local.worker = worker
        return result
