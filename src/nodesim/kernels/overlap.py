"""The best targets by an overlap measure: a two-hop walk that skips the hubs, exactly.

For a source u:
1. Walk u→z→v through every neighbour z that is not a hub, adding into one sum per target.
2. Finish each target that was met. One word per node holds a bit for each hub next to it, so the
   hubs that it shares with u cost one AND.
3. A target that was not met shares only hubs with u, which bounds its score. Go through each
   hub's list from its most promising end, and stop where the bound falls below the bar.

Every sum adds its terms from the highest node number down, here and in `pairs`, so a pair has
the same score to the bit however it is reached. The cost is at most that of the two-hop paths.
"""

import math
from typing import NamedTuple

import numpy as np

from nodesim.arrays import Adjacency, Floats, FloatsOut, Ids, IdsOut, Ints, IntsOut, Words
from nodesim.formulas import SUM, TINY
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.lists import finish, lower_bound, neighbours, share, weight_at
from nodesim.kernels.machine import (
    LANES,
    count_bits,
    highest_bit,
    keep_rolled,
    lanes_above,
    lowest_bit,
    prefetch,
)
from nodesim.kernels.selection import (
    Rows,
    Rules,
    beats,
    begin,
    end,
    first_bits,
    has_room,
    offer,
    offer_all,
)

SLACK = 1 + 1e-9  # lifts a bound clear of any rounding in the score that it bounds
FIRST_BLOCK, BLOCK = 144, 1152
CACHED_ENTRIES = 100_000
ONE = np.uint64(1)


class Walk(NamedTuple):
    first: Adjacency  # u→z
    second: Adjacency  # z→v
    last: Adjacency  # each v's own list of z
    factors: Floats  # what each z's term is multiplied by
    source_sizes: Floats
    target_sizes: Floats
    step: int
    dot: bool  # whether a term is the product of its two weights, not the smaller


class Hubs(NamedTuple):
    """The hubs' bits, and long lists cut into runs of one target size, smallest first."""

    count: int  # middle nodes below this number are hubs
    bits: Words  # each hub's bit, rising with its number
    masks: Words  # for each target, the bits of its hubs
    first_runs: Ints  # for each z up to the last that has runs
    peaks: Floats  # for each such z, its greatest weight
    run_sizes: Floats
    runs: Adjacency  # each run's targets
    run_masks: Words  # the masks of those targets, in the same order
    counting: bool  # whether every term is 1


class Scratch(NamedTuple):
    sums: FloatsOut  # all 0 between sources
    met: IdsOut  # the end of each path
    targets: IdsOut  # a block of candidates
    scores: FloatsOut
    lanes: FloatsOut
    hub_weights: FloatsOut  # by bit, for the current source
    hub_factors: FloatsOut


@kernel
def search(
    walk: Walk,
    hubs: Hubs,
    scratch: Scratch,
    rules: Rules,
    rows: Rows,
    sources: Ids,
    counts: IntsOut,
) -> int:
    """Fill `rows` and `counts` for as many of `sources` as fit, and return how many."""
    first = walk.first
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        if len(first.ids) > CACHED_ENTRIES and i + 3 < len(sources):
            _look_ahead(walk, sources[i:])
        u = np.int64(sources[i])
        limit = min(begin(rules, rows, u), len(scratch.sums))
        start, stop = first.offsets[u], first.offsets[u + 1]
        split, mask, from_hubs = start, np.uint64(0), 0.0
        while split < stop and first.ids[split] < hubs.count:
            z = first.ids[split]
            bit = highest_bit(hubs.bits[z])
            mask |= hubs.bits[z]
            scratch.hub_weights[bit] = weight_at(first, split)
            scratch.hub_factors[bit] = walk.factors[z]
            from_hubs += _most_from(walk, hubs, split)
            split += 1
        if stop - start == 1 and _has_runs(hubs, first.ids[start]):
            split = stop  # a leaf's one list needs no bits
        if split < stop:
            paths = _add_paths(walk, scratch, split, stop, limit)
            _offer_met(walk, hubs, scratch, rules, rows, u, paths, limit, mask, from_hubs)
        for entry in range(split - 1, start - 1, -1):
            _scan_hub(walk, hubs, scratch, rules, rows, u, entry, mask, limit)
        counts[i] = end(rules, rows)
    return len(sources)


@helper
def _look_ahead(walk: Walk, sources: Ids) -> None:
    """Each step from a source to its paths is a cache miss, so take each one source early."""
    prefetch(walk.first.offsets, sources[3])
    prefetch(walk.first.ids, walk.first.offsets[sources[2]])
    prefetch(walk.source_sizes, sources[2])
    for z in neighbours(walk.first, sources[1]):
        keep_rolled()
        prefetch(walk.second.offsets, z)
        prefetch(walk.factors, z)


@helper
def _add_paths(walk: Walk, scratch: Scratch, start: int, stop: int, limit: int) -> int:
    """Walk on from first.ids[start:stop] to the targets below `limit`, and count the paths.

    Their ends are noted in `met`, unless they are more than `limit`. Repeats are left in: to
    ask whether a target is new would make each cache miss wait for the one before.
    """
    second, sums, met = walk.second, scratch.sums, scratch.met
    paths = 0
    for z in walk.first.ids[start:stop]:
        keep_rolled()
        paths += second.offsets[z + 1] - second.offsets[z]
        prefetch(second.ids, second.offsets[z])
        prefetch(second.ids, second.offsets[z + 1] - 1)
    noted, stride = np.uint64(0), np.uint64(paths < limit)
    for entry in range(stop - 1, start - 1, -1):
        z = walk.first.ids[np.uint64(entry)]
        factor, low, high = walk.factors[z], second.offsets[z], second.offsets[z + ONE]
        if limit < len(sums):
            high = lower_bound(second.ids, low, high, limit)
        if len(second.weights):
            a = walk.first.weights[entry]
            for path in range(np.uint64(low), np.uint64(high)):
                keep_rolled()
                v = second.ids[path]
                sums[v] += share(a, second.weights[path], walk.dot) * factor
                met[noted] = v
                noted += stride
        elif stride:
            for path in range(np.uint64(low), np.uint64(high)):
                keep_rolled()
                v = second.ids[path]
                sums[v] += factor
                met[noted] = v
                noted += ONE
        else:
            for path in range(np.uint64(low), np.uint64(high)):
                sums[second.ids[path]] += factor
    return np.int64(noted) if stride else limit


@helper
def _offer_met(
    walk: Walk,
    hubs: Hubs,
    scratch: Scratch,
    rules: Rules,
    rows: Rows,
    u: int,
    paths: int,
    limit: int,
    mask: np.uint64,
    from_hubs: float,
) -> None:
    """Finish and offer the targets that the walk met, a block at a time, and clear their sums."""
    sums, targets, scores, size = scratch.sums, scratch.targets, scratch.scores, walk.source_sizes[u]
    if not rules.with_self:
        sums[u] = 0.0
    if len(rules.links.offsets):
        for v in neighbours(rules.links, u):
            sums[v] = 0.0
    met, hopeless, first, block = scratch.met, 0.0, 0, FIRST_BLOCK
    while first < paths:
        if first or rules.floor > TINY:
            hopeless = _hopeless(walk, size, from_hubs, rows.bar[0], hopeless)
        count = min(block, paths - first)
        if paths == limit:  # more paths than nodes: looking at every node is less work
            for i in range(np.uint64(count)):
                node = np.uint64(first) + i
                met[i], scores[i], sums[node] = node, sums[node], 0.0
        else:
            met = scratch.met[first:]
            for i in range(np.uint64(count)):
                keep_rolled()
                v = met[i]
                scores[i], sums[v] = sums[v], 0.0
        left = _keep_hopeful(met, targets, scores, count, hopeless)
        first, block = first + count, min(2 * block, BLOCK)
        if mask:
            for i in range(left):
                keep_rolled()
                v = np.int64(targets[i])
                scores[i] = _with_hubs(walk, hubs, scratch, v, hubs.masks[targets[i]], scores[i], mask)
        if walk.step != SUM:
            for i in range(left):
                keep_rolled()
                scores[i] = finish(walk.step, scores[i], size, walk.target_sizes[targets[i]])
        if left:
            offer_all(rules, rows, u, targets, scores, left, scratch.lanes)


@helper
def _keep_hopeful(met: Ids, targets: IdsOut, totals: FloatsOut, count: int, hopeless: float) -> int:
    """This also drops repeats, whose sums were 0 by their turn."""
    kept = np.uint64(0)
    for first in range(0, count, 3 * LANES):
        bits = np.uint64(0)
        for part in range(0, 3 * LANES, LANES):
            bits |= lanes_above(totals, first + part, hopeless) << np.uint64(part)
        bits &= first_bits(count - first)
        while bits:
            i = np.uint64(first) + lowest_bit(bits)
            bits &= bits - ONE
            targets[kept], totals[kept] = met[i], totals[i]
            kept += ONE
    return np.int64(kept)


@helper
def _hopeless(walk: Walk, size: float, from_hubs: float, bar: float, total: float) -> float:
    """A sum, from `total` up, with which no target of any size can meet the bar."""
    if walk.step == SUM:
        return max(bar / SLACK - from_hubs * SLACK, 0.0)
    step = size / 64 if len(walk.first.weights) else 1.0
    while total < size and not walk.dot:
        most = total + step + from_hubs
        if finish(walk.step, most, size, most) * SLACK >= bar:
            break
        total += step
    return total


@helper
def _has_runs(hubs: Hubs, z: int) -> bool:
    return z < len(hubs.peaks) and hubs.first_runs[z] < hubs.first_runs[z + 1]


@helper
def _most_from(walk: Walk, hubs: Hubs, entry: int) -> float:
    """The greatest term that the hub at this entry of `first` gives any target."""
    z = walk.first.ids[entry]
    return share(weight_at(walk.first, entry), hubs.peaks[z], walk.dot) * walk.factors[z]


@helper
def _with_hubs(
    walk: Walk, hubs: Hubs, scratch: Scratch, v: int, own: np.uint64, total: float, mask: np.uint64
) -> float:
    """`total` plus the terms of the hubs in `mask` that are next to v, whose mask is `own`."""
    shared = own & mask
    if hubs.counting:
        return total + count_bits(shared)
    while shared:
        bit = highest_bit(shared)
        shared ^= ONE << bit
        term = scratch.hub_factors[bit]
        if len(walk.last.weights):
            # Hubs lead every list, so the bits below this one give its place in the list of v.
            entry = walk.last.offsets[v] + count_bits(own & ((ONE << bit) - ONE))
            term *= share(scratch.hub_weights[bit], walk.last.weights[entry], walk.dot)
        total += term
    return total


@helper
def _scan_hub(
    walk: Walk,
    hubs: Hubs,
    scratch: Scratch,
    rules: Rules,
    rows: Rows,
    u: int,
    entry: int,
    mask: np.uint64,
    limit: int,
) -> None:
    """Offer the targets that share this hub with u, and otherwise only greater hubs.

    One that shares more gets too low a score here. That does no harm: it has had its chance with
    the right one, and is either barred or below the bar.
    """
    z = walk.first.ids[entry]
    weight, factor, size = weight_at(walk.first, entry), walk.factors[z], walk.source_sizes[u]
    most, squares = 0.0, 0.0
    for greater in range(entry, walk.first.offsets[u] - 1, -1):
        most += _most_from(walk, hubs, greater)
        squares += weight_at(walk.first, greater) * weight_at(walk.first, greater)
    # Cauchy-Schwarz: no target is closer to u than one that copies these hubs' weights.
    cap = finish(walk.step, squares, size, squares) * SLACK if walk.dot else math.inf
    if factor == 0 or cap < rows.bar[0]:
        return
    ahead = mask & (hubs.bits[z] - ONE) if mask else mask

    # The bound peaks at targets whose size is `most`. Go up from there, and then down.
    low, high = hubs.first_runs[z], hubs.first_runs[z + 1]
    by_size = walk.step != SUM and not walk.dot
    peak = lower_bound(hubs.run_sizes, low, high, most) if by_size else low
    run, direction = peak, 1
    while run >= low:
        bound = -1.0
        if run < high:
            run_size = hubs.run_sizes[run]
            bound = finish(walk.step, min(most, run_size) if by_size else most, size, run_size)
        if bound * SLACK < rows.bar[0]:
            if direction < 0:
                return
            run, direction = peak - 1, -1
            continue
        hopeless, low_member, high_member = 0.0, hubs.runs.offsets[run], hubs.runs.offsets[run + 1]
        for member in range(np.uint64(low_member), np.uint64(high_member)):
            v = np.int64(hubs.runs.ids[member])
            if v >= limit or not beats(rows, bound, v):
                break
            total = share(weight, weight_at(hubs.runs, member), walk.dot) * factor
            if ahead:
                total = _with_hubs(walk, hubs, scratch, v, hubs.run_masks[member], total, ahead)
            if total > hopeless:
                score = finish(walk.step, total, size, run_size)
                if beats(rows, score, v):
                    offer(rules, rows, u, v, score)
                else:
                    hopeless = total
        run += direction
