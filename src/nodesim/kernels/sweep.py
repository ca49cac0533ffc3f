"""Reading a source's sums by going through all nodes, a vector at a time.

That beats following the paths again once they are a few per cent of the nodes. Nodes of one band
have about one size, so a single comparison rejects those whose sum is too small for it.
"""

from typing import NamedTuple

import numpy as np

from nodesim.arrays import Adjacency, Floats, FloatsOut, IdsOut, Ints, SumsOut, Words, WordsOut
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.lists import neighbours
from nodesim.kernels.machine import ONE, WIDE, add_at_bits, lowest_bit, signed, wide_above

MOST_COUNT = 2**16 - 1


class Sweep(NamedTuple):
    cost: float  # of passing one node, in paths
    band_ends: Ints  # multiples of WIDE
    least_sizes: Floats  # in each band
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
def add_row(sweep: Sweep, z: int, term: float, limit: int, sums: SumsOut) -> None:
    """Add `term` to the sum of each neighbour of z below `limit`."""
    row, last = sweep.rows[sweep.row_starts[z] :], limit // WIDE
    for word in range(last):
        add_at_bits(sums, word * WIDE, row[word], term)
    add_at_bits(sums, last * WIDE, row[last] & ((ONE << np.uint64(limit % WIDE)) - ONE), term)


@helper
def sweep_sums(
    sums: SumsOut,
    start: int,
    stop: int,
    hopeless: float,
    targets: IdsOut,
    totals: FloatsOut,
    kept: int,
    enough: int,
) -> tuple[int, int]:
    """Clear the sums from `start` on, and keep those above `hopeless` until there are enough.

    Returns where it stopped, and how many are kept.
    """
    node, count = np.uint64(start), np.uint64(kept)
    level = sums.dtype.type(min(hopeless, MOST_COUNT) if sums.itemsize == 2 else hopeless)
    while node < np.uint64(stop):
        bits = wide_above(sums, signed(node), level)
        while bits:
            v = node + lowest_bit(bits)
            bits &= bits - ONE
            targets[count], totals[count] = v, sums[v]
            count += ONE
        for lane in range(np.uint64(WIDE)):
            sums[node + lane] = 0
        node += np.uint64(WIDE)
        if count >= np.uint64(enough):
            break
    return signed(node), signed(count)
