"""Running a task's chunks on a Dask cluster.

Graphs and tasks travel as worker plugins. The scheduler gives a plugin to each worker once, also
to one that joins or restarts later, so the death of a worker loses nothing but its chunks.
"""

import io
import itertools
import pickle
import threading
import uuid
import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from distributed import Client, WorkerPlugin, get_worker

from nodesim.errors import ArgumentError, InputError
from nodesim.graph import Graph
from nodesim.schedule import PerThread, Task

# For each client, the graphs on its workers and how many running queries use each.
_shipped: weakref.WeakKeyDictionary[Any, Counter[str]] = weakref.WeakKeyDictionary()
_shipping = threading.Lock()


def thread_count(client: Any) -> int:
    if not isinstance(client, Client):
        raise ArgumentError(f"client must be a distributed.Client, not {type(client).__name__}")
    return max(1, sum(client.nthreads().values()))


@contextmanager
def submitting(client: Any, task: Task[Any, Any]) -> Iterator[Callable[[Any], Any]]:
    """Give a function that sends a chunk of `task` to the cluster and returns its future."""
    payload = io.BytesIO()
    pickler = _Pickler(payload)
    pickler.dump(task)
    name, serial = f"nodesim-task-{uuid.uuid4().hex}", itertools.count()
    futures: weakref.WeakSet[Any] = weakref.WeakSet()

    def submit(chunk: Any) -> Any:
        future = client.submit(_run, name, pickle.dumps(chunk), key=f"{name}-{next(serial)}")
        futures.add(future)
        return future

    with _holding(client, pickler.graphs):
        client.register_plugin(_Work(payload.getvalue()), name=name)
        try:
            yield submit
        finally:
            if client.status == "running":
                client.cancel(list(futures))
                _withdraw(client, name)


@contextmanager
def _holding(client: Any, graphs: dict[str, Graph]) -> Iterator[None]:
    """Graphs stay on the workers for the next query, until one comes that does not use them."""
    with _shipping:
        users = _shipped.setdefault(client, Counter())
        for name in [name for name in users if not users[name] and name not in graphs]:
            del users[name]
            _withdraw(client, name)
        for name in graphs.keys() - users.keys():
            client.register_plugin(_Held(_lightest(client, graphs[name])), name=name)
        users.update(graphs.keys())
    try:
        yield
    finally:
        with _shipping:
            users.subtract(graphs.keys())


def _withdraw(client: Any, name: str) -> None:
    with suppress(KeyError, OSError):  # a worker that has just joined or died does not have it
        client.unregister_worker_plugin(name)


def _lightest(client: Any, graph: Graph) -> Graph | Path:
    """The graph's file if every worker sees that very file, and otherwise the graph."""
    stored = graph.derived("file", lambda: None)
    if stored is None:
        return graph
    seen = client.run(_checksums, stored[0], on_error="ignore").values()
    return stored[0] if seen and all(sums == stored[1] for sums in seen) else graph


def _checksums(path: Path) -> list[int] | None:
    from nodesim.container import checksums

    with suppress(OSError, InputError):
        return checksums(path)
    return None


class _Pickler(pickle.Pickler):
    """Leaves graphs out, and notes them by name."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.graphs: dict[str, Graph] = {}

    def persistent_id(self, item: Any) -> str | None:
        if not isinstance(item, Graph):
            return None
        name = item.derived("cluster name", lambda: f"nodesim-graph-{uuid.uuid4().hex}")
        self.graphs[name] = item
        return name


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, name: str) -> Graph:
        return _plugin(name).graph


class _Held(WorkerPlugin):
    def __init__(self, graph: Graph | Path) -> None:
        self.graph = graph

    def setup(self, worker: Any) -> None:
        if isinstance(self.graph, Path):
            from nodesim.io.stored import open_graph

            self.graph = open_graph(self.graph)


class _Work(WorkerPlugin):
    def __init__(self, payload: bytes) -> None:
        self.payload = payload
        self.workers: PerThread | None = None


def _plugin(name: str) -> Any:
    return get_worker().plugins[name]


def _run(name: str, chunk: bytes) -> Any:
    work = _plugin(name)
    if work.workers is None:
        work.workers = PerThread(_Unpickler(io.BytesIO(work.payload)).load())
    return work.workers.run(pickle.loads(chunk))
