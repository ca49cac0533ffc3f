"""A histogram of scores with given bin boundaries, for exact metrics.

Method: a table on the scores' leading bits narrows each to a few bins, and a binary search ends it.
The searches of a block go step by step together, so that none waits for a branch or a cache miss.

Invariants: the boundaries rise.

Cost: a few steps for each score, and one vector step for each 16 scores and positive of a source.
"""

from typing import NamedTuple

import numpy as np

from nodesim.kernels.arrays import Floats, Ids, IdsOut, Ints, IntsOut
from nodesim.kernels.jit import kernel

GUIDE_BITS = 16  # 256 kB of guide stays in the second-level cache
BLOCK = 512


class Bins(NamedTuple):
    """A score's bin is the number of `boundaries` that it reaches.

    Positive floats are in the order of their bits. `guide` gives the bin at which each equal step
    in those bits starts, which leaves a binary search of a few boundaries.
    """

    boundaries: Floats
    guide: Ids
    base: int
    shift: int


def guided(boundaries: Floats) -> Bins:
    bits = boundaries[boundaries > 1e-300].view(np.int64)
    base, last = (int(bits[0]), int(bits[-1])) if len(bits) else (0, 0)
    shift = max(0, (last - base).bit_length() - min(GUIDE_BITS, len(bits).bit_length() + 4))
    steps = base + (np.arange(((last - base) >> shift) + 2) << shift)
    guide = boundaries.searchsorted(steps.view(np.float64), side="right").astype(np.uint32)
    guide[0], guide[-1] = 0, len(boundaries)
    return Bins(boundaries, guide, base, shift)


def bins_by_guide(bins: Bins, scores: Floats) -> Ids:
    found = np.empty(len(scores), np.uint32)
    _find_bins(bins, scores, scores.view(np.int64), *np.empty((2, BLOCK), np.uint32), found)
    return found


@kernel
def _find_bins(
    bins: Bins, scores: Floats, bits: Ints, waiting: IdsOut, highs: IdsOut, found: IdsOut
) -> None:
    last = len(bins.guide) - 2
    for first in range(0, len(scores), BLOCK):
        count = np.uint64(0)
        for i in range(np.uint64(first), np.uint64(min(first + BLOCK, len(scores)))):
            step = np.uint64(min((max(bits[i], bins.base) - bins.base) >> bins.shift, last))
            low, high = bins.guide[step], bins.guide[step + np.uint64(1)]
            found[i], waiting[count], highs[count] = low, i, high
            count += np.uint64(low < high)
        while count:
            left = np.uint64(0)
            for place in range(count):
                i, high = waiting[place], highs[place]
                low = found[i]
                middle = np.uint32(low + high) >> np.uint32(1)
                reached = np.uint32(bins.boundaries[middle] <= scores[i])
                low += reached * (middle + np.uint32(1) - low)
                high = middle + reached * (high - middle)
                found[i], waiting[left], highs[left] = low, i, high
                left += np.uint64(low < high)
            count = left


@kernel
def tally(
    counts: Ints,
    found: Ids,
    repeats: Ids,
    unlinked: Ints,
    zero: int,
    firsts: Ints,
    own_bins: Ids,
    totals: IntsOut,
    above: IntsOut,
    level: IntsOut,
) -> None:
    """Count rows of bins: in all, and for each positive those of its row above and level with it.

    Row r has the positives from firsts[r] on. Its `unlinked` pairs that are not listed are in the
    bin `zero`, and then no listed score is below 0.
    """
    start = 0
    for r in range(len(counts)):
        row, times = found[start : start + counts[r]], repeats[start : start + counts[r]]
        start, unlisted = start + counts[r], unlinked[r]
        for i in range(len(row)):
            totals[row[i]] += times[i]
            unlisted -= times[i]
        totals[zero] += unlisted
        for positive in range(firsts[r], firsts[r + 1]):
            own, higher, same = own_bins[positive], np.uint32(0), np.uint32(0)
            for i in range(len(row)):
                higher = np.uint32(higher + times[i] * np.uint32(row[i] > own))
                same = np.uint32(same + times[i] * np.uint32(row[i] == own))
            above[positive], level[positive] = higher, same + unlisted * (own == zero)
