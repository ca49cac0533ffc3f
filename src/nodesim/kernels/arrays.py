"""The array types and the adjacency structure that all layers share.

A kernel's one signature is read from these annotations: the dtype, and whether it may write.
"""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Bytes = Annotated[NDArray[np.uint8], "uint8"]
Ids = Annotated[NDArray[np.uint32], "uint32"]
Ints = Annotated[NDArray[np.int64], "int64"]
Words = Annotated[NDArray[np.uint64], "uint64"]
Flags = Annotated[NDArray[np.bool_], "bool"]
Floats = Annotated[NDArray[np.float64], "float64"]
Singles = Annotated[NDArray[np.float32], "float32"]

BytesOut = Annotated[Bytes, "writable"]
IdsOut = Annotated[Ids, "writable"]
IntsOut = Annotated[Ints, "writable"]
WordsOut = Annotated[Words, "writable"]
FlagsOut = Annotated[Flags, "writable"]
FloatsOut = Annotated[Floats, "writable"]
SinglesOut = Annotated[Singles, "writable"]
CountsOut = Annotated[NDArray[np.uint16], "uint16", "writable"]
Accumulator = FloatsOut | CountsOut

TINY = 1e-300  # below any score or norm but 0; dividing by it in place of 0 takes no branch
NO_NODE = 2**32 - 1
NO_IDS = np.empty(0, np.uint32)
NO_FLAGS = np.empty(0, np.bool_)
NO_WEIGHTS = np.empty(0, np.float64)


class Adjacency(NamedTuple):
    """Neighbour lists in compressed rows, each sorted by node number, without repeats."""

    offsets: Ints
    ids: Ids
    weights: Floats  # empty when unweighted

    def degrees(self) -> Ints:
        return np.diff(self.offsets)

    def owners(self) -> Ids:
        """The node whose list holds each entry."""
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.uint32), self.degrees())

    def keeping(self, entries: Flags) -> "Adjacency":
        kept = np.flatnonzero(entries)
        weights = self.weights[kept] if len(self.weights) else NO_WEIGHTS
        return Adjacency(np.searchsorted(kept, self.offsets), self.ids[kept], weights)


NO_LINKS = Adjacency(np.empty(0, np.int64), NO_IDS, NO_WEIGHTS)


def aligned_zeros(count: int, dtype: Any = np.float64) -> NDArray:
    """Zeros that start on a cache line, so that no vector lies across two."""
    spare = np.zeros(count + 64, dtype)
    return spare[-spare.ctypes.data % 64 // spare.itemsize :][:count]


def totals_by(groups: NDArray, values: NDArray, count: int) -> Floats:
    """The sum of `values` in each of `count` groups, added in the order given."""
    return np.bincount(groups, values, count).astype(np.float64, copy=False)


def offsets_of(lengths: NDArray) -> Ints:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: NDArray, lengths: NDArray) -> Ints:
    """The positions start, start + 1, ... of each range in turn."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def run_starts(ordered: NDArray) -> Flags:
    """True where a value differs from the one before it."""
    starts = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def distinct(values: NDArray) -> NDArray:
    """`np.unique`, by sorting. NumPy hashes, which is far slower on packed words."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def are_in(values: NDArray, ordered: NDArray) -> Flags:
    """`np.isin`, where the second array is sorted."""
    return ordered.searchsorted(values) < ordered.searchsorted(values, "right")


def packed(high: NDArray, low: NDArray) -> Words:
    """Two node numbers in one word, which sorts by `high` and then by `low`."""
    words = high.astype(np.uint64)
    words <<= np.uint64(32)
    return np.bitwise_or(words, low, out=words, dtype=np.uint64, casting="unsafe")


def unpacked(words: Words) -> tuple[Ids, Ids]:
    """Views of the high and low halves of packed words, on a little-endian machine."""
    halves = words.view(np.uint32)
    return halves[1::2], halves[::2]


def inverse(permutation: NDArray) -> Ids:
    places = np.empty(len(permutation), np.uint32)
    places[permutation] = np.arange(len(permutation), dtype=np.uint32)
    return places


def flags_at(ids: NDArray, count: int) -> Flags:
    flags = np.zeros(count, np.bool_)
    flags[ids] = True
    return flags
