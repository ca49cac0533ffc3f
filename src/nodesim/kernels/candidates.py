"""From the sums of a walk to the scores on offer, a block of targets at a time.

Most sums are hopeless: no target could meet the bar with one. They are dropped by vector
comparisons, before anything is looked up about their targets.
"""

from typing import NamedTuple

import numpy as np

from nodesim.arrays import Floats, FloatsOut, Ids, IdsOut, SumsOut
from nodesim.formulas import SUM, TINY
from nodesim.kernels.hubs import SLACK, Hubs, Source, add_hubs
from nodesim.kernels.jit import helper, rare_helper
from nodesim.kernels.lists import finish, neighbours
from nodesim.kernels.machine import (
    LANES,
    ONE,
    count_bits,
    keep_rolled,
    lanes_above,
    lowest_bit,
    signed,
)
from nodesim.kernels.selection import (
    BAR_NODE,
    Rows,
    Rules,
    beats,
    first_bits,
    keep_marked,
    offer,
    offer_all,
)
from nodesim.kernels.sweep import Sweep, sweep_sums
from nodesim.kernels.walk import Walk

STRIDE = 3 * LANES  # sums that are sifted into one word
# A short first block sets the bar early; a third of it, and twice it, measured slower. The longest,
# 32 kB, stays in the first-level cache.
FIRST_BLOCK, BLOCK = 3 * STRIDE, 24 * STRIDE
SWEPT_BLOCK = 2 * LANES  # these are all hopeful; 16 and 96 measured no faster
WEIGHT_STEPS = 64  # into which a weighted size is cut, in the search for a hopeless sum


class Scratch(NamedTuple):
    met: IdsOut  # the end of each path
    targets: IdsOut  # a block of candidates, and 2 * WIDE to spare
    scores: FloatsOut
    sizes: FloatsOut
    totals: FloatsOut
    lanes: FloatsOut
    hub_weights: FloatsOut
    hub_factors: FloatsOut


@helper
def offer_met(
    walk: Walk,
    hubs: Hubs | None,
    sweep: Sweep | None,
    source: Source,
    sums: SumsOut,
    scratch: Scratch,
    rules: Rules,
    rows: Rows,
    noted: int,
    swept: int,
) -> None:
    """Offer the `noted` ends of paths, then any other nodes below `swept`, and clear their sums."""
    targets, scores = scratch.targets, scratch.scores
    if not rules.with_self:
        sums[source.node] = 0
    if len(rules.links.offsets):
        for v in neighbours(rules.links, source.node):
            sums[v] = 0
    hopeless, first, node, band = 0.0, 0, 0, 0
    enough = SWEPT_BLOCK if rules.k <= SWEPT_BLOCK else BLOCK
    while first < noted or node < swept:
        bar, kept = rows.bar[0], 0
        if first < noted:
            count = min(first + FIRST_BLOCK, BLOCK, noted - first)
            hopeless = _hopeless(walk, source, bar, hopeless, 0.0)
            kept = _take_hopeful(sums, scratch.met[first:], count, hopeless, targets, scores)
            first += count
        elif sweep is not None:
            while node < swept and kept < enough:
                band += node == sweep.band_ends[band]
                hopeless = _hopeless(walk, source, bar, hopeless, sweep.least_sizes[band])
                if walk.step == SUM and not source.mask and node >= rows.state[BAR_NODE]:
                    hopeless = bar  # from here on a tie loses
                stop = min(sweep.band_ends[band], swept)
                node, kept = sweep_sums(sums, node, stop, hopeless, targets, scores, kept, enough)
        if kept:
            kept = _finish_block(walk, hubs, source, scratch, kept, bar)
            if hubs is not None:
                last = not source.mask
                offer_all(rules, rows, source.node, targets, scores, kept, scratch.lanes, last)
            else:
                for i in range(kept):
                    if beats(rows, scores[i], targets[i]):
                        offer(rules, rows, source.node, targets[i], scores[i])


@helper
def _take_hopeful(
    sums: SumsOut, met: Ids, count: int, hopeless: float, targets: IdsOut, totals: FloatsOut
) -> int:
    """This also drops repeats, whose sums are 0 by their turn."""
    for i in range(np.uint64(count)):
        keep_rolled()
        v = met[i]
        totals[i], sums[v] = sums[v], 0
    kept = np.uint64(0)
    for first in range(0, count, STRIDE):
        bits = _above(totals, first, hopeless) & first_bits(count - first)
        kept = keep_marked(bits, first, met, targets, totals, kept)
    return signed(kept)


@helper
def _finish_block(
    walk: Walk, hubs: Hubs | None, source: Source, scratch: Scratch, count: int, bar: float
) -> int:
    """Turn sums into scores, with what the hubs add, and count those that are left."""
    targets, scores, sizes, totals = scratch.targets, scratch.scores, scratch.sizes, scratch.totals
    for i in range(count if walk.step != SUM else 0):
        keep_rolled()
        sizes[i] = walk.target_sizes[targets[i]]
    if hubs is not None:
        for i in range(count if source.mask else 0):
            keep_rolled()
            totals[i] = scores[i]
            scores[i] += count_bits(hubs.masks[targets[i]] & source.mask) * source.from_one
    if walk.step != SUM:
        _finish_all(walk.step, scores, source.size, sizes, count)
    if hubs is None or hubs.counting or not source.mask:
        return count

    # Those were only bounds.
    kept = 0
    for first in range(0, count, STRIDE):
        bits = _above(scores, first, max(bar, TINY) / SLACK) & first_bits(count - first)
        while bits:
            i = first + signed(lowest_bit(bits))
            bits &= bits - ONE
            v = targets[i]
            scores[kept] = add_hubs(walk, source, v, hubs.masks[v], source.mask, totals[i])
            targets[kept], sizes[kept] = v, sizes[i]
            kept += 1
    if walk.step != SUM:
        _finish_all(walk.step, scores, source.size, sizes, kept)
    return kept


@helper
def _above(values: Floats, first: int, level: float) -> np.uint64:
    bits = np.uint64(0)
    for part in range(0, STRIDE, LANES):
        bits |= lanes_above(values, first + part, level) << np.uint64(part)
    return bits


@rare_helper  # LLVM vectorises this only on its own
def _finish_all(step: int, totals: FloatsOut, size: float, sizes: Floats, count: int) -> None:
    for i in range(np.uint64((count + 7) & -8)):  # whole vectors, with no remainder
        totals[i] = finish(step, totals[i], size, sizes[i])


@helper
def _hopeless(walk: Walk, source: Source, bar: float, total: float, least: float) -> float:
    """A sum, near `total`, with which no target of the size `least` or more can meet the bar."""
    if bar <= TINY:
        return 0.0
    if walk.step == SUM:
        return max(bar / SLACK - source.from_hubs * SLACK, 0.0)
    step = source.size / WEIGHT_STEPS if len(walk.first.weights) else 1.0
    while total > 0 and _may_meet(walk, source, bar, total, least):
        total = max(total - step, 0.0)
    while total < source.size and not _may_meet(walk, source, bar, total + step, least):
        total += step
    return total


@helper
def _may_meet(walk: Walk, source: Source, bar: float, total: float, least: float) -> bool:
    most = total + source.from_hubs
    least = max(least, 1.0 if walk.dot else most)
    return finish(walk.step, most, source.size, least) * SLACK >= bar
