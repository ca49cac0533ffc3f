"""Memory for results: getting it cheaply, and refusing one that cannot fit."""

import sys

import numpy as np

from nodesim.errors import TooLargeError
from nodesim.kernels.arrays import IntsOut
from nodesim.runtime.limits import memory_limits

# Smaller results are never refused, which spares small queries the look at the system.
ALWAYS_FITS = 2**27
SLAB_WORDS, SLABS_FROM = 2**21, 2**17  # 16 MB, once 1 MB has been used


class Slabs:
    """Cuts one thread's arrays from allocations that are large enough for huge pages.

    Touching small pages for the first time took a quarter of a search of a sparse graph.
    """

    def __init__(self) -> None:
        self._free, self._given = np.empty(0, np.int64), 0

    def take(self, words: int) -> IntsOut:
        if words > len(self._free):
            self._free = np.empty(max(words, SLAB_WORDS * (self._given > SLABS_FROM)), np.int64)
        taken, self._free = self._free[:words], self._free[words:]
        self._given += words
        return taken


def available() -> int:
    """The bytes that this process can still take, under any container or address-space limit."""
    import psutil

    room = [psutil.virtual_memory().available]
    used = psutil.Process().memory_info()
    if sys.platform == "linux":
        limit = psutil.Process().rlimit(psutil.RLIMIT_AS)[0]
        if limit != psutil.RLIM_INFINITY:
            room.append(limit - used.vms)
        room += [limit - used.rss for limit in memory_limits()]
    return max(0, min(room))


def require(size: float, what: str, instead: str) -> None:
    if size > ALWAYS_FITS and size > (free := available()):
        raise TooLargeError(
            f"{what} needs {size / 1e9:,.1f} GB and {free / 1e9:,.1f} GB is free; {instead}"
        )
