"""Counting scores between given edges, for exact metrics and for calibration."""

from typing import NamedTuple

import numpy as np

from nodesim.arrays import Floats, FloatsOut, Ids, IdsOut, Ints, IntsOut
from nodesim.kernels.jit import kernel
from nodesim.kernels.machine import signed


class Bins(NamedTuple):
    """A score's bin is the number of `edges` that it reaches.

    Positive floats are in the order of their bits. `guide` gives the bin at which each equal step
    in those bits starts, which leaves a binary search of a few edges.
    """

    edges: Floats
    guide: Ids
    base: int
    shift: int


@kernel
def tally(bins: Bins, scores: Floats, bits: Ints, found: IdsOut, totals: IntsOut) -> None:
    """Find the bin of each score, given also as its bits, and count it."""
    last, previous, low = len(bins.guide) - 2, np.nan, 0
    for i in range(len(scores)):
        if scores[i] != previous:  # the leaves of one hub come in a row, and score alike
            previous = scores[i]
            step = min((max(bits[i], bins.base) - bins.base) >> bins.shift, last)
            low, high = signed(bins.guide[step]), signed(bins.guide[step + 1])
            while low < high:
                middle = (low + high) >> 1
                reached = bins.edges[middle] <= previous
                low, high = (middle + 1, high) if reached else (low, middle)
        found[i] = low
        totals[low] += 1


@kernel
def count_rivals(
    found: Ids, offsets: Ints, owners: Ints, own_bins: Ids, above: IntsOut, level: IntsOut
) -> None:
    """For each probe, the scores in its owner's row that lie in a higher bin, and in its own."""
    for probe in range(len(owners)):
        row, own = found[offsets[owners[probe]] : offsets[owners[probe] + 1]], own_bins[probe]
        higher, same = 0, 0
        for i in range(len(row)):
            higher += row[i] > own
            same += row[i] == own
        above[probe], level[probe] = higher, same


@kernel
def scatter_rows(counts: Ints, targets: Ids, scores: Floats, columns: Ids, out: FloatsOut) -> None:
    """Write listed scores into the rows of a dense block."""
    entry, width = 0, len(out) // max(len(counts), 1)
    for row in range(len(counts)):
        for _ in range(counts[row]):
            out[row * width + columns[targets[entry]]] = scores[entry]
            entry += 1
