"""What hubs add to a score, without walking through them.

One word for each target has a bit for each hub next to it, so the hubs that it shares with the
source cost one AND. A target that shares nothing but hubs has a bounded score: each hub's list is
gone through from its most promising part, and left where the bound falls below the bar.
"""

import math
from typing import NamedTuple

import numpy as np

from nodesim.arrays import Adjacency, Floats, FloatsOut, Ints, Words
from nodesim.formulas import SUM
from nodesim.kernels.jit import helper
from nodesim.kernels.lists import finish, lower_bound, share, weight_at
from nodesim.kernels.machine import ONE, count_bits, highest_bit
from nodesim.kernels.selection import Rows, Rules, beats, offer
from nodesim.kernels.walk import Walk

SLACK = 1 + 1e-9  # lifts a bound clear of any rounding in the score that it bounds


class Hubs(NamedTuple):
    """The hubs' bits, and long lists cut into runs of one target size, smallest first."""

    cutoff: int  # middle nodes below this number are hubs
    bits: Words  # each hub's bit, rising with its number
    masks: Words  # for each target, the bits of its hubs
    first_runs: Ints  # for each z up to the last that has runs
    peaks: Floats  # for each such z, its greatest weight
    run_sizes: Floats
    runs: Adjacency  # each run's targets
    run_masks: Words  # the masks of those targets, in the same order
    counting: bool  # whether every term is 1


class Source(NamedTuple):
    node: int
    size: float
    limit: int  # no target from this number on can be listed
    split: int  # where its hubs end in the first lists
    mask: np.uint64
    from_hubs: float  # the most that its hubs add together
    from_one: float  # and that any one adds
    weights: FloatsOut  # by bit
    factors: FloatsOut


@helper
def without_hubs(source: Source, start: int) -> Source:
    """The same source, with its hubs to be walked like its other neighbours."""
    u, size, limit, _, _, _, _, weights, factors = source
    return Source(u, size, limit, start, np.uint64(0), 0.0, 0.0, weights, factors)


@helper
def open_source(
    walk: Walk, hubs: Hubs | None, u: int, limit: int, weights: FloatsOut, factors: FloatsOut
) -> Source:
    first = walk.first
    split, stop = first.offsets[u], first.offsets[u + 1]
    mask, from_hubs, from_one = np.uint64(0), 0.0, 0.0
    if hubs is not None:
        if stop - split == 1 and _has_runs(hubs, first.ids[split]):
            split = stop  # a leaf's one list needs no bits, so any long list will do
        while split < stop and first.ids[split] < hubs.cutoff:
            z, most = first.ids[split], _most_from(walk, hubs, split)
            bit = highest_bit(hubs.bits[z])
            weights[bit], factors[bit] = weight_at(first, split), walk.factors[z]
            mask, from_hubs, from_one = mask | hubs.bits[z], from_hubs + most, max(from_one, most)
            split += 1
    size = walk.source_sizes[u]
    return Source(u, size, limit, split, mask, from_hubs, from_one, weights, factors)


@helper
def add_hubs(
    walk: Walk, source: Source, v: int, own: np.uint64, mask: np.uint64, total: float
) -> float:
    """Add to `total` the terms of the hubs in `mask` that are next to v, whose mask is `own`."""
    shared = own & mask
    while shared:
        bit = highest_bit(shared)
        shared ^= ONE << bit
        term = source.factors[bit]
        if len(walk.last.weights):
            # Hubs lead every list, so the bits below this one give its place in the list of v.
            entry = walk.last.offsets[v] + count_bits(own & ((ONE << bit) - ONE))
            term *= share(source.weights[bit], walk.last.weights[entry], walk.dot)
        total += term
    return total


@helper
def scan_hub(walk: Walk, hubs: Hubs, source: Source, rules: Rules, rows: Rows, entry: int) -> None:
    """Offer the targets that share the hub at `entry`, and otherwise only greater hubs.

    One that shares more gets too low a score here. That does no harm: it has had its chance with
    the right one, and is either barred or below the bar.
    """
    z, weight = walk.first.ids[entry], weight_at(walk.first, entry)
    factor, size, runs = walk.factors[z], source.size, hubs.runs
    most, squares = 0.0, 0.0
    for greater in range(entry, walk.first.offsets[source.node] - 1, -1):
        most += _most_from(walk, hubs, greater)
        squares += weight_at(walk.first, greater) ** 2
    # Cauchy-Schwarz: no target is closer to the source than one that copies these hubs' weights.
    cap = finish(walk.step, squares, size, squares) * SLACK if walk.dot else math.inf
    if factor == 0 or cap < rows.bar[0]:
        return
    ahead = source.mask & (hubs.bits[z] - ONE) if source.mask else source.mask

    # The bound peaks at targets whose size is `most`. Go up from there, and then down.
    low, high = hubs.first_runs[z], hubs.first_runs[z + 1]
    by_size = walk.step != SUM and not walk.dot
    peak = lower_bound(hubs.run_sizes, low, high, most) if by_size else low
    run, direction = peak, 1
    while run >= low:
        bound = -1.0
        if run < high:
            run_size = hubs.run_sizes[np.uint64(run)]
            bound = finish(walk.step, min(most, run_size) if by_size else most, size, run_size)
        if bound * SLACK < rows.bar[0]:
            if direction < 0:
                return
            run, direction = peak - 1, -1
            continue
        for member in range(np.uint64(runs.offsets[run]), np.uint64(runs.offsets[run + 1])):
            v = runs.ids[member]
            if v >= source.limit or not beats(rows, bound, v):
                break
            total = share(weight, weight_at(runs, member), walk.dot) * factor
            own = hubs.run_masks[member]
            more = count_bits(own & ahead) * source.from_one
            score = finish(walk.step, total + more, size, run_size)
            if not hubs.counting and (more > 0) & (score * SLACK >= rows.bar[0]):
                total = add_hubs(walk, source, v, own, ahead, total)
                score = finish(walk.step, total, size, run_size)
            if beats(rows, score, v):
                offer(rules, rows, source.node, v, score)
        run += direction


@helper
def _has_runs(hubs: Hubs, z: int) -> bool:
    return z < len(hubs.peaks) and hubs.first_runs[z] < hubs.first_runs[z + 1]


@helper
def _most_from(walk: Walk, hubs: Hubs, entry: int) -> float:
    """The greatest term that the hub at this entry of `first` gives any target."""
    z = walk.first.ids[entry]
    return share(weight_at(walk.first, entry), hubs.peaks[z], walk.dot) * walk.factors[z]
