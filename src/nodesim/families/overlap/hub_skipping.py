"""What hubs add to a score, without walking through their long lists.

The hubs are up to 64 nodes with long lists (see `hub_index`). They carry most two-hop paths, and
decide few results. A node's norm is its degree, or its like with weights (see `two_hops`).

Method: each node has a 64-bit mask of the hubs next to it. For a target that the walk through the
other neighbours has touched, the shared hubs are then one AND of two masks (`add_hubs`). Any other
target shares only hubs with the source, so its sum is at most the sum of those hubs' terms. Each
hub's list is stored in runs of targets with one norm; that sum and a run's norm bound the score
of the whole run. `scan_hub` starts at the run with the best bound, and stops where the bound falls
below the threshold, which is the k-th best score so far.

Invariants: ids rise as degree falls, so hubs lead every list, and a "greater" hub has a lower id.
A source's hubs are scanned from the least to the greatest. A target is thus first seen under the
least hub that it shares, and the others that it shares are all greater.

Cost: one AND for each touched target, and the part of each list that is within the bound.
"""

import math
from typing import NamedTuple

import numpy as np

from nodesim.families.overlap.formulas import SUM, normalise
from nodesim.families.overlap.two_hops import Walk
from nodesim.kernels.arrays import Adjacency, Floats, FloatsOut, Ints, Words
from nodesim.kernels.intrinsics import ONE, count_bits, highest_bit
from nodesim.kernels.jit import helper
from nodesim.kernels.selection import SLACK, Rows, Rules, beats, push
from nodesim.kernels.sorted_lists import lower_bound, share, weight_at


class Hubs(NamedTuple):
    """The hubs' bits, and long lists cut into runs of one target norm, smallest first."""

    cutoff: int  # middle nodes below this number are hubs
    bits: Words  # each hub's bit, rising with its number
    masks: Words  # for each target, the bits of its hubs
    first_runs: Ints  # for each z up to the last that has runs
    peaks: Floats  # for each such z, its greatest weight
    run_norms: Floats
    runs: Adjacency  # each run's targets
    run_masks: Words  # the masks of those targets, in the same order
    counting: bool  # whether every term is 1


class Source(NamedTuple):
    node: int
    norm: float
    limit: int  # no target from this number on can be listed
    split: int  # the entry of `walk.first` at which its hubs end and its other neighbours start
    mask: np.uint64
    from_hubs: float  # the most that its hubs add together
    from_one: float  # and that any one adds
    weights: FloatsOut  # by bit
    factors: FloatsOut


@helper
def without_hubs(source: Source, start: int) -> Source:
    """The same source, with its hubs to be walked like its other neighbours."""
    u, norm, limit, _, _, _, _, weights, factors = source
    return Source(u, norm, limit, start, np.uint64(0), 0.0, 0.0, weights, factors)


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
    norm = walk.source_norms[u]
    return Source(u, norm, limit, split, mask, from_hubs, from_one, weights, factors)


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
    """Push the targets that share the hub at `entry`, and otherwise only greater hubs.

    One that also shares a lesser neighbour gets too low a score here. That does no harm: it has
    been pushed already, or its true score lost to the threshold, which never falls.
    """
    z, weight = walk.first.ids[entry], weight_at(walk.first, entry)
    factor, norm, runs = walk.factors[z], source.norm, hubs.runs
    most, squares = 0.0, 0.0
    for greater in range(entry, walk.first.offsets[source.node] - 1, -1):
        most += _most_from(walk, hubs, greater)
        squares += weight_at(walk.first, greater) ** 2
    # Cauchy-Schwarz: no target is closer to the source than one that copies these hubs' weights.
    cap = normalise(walk.normalisation, squares, norm, squares) * SLACK if walk.dot else math.inf
    if factor == 0 or cap < rows.threshold[0]:
        return
    # The bits of the source's greater hubs, which are still to be scanned.
    ahead = source.mask & (hubs.bits[z] - ONE) if source.mask else source.mask

    # A target shares at most `most`, and at most its own norm. So the bound rises with the norm up
    # to `most`, and falls beyond it. Go up from the best run, and then down.
    low, high = hubs.first_runs[z], hubs.first_runs[z + 1]
    by_norm = walk.normalisation != SUM and not walk.dot
    best_run = lower_bound(hubs.run_norms, low, high, most) if by_norm else low
    run, direction = best_run, 1
    while run >= low:
        bound = -1.0
        if run < high:
            run_norm = hubs.run_norms[np.uint64(run)]
            bound = normalise(
                walk.normalisation, min(most, run_norm) if by_norm else most, norm, run_norm
            )
        if bound * SLACK < rows.threshold[0]:
            if direction < 0:
                return
            run, direction = best_run - 1, -1
            continue
        for member in range(np.uint64(runs.offsets[run]), np.uint64(runs.offsets[run + 1])):
            v = runs.ids[member]
            if v >= source.limit or not beats(rows, bound, v):
                break  # ids rise within a run, so the rest lose too
            total = share(weight, weight_at(runs, member), walk.dot) * factor
            own = hubs.run_masks[member]
            more = count_bits(own & ahead) * source.from_one  # the most that those hubs add
            score = normalise(walk.normalisation, total + more, norm, run_norm)
            if not hubs.counting and (more > 0) & (score * SLACK >= rows.threshold[0]):
                total = add_hubs(walk, source, v, own, ahead, total)
                score = normalise(walk.normalisation, total, norm, run_norm)
            if beats(rows, score, v):
                push(rules, rows, source.node, v, score)
        run += direction


@helper
def _has_runs(hubs: Hubs, z: int) -> bool:
    return z < len(hubs.peaks) and hubs.first_runs[z] < hubs.first_runs[z + 1]


@helper
def _most_from(walk: Walk, hubs: Hubs, entry: int) -> float:
    """The greatest term that the hub at this entry of `first` gives any target."""
    z = walk.first.ids[entry]
    return share(weight_at(walk.first, entry), hubs.peaks[z], walk.dot) * walk.factors[z]
