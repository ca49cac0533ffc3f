"""Running a task's chunks on threads or on a cluster, in order, with progress."""

import itertools
import sys
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nodesim.errors import require_extra, whole_number
from nodesim.runtime.bulk import usable_cores
from nodesim.runtime.tasks import Chunk, Result, Task
from nodesim.runtime.threads import Pool

# Work is counted in steps of about a nanosecond, such as one two-hop path.
LEAST_WORK = 800_000  # starting a thread and labelling a chunk's rows take 0.2 ms
MOST_WORK = 20_000_000  # short enough for smooth progress and a prompt Ctrl-C
QUIET_SECONDS = 1.0  # work that ends sooner shows no bar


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
            from nodesim.runtime.cluster import thread_count

            count = thread_count(client)
        return cls(count, progress, client)

    def spans(
        self, count: int, work: NDArray | float, per_thread: int = 1, multiple: int = 1
    ) -> list[slice]:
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
        bounds = itertools.pairwise([0, *(cuts - cuts % multiple).tolist(), count])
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
            from nodesim.runtime.cluster import Cluster

            with closing(Cluster(self.client, task)) as cluster:
                yield from self.track(_in_order(cluster, chunks), total, title)
        elif self.threads == 1 or total == 1:
            yield from self.track(map(task.worker(), chunks), total, title)
        else:
            with closing(Pool(task, self.threads - 1)) as pool:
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
