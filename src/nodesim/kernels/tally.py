"""A histogram of scores with given bin boundaries, for exact metrics.

Method: a table on the scores' leading bits narrows each to a few bins, and one vector comparison
with the next boundaries ends it. Only where boundaries crowd is there a binary search.

Invariants: the boundaries rise.

Cost: a few steps for each score, and one vector step for each 16 scores and positive of a source.
"""

from typing import NamedTuple

import numpy as np

from nodesim.kernels.arrays import Floats, Ids, IdsOut, Ints, IntsOut
from nodesim.kernels.intrinsics import FEW_LANES, ONE, few_above, lowest_bit, signed
from nodesim.kernels.jit import kernel
from nodesim.kernels.sorted_lists import lower_bound

GUIDE_BITS = 17  # 512 kB of guide stays in the second-level cache


class Bins(NamedTuple):
    """A score's bin is the number of `boundaries` that it reaches.

    Positive floats are in the order of their bits. `guide` gives the bin at which each equal step
    in those bits starts, which leaves a few boundaries to compare with.
    """

    boundaries: Floats  # and then FEW_LANES infinite ones
    guide: Ids
    base: int
    shift: int

    @property
    def count_of_bins(self) -> int:
        return len(self.boundaries) - FEW_LANES + 1


def guided(boundaries: Floats) -> Bins:
    bits = boundaries[boundaries > 1e-300].view(np.int64)
    base, last = (int(bits[0]), int(bits[-1])) if len(bits) else (0, 0)
    shift = max(0, (last - base).bit_length() - min(GUIDE_BITS, len(bits).bit_length() + 4))
    steps = base + (np.arange(((last - base) >> shift) + 2) << shift)
    guide = boundaries.searchsorted(steps.view(np.float64), side="right").astype(np.uint32)
    guide[0], guide[-1] = 0, len(boundaries)
    return Bins(np.append(boundaries, [np.inf] * FEW_LANES), guide, base, shift)


def bins_by_guide(bins: Bins, scores: Floats) -> Ids:
    found = np.empty(len(scores), np.uint32)
    _find_bins(bins, scores, scores.view(np.int64), found)
    return found


@kernel
def _find_bins(bins: Bins, scores: Floats, bits: Ints, found: IdsOut) -> None:
    last = len(bins.guide) - 2
    for i in range(len(scores)):
        step = np.uint64(min((max(bits[i], bins.base) - bins.base) >> bins.shift, last))
        low = signed(bins.guide[step])
        beyond = few_above(bins.boundaries, low, scores[i])
        if beyond:
            found[i] = low + signed(lowest_bit(beyond))
        else:
            high = signed(bins.guide[step + ONE])
            found[i] = lower_bound(bins.boundaries, low, high, np.nextafter(scores[i], np.inf))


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
