"""Running a task's chunks on a Dask cluster.

Graphs and tasks travel as the results of Dask tasks. Dask then copies them to each worker that
needs them, makes them again if their workers die, and drops them when their client closes.
"""

import io
import itertools
import pickle
import threading
import time
import uuid
import warnings
import weakref
from collections.abc import Callable
from typing import Any

import cloudpickle
from distributed import Client, wait

from nodesim.errors import ArgumentError
from nodesim.runtime.tasks import LOOKAHEAD, PerThread, Shared, Task

LEAST_IN_FLIGHT = 32  # an adaptive cluster grows only if work is waiting
RECOUNT_SECONDS = 0.5
_shipping = threading.Lock()


def thread_count(client: Any) -> int:
    if not isinstance(client, Client):
        raise ArgumentError(f"client must be a distributed.Client, not {type(client).__name__}")
    return max(2, sum(client.nthreads().values()))


class Cluster:
    """Sends the chunks of one task to the workers in turn."""

    def __init__(self, client: Any, task: Task[Any, Any]) -> None:
        payload = io.BytesIO()
        pickler = _Pickler(payload)
        pickler.dump(task)
        self._client, self._name = client, f"nodesim-{uuid.uuid4().hex}"
        self._graphs = _shipped(client, pickler.graphs)
        self._task = _send(client, _Work, payload.getvalue())
        self._futures: weakref.WeakSet[Any] = weakref.WeakSet()
        self._serial, self._counted_at = itertools.count(), -RECOUNT_SECONDS
        self._threads: list[str] = []  # the worker of each

    @property
    def in_flight(self) -> int:
        return max(LOOKAHEAD * len(self._threads), LEAST_IN_FLIGHT)

    def submit(self, chunk: Any) -> Any:
        if time.monotonic() > self._counted_at + RECOUNT_SECONDS:
            counts, self._counted_at = self._client.nthreads(), time.monotonic()
            self._threads = [worker for worker, count in counts.items() for _ in range(count)]
        # Left alone, Dask would keep all chunks on the one worker that has the graph.
        number, where = next(self._serial), {}
        if self._threads:
            turn = self._threads[number % len(self._threads)]
            where = {"workers": [turn], "allow_other_workers": True}
        arguments = self._task, pickle.dumps(chunk), *self._graphs
        future = self._client.submit(_run, *arguments, key=(self._name, number), **where)
        self._futures.add(future)
        return future

    def close(self) -> None:
        if self._client.status == "running":
            self._client.cancel([*self._futures, self._task])


def _shipped(client: Any, graphs: list[Shared]) -> list[Any]:
    """Graphs stay on the workers for the next query, until one comes that does not use them."""
    with _shipping:
        held = vars(client).get("_nodesim_graphs", {})
        held = {
            graph: held[graph]
            if graph in held and held[graph].status in ("finished", "pending")
            else _ship(client, graph)
            for graph in graphs
        }
        vars(client)["_nodesim_graphs"] = weakref.WeakKeyDictionary(held)
        return list(held.values())


def _ship(client: Any, graph: Shared) -> Any:
    """A worker opens a stored graph itself, if it sees that very file."""
    if (reopen := graph.reopener()) is not None:
        wait(future := _send(client, _Held, pickle.dumps(reopen), True))
        if future.status == "finished":
            return future
    return _send(client, _Held, pickle.dumps(graph), False)


def _send(client: Any, make: Callable[..., Any], *arguments: Any) -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(make, *arguments, key=f"nodesim-held-{uuid.uuid4().hex}")


class _Held:
    """Hides a graph's size, so that Dask does not hold back from copying it."""

    def __init__(self, pickled: bytes, reopens: bool) -> None:
        self.graph = pickle.loads(pickled)() if reopens else pickle.loads(pickled)


class _Work:
    def __init__(self, payload: bytes) -> None:
        self.payload = payload
        self.workers: PerThread | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Work, (self.payload,)


class _Pickler(cloudpickle.Pickler):
    """Leaves graphs out, and notes them by number."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.graphs: list[Shared] = []

    def persistent_id(self, item: Any) -> int | None:
        if not isinstance(item, Shared):
            return None
        if item not in self.graphs:
            self.graphs.append(item)
        return self.graphs.index(item)


class _Unpickler(pickle.Unpickler):
    held: tuple[_Held, ...]

    def persistent_load(self, number: int) -> Shared:
        return self.held[number].graph


def _run(work: _Work, chunk: bytes, *held: _Held) -> Any:
    if work.workers is None:
        unpickler = _Unpickler(io.BytesIO(work.payload))
        unpickler.held = held
        work.workers = PerThread(unpickler.load())
    return work.workers.run(pickle.loads(chunk))
