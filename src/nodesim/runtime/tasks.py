"""Work that can be cut into chunks, for threads or for a cluster."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

LOOKAHEAD = 4  # chunks per thread that may be finished and waiting


class Task(Generic[Chunk, Result]):
    """Work that any thread or process can do a chunk of. It must be picklable."""

    def worker(self) -> Callable[[Chunk], Result]:
        """A function for one thread, with its own scratch memory."""
        raise NotImplementedError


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


class Shared:
    """A large, unchanging part of many tasks, which a cluster's workers get only once."""

    def reopener(self) -> Callable[[], "Shared"] | None:
        """A picklable way for a worker to get this very object from a file, if there is one."""
        return None
