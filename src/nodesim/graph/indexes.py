"""What measures work out from a graph, kept with it for the next query, within a budget."""

import functools
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, is_dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Built = TypeVar("Built")
Owner = TypeVar("Owner")

BUDGET_RATIO, LEAST_BUDGET = 2, 2**25  # times the graph's bytes, or at least this many


def index(
    build: Callable[Concatenate[Owner, Arguments], Built],
) -> Callable[Concatenate[Owner, Arguments], Built]:
    """Keep a function's results with the graph that is its first argument.

    The key is the function itself and all its other arguments, so no call gets another's result.
    """

    def kept(graph: Any, /, *args: Arguments.args, **named: Arguments.kwargs) -> Built:
        key = build, args, *named.items()
        return graph.indexes.get(key, lambda: build(graph, *args, **named))

    return functools.update_wrapper(kept, build)


@dataclass(frozen=True)
class Unkeyed:
    """An argument that says only how an index is built, such as on which threads."""

    value: Any = field(compare=False)


class Indexes:
    """Holds what the current measures need, and of earlier ones' indexes up to a budget."""

    def __init__(self, graph_bytes: int) -> None:
        self._budget = max(BUDGET_RATIO * graph_bytes, LEAST_BUDGET)
        self._held: dict[Hashable, Any] = {}  # the least recently used first
        self._building: dict[Hashable, threading.Lock] = {}
        self._user: Hashable = None
        self._lock = threading.Lock()

    def get(self, key: Hashable, build: Callable[[], Built]) -> Built:
        """Of threads that want one index, the first builds it and the others wait."""
        with self._lock:
            if key in self._held:
                self._held[key] = found = self._held.pop(key)
                return found
            building = self._building.setdefault(key, threading.Lock())
        with building:
            built = self._held[key] if key in self._held else build()
            with self._lock:
                self._held[key] = built
                self._building.pop(key, None)
        return built

    def start_query(self, user: Hashable) -> None:
        """Nothing is dropped during a query, which may need more than the budget."""
        with self._lock:
            if user != self._user:
                self._user, excess = user, self.nbytes - self._budget
                for key in list(self._held):
                    if excess > 0:
                        excess -= bytes_in(self._held.pop(key))

    @property
    def nbytes(self) -> int:
        return bytes_in(list(self._held.values()))


def bytes_in(value: Any) -> int:
    if isinstance(value, tuple | list):
        return sum(map(bytes_in, value))
    if is_dataclass(value) or isinstance(value, dict):
        return bytes_in(list((value if isinstance(value, dict) else vars(value)).values()))
    return getattr(value, "nbytes", 0)
