"""Reading the accumulator back by going through all nodes, a vector at a time.

Method: ids follow degree, so a band of ids has about one norm, and a single comparison rejects the
nodes whose sum is too small for that norm. The longest lists are also held as rows of bits, which
are added a vector at a time.

Invariants: the accumulator is padded to whole vectors, and is 0 behind the sweep.

Cost: nodes / 64 steps, which beats following the paths again once they are a few per cent of the
nodes.
"""

from typing import NamedTuple

import numpy as np

from nodesim.kernels.arrays import (
    Accumulator,
    Adjacency,
    Floats,
    FloatsOut,
    IdsOut,
    Ints,
    Words,
    WordsOut,
)
from nodesim.kernels.intrinsics import ONE, WIDE, add_at_bits, lowest_bit, signed, wide_above
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.sorted_lists import neighbours

MOST_COUNT = 2**16 - 1


class Sweep(NamedTuple):
    cost: float  # of passing one node, in paths
    band_ends: Ints  # multiples of WIDE
    least_norms: Floats  # in each band
    row_starts: Ints  # for the first middle nodes, their place in `rows`, or -1
    rows: Words  # the longest unweighted lists, as a bit for each node


@kernel
def fill_rows(lists: Adjacency, row_starts: Ints, rows: WordsOut) -> None:
    for z in range(len(row_starts)):
        if row_starts[z] >= 0:
            for v in neighbours(lists, z):
                rows[row_starts[z] + v // WIDE] |= ONE << np.uint64(v % WIDE)


@helper
def has_row(sweep: Sweep, z: int) -> bool:
    return z < len(sweep.row_starts) and sweep.row_starts[z] >= 0


@helper
def add_row(sweep: Sweep, z: int, term: float, limit: int, accumulator: Accumulator) -> None:
    """Add `term` to the sum of each neighbour of z below `limit`."""
    row, last = sweep.rows[sweep.row_starts[z] :], limit // WIDE
    for word in range(last):
        add_at_bits(accumulator, word * WIDE, row[word], term)
    add_at_bits(
        accumulator, last * WIDE, row[last] & ((ONE << np.uint64(limit % WIDE)) - ONE), term
    )


@helper
def sweep_accumulator(
    accumulator: Accumulator,
    start: int,
    stop: int,
    bound: float,
    targets: IdsOut,
    totals: FloatsOut,
    kept: int,
    enough: int,
) -> tuple[int, int]:
    """Clear the accumulator from `start` on, and keep those above `bound` until there are enough.

    Returns where it stopped, and how many are kept.
    """
    node, count = np.uint64(start), np.uint64(kept)
    level = accumulator.dtype.type(min(bound, MOST_COUNT) if accumulator.itemsize == 2 else bound)
    while node < np.uint64(stop):
        bits = wide_above(accumulator, signed(node), level)
        while bits:
            v = node + lowest_bit(bits)
            bits &= bits - ONE
            targets[count], totals[count] = v, accumulator[v]
            count += ONE
        for lane in range(np.uint64(WIDE)):
            accumulator[node + lane] = 0
        node += np.uint64(WIDE)
        if count >= np.uint64(enough):
            break
    return signed(node), signed(count)
