"""A histogram of scores with given bin boundaries, for exact metrics.

Method: a table on the scores' leading bits narrows each to a few bins, and a binary search ends it.

Invariants: the boundaries rise.

Cost: a few steps for each score.
"""

from typing import NamedTuple

import numpy as np

from nodesim.kernels.arrays import Floats, Ids, IdsOut, Ints, IntsOut
from nodesim.kernels.intrinsics import signed
from nodesim.kernels.jit import kernel


class Bins(NamedTuple):
    """A score's bin is the number of `boundaries` that it reaches.

    Positive floats are in the order of their bits. `guide` gives the bin at which each equal step
    in those bits starts, which leaves a binary search of a few boundaries.
    """

    boundaries: Floats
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
                reached = bins.boundaries[middle] <= previous
                low, high = (middle + 1, high) if reached else (low, middle)
        found[i] = low
        totals[low] += 1


@kernel
def count_negatives(
    found: Ids, offsets: Ints, owners: Ints, own_bins: Ids, above: IntsOut, level: IntsOut
) -> None:
    """For each positive, the scores in its owner's row that lie in a higher bin, and in its own."""
    for positive in range(len(owners)):
        row, own = (
            found[offsets[owners[positive]] : offsets[owners[positive] + 1]],
            own_bins[positive],
        )
        higher, same = 0, 0
        for i in range(len(row)):
            higher += row[i] > own
            same += row[i] == own
        above[positive], level[positive] = higher, same
