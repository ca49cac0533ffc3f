"""NumPy steps on arrays of millions, a piece at a time and on all cores.

NumPy widens indexes to 64 bits, so a step on a whole array would also cost 8 more bytes an item.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise
from typing import ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from nodesim.errors import whole_number
from nodesim.kernels.arrays import Ints
from nodesim.runtime.limits import core_count

Arguments = ParamSpec("Arguments")
T = TypeVar("T")
Result = TypeVar("Result")

STEP = 2**19  # items: several such pieces fit in the last cache


_threads: ContextVar[int | None] = ContextVar("threads", default=None)


def usable_cores() -> int:
    return _threads.get() or core_count()


@contextmanager
def at_most(threads: object) -> Iterator[None]:
    """Hold the steps within to a number of threads, if one is given."""
    token = _threads.set(_threads.get() if threads is None else whole_number("threads", threads))
    try:
        yield
    finally:
        _threads.reset(token)


def within_threads(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make all of a public function's work keep to its argument `threads`."""

    @functools.wraps(function)
    def limited(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with at_most(kwargs.get("threads")):
            return function(*args, **kwargs)

    return limited


def for_each(work: Callable[[T], Result], items: Sequence[T]) -> list[Result]:
    if len(items) < 2 or usable_cores() == 1:
        return list(map(work, items))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(usable_cores()) as pool:
        return list(pool.map(work, items))


def in_pieces(work: Callable[[slice], Result], count: int, step: int = STEP) -> list[Result]:
    return for_each(work, [slice(start, start + step) for start in range(0, count, step)])


def sort(values: NDArray) -> None:
    """In place: part the small from the large, and sort the parts side by side."""
    parts = [values]
    while 2 * len(parts) <= usable_cores() and len(parts[0]) > STEP:
        for_each(lambda part: part.partition(len(part) // 2), parts)
        parts = [part[a:b] for part in parts for a, b in pairwise([0, len(part) // 2, len(part)])]
    for_each(np.ndarray.sort, parts)


def occurrences(ids: NDArray, count: int) -> Ints:
    """How often each number below `count` is in `ids`."""
    step = max(STEP, count, len(ids) // 8 + 1)
    parts = in_pieces(lambda piece: np.bincount(ids[piece], minlength=count), len(ids), step)
    return sum(parts, np.zeros(count, np.int64))
