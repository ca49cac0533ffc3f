"""From the accumulator's sums to scores, which are pushed a block of targets at a time.

Method: from the threshold follows a pruning bound, a sum with which no target can score enough.
Vector comparisons drop the sums up to it, which are most, before anything is looked up about
their targets. The rest get the hubs' terms, and are normalised.

Invariants: each entry that is read is set back to 0.

Cost: one step for each path that was noted, or for each 64 nodes of a sweep.
"""

from typing import NamedTuple

import numpy as np

from nodesim.families.overlap.formulas import SUM, normalise
from nodesim.families.overlap.hub_skipping import Hubs, Source, add_hubs
from nodesim.families.overlap.sweep import Sweep, sweep_accumulator
from nodesim.families.overlap.two_hops import Walk
from nodesim.kernels.arrays import TINY, Accumulator, Floats, FloatsOut, Ids, IdsOut
from nodesim.kernels.intrinsics import (
    LANES,
    ONE,
    count_bits,
    keep_rolled,
    lanes_above,
    lowest_bit,
    signed,
)
from nodesim.kernels.jit import helper, rare_helper
from nodesim.kernels.selection import (
    SLACK,
    THRESHOLD_NODE,
    Rows,
    Rules,
    beats,
    first_bits,
    keep_marked,
    push,
    push_all,
)
from nodesim.kernels.sorted_lists import neighbours

STRIDE = 3 * LANES  # sums that are sifted into one word
# A short first block sets the threshold early; a third of it, and twice it, measured slower. The
# longest, 32 kB, stays in the first-level cache.
FIRST_BLOCK, BLOCK = 3 * STRIDE, 24 * STRIDE
SWEPT_BLOCK = 2 * LANES  # these are all above the bound; 16 and 96 measured no faster
WEIGHT_STEPS = 64  # into which a weighted norm is cut, to find the pruning bound


class Scratch(NamedTuple):
    touched: IdsOut  # the end of each path
    targets: IdsOut  # a block of candidates, and 2 * WIDE to spare
    scores: FloatsOut
    norms: FloatsOut
    totals: FloatsOut
    lanes: FloatsOut
    hub_weights: FloatsOut
    hub_factors: FloatsOut


@helper
def push_touched(
    walk: Walk,
    hubs: Hubs | None,
    sweep: Sweep | None,
    source: Source,
    accumulator: Accumulator,
    scratch: Scratch,
    rules: Rules,
    rows: Rows,
    noted: int,
    swept: int,
) -> None:
    """Push the `noted` ends of paths, then any other nodes below `swept`, and clear their sums."""
    targets, scores = scratch.targets, scratch.scores
    if not rules.with_self:
        accumulator[source.node] = 0
    if len(rules.links.offsets):
        for v in neighbours(rules.links, source.node):
            accumulator[v] = 0
    bound, first, node, band = 0.0, 0, 0, 0
    enough = SWEPT_BLOCK if rules.k <= SWEPT_BLOCK else BLOCK
    while first < noted or node < swept:
        threshold, kept = rows.threshold[0], 0
        if first < noted:
            count = min(first + FIRST_BLOCK, BLOCK, noted - first)
            bound = _pruning_bound(walk, source, threshold, bound, 0.0)
            kept = _take_above(accumulator, scratch.touched[first:], count, bound, targets, scores)
            first += count
        elif sweep is not None:
            while node < swept and kept < enough:
                band += node == sweep.band_ends[band]
                bound = _pruning_bound(walk, source, threshold, bound, sweep.least_norms[band])
                if (
                    walk.normalisation == SUM
                    and not source.mask
                    and node >= rows.state[THRESHOLD_NODE]
                ):
                    bound = threshold  # from here on a tie loses
                stop = min(sweep.band_ends[band], swept)
                node, kept = sweep_accumulator(
                    accumulator, node, stop, bound, targets, scores, kept, enough
                )
        if kept:
            kept = _normalise_block(walk, hubs, source, scratch, kept, threshold)
            if hubs is not None:
                last = not source.mask
                push_all(rules, rows, source.node, targets, scores, kept, scratch.lanes, last)
            else:
                for i in range(kept):
                    if beats(rows, scores[i], targets[i]):
                        push(rules, rows, source.node, targets[i], scores[i])


@helper
def _take_above(
    accumulator: Accumulator,
    touched: Ids,
    count: int,
    bound: float,
    targets: IdsOut,
    totals: FloatsOut,
) -> int:
    """Keep the touched targets whose sums are above `bound`. A repeat's is 0 by its turn."""
    for i in range(np.uint64(count)):
        keep_rolled()
        v = touched[i]
        totals[i], accumulator[v] = accumulator[v], 0
    kept = np.uint64(0)
    for first in range(0, count, STRIDE):
        bits = _above(totals, first, bound) & first_bits(count - first)
        kept = keep_marked(bits, first, touched, targets, totals, kept)
    return signed(kept)


@helper
def _normalise_block(
    walk: Walk, hubs: Hubs | None, source: Source, scratch: Scratch, count: int, threshold: float
) -> int:
    """Turn sums into scores, with what the hubs add, and count those that are left."""
    targets, scores, norms, totals = scratch.targets, scratch.scores, scratch.norms, scratch.totals
    for i in range(count if walk.normalisation != SUM else 0):
        keep_rolled()
        norms[i] = walk.target_norms[targets[i]]
    if hubs is not None:
        for i in range(count if source.mask else 0):
            keep_rolled()
            totals[i] = scores[i]
            scores[i] += count_bits(hubs.masks[targets[i]] & source.mask) * source.from_one
    if walk.normalisation != SUM:
        _normalise_all(walk.normalisation, scores, source.norm, norms, count)
    if hubs is None or hubs.counting or not source.mask:
        return count

    # Each shared hub was counted with the greatest term that any has, so the scores so far are
    # upper bounds. Those that can still reach the threshold get their hubs' true terms.
    kept = 0
    for first in range(0, count, STRIDE):
        bits = _above(scores, first, max(threshold, TINY) / SLACK) & first_bits(count - first)
        while bits:
            i = first + signed(lowest_bit(bits))
            bits &= bits - ONE
            v = targets[i]
            scores[kept] = add_hubs(walk, source, v, hubs.masks[v], source.mask, totals[i])
            targets[kept], norms[kept] = v, norms[i]
            kept += 1
    if walk.normalisation != SUM:
        _normalise_all(walk.normalisation, scores, source.norm, norms, kept)
    return kept


@helper
def _above(values: Floats, first: int, level: float) -> np.uint64:
    bits = np.uint64(0)
    for part in range(0, STRIDE, LANES):
        bits |= lanes_above(values, first + part, level) << np.uint64(part)
    return bits


@rare_helper  # LLVM vectorises this only on its own
def _normalise_all(
    normalisation: int, totals: FloatsOut, norm: float, norms: Floats, count: int
) -> None:
    for i in range(np.uint64((count + 7) & -8)):  # whole vectors, with no remainder
        totals[i] = normalise(normalisation, totals[i], norm, norms[i])


@helper
def _pruning_bound(
    walk: Walk, source: Source, threshold: float, total: float, least: float
) -> float:
    """The greatest sum with which no target of the norm `least` or more reaches the threshold.

    Hubs add at most `from_hubs` to a sum t, and a target's norm is at least what it shares. As a
    normalisation never rises with the norm, f(t + hubs, norm of u, max(least, t + hubs)) bounds
    the score, and never falls as t grows. So t is stepped from the last bound, `total`.
    """
    if threshold <= TINY:
        return 0.0
    if walk.normalisation == SUM:
        return max(threshold / SLACK - source.from_hubs * SLACK, 0.0)
    step = source.norm / WEIGHT_STEPS if len(walk.first.weights) else 1.0
    while total > 0 and _may_meet(walk, source, threshold, total, least):
        total = max(total - step, 0.0)
    while total < source.norm and not _may_meet(walk, source, threshold, total + step, least):
        total += step
    return total


@helper
def _may_meet(walk: Walk, source: Source, threshold: float, total: float, least: float) -> bool:
    most = total + source.from_hubs
    least = max(least, 1.0 if walk.dot else most)
    return normalise(walk.normalisation, most, source.norm, least) * SLACK >= threshold
