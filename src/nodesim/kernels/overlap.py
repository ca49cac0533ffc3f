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
from nodesim.formulas import SUM
from nodesim.kernels.jit import count_bits, helper, highest_bit, kernel
from nodesim.kernels.lists import finish, lower_bound, share, weight_at
from nodesim.kernels.selection import Rows, Rules, beats, begin, end, has_room, offer

SLACK = 1 + 1e-9  # lifts a bound clear of any rounding in the score that it bounds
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
    counting: bool  # whether every term is 1


class Scratch(NamedTuple):
    sums: FloatsOut  # all 0 between sources
    met: IdsOut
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
    first, sums = walk.first, scratch.sums
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        u = np.int64(sources[i])
        limit = begin(rules, rows, u)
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

        met = scratch.met[: _add_paths(walk, scratch, split, stop, limit)]
        size, hopeless = walk.source_sizes[u], 0.0
        for v in met:
            total = sums[v]
            if split == start:
                sums[v] = 0.0
            if total <= hopeless:
                continue
            whole = _with_hubs(walk, hubs, scratch, v, total, mask) if mask else total
            score = finish(walk.step, whole, size, walk.target_sizes[v])
            if beats(rows, score, v):
                offer(rules, rows, u, v, score)
            elif not walk.dot:
                most = total + from_hubs
                if finish(walk.step, most, size, most) * SLACK < rows.bar[0]:
                    hopeless = total

        if split > start:
            for entry in range(split - 1, start - 1, -1):
                _scan_hub(walk, hubs, scratch, rules, rows, u, entry, mask, limit)
            for v in met:
                sums[v] = 0.0
        counts[i] = end(rules, rows)
    return len(sources)


@helper
def _add_paths(walk: Walk, scratch: Scratch, start: int, stop: int, limit: int) -> int:
    """Walk on from first.ids[start:stop] to the targets below `limit`, and count those met."""
    second, sums, met = walk.second, scratch.sums, scratch.met
    count = np.uint64(0)
    for entry in range(stop - 1, start - 1, -1):
        z = walk.first.ids[entry]
        factor = walk.factors[z]
        if factor == 0:
            continue
        low, high = second.offsets[z], second.offsets[z + 1]
        if limit < len(sums):
            high = lower_bound(second.ids, low, high, limit)
        # Each target is written to `met`, and kept only if it is new: no branch to mispredict.
        if len(second.weights):
            a = walk.first.weights[entry]
            for path in range(np.uint64(low), np.uint64(high)):
                v = second.ids[path]
                met[count] = v
                count += np.uint64(sums[v] == 0)
                sums[v] += share(a, second.weights[path], walk.dot) * factor
        else:
            for v in second.ids[low:high]:
                met[count] = v
                count += np.uint64(sums[v] == 0)
                sums[v] += factor
    return np.int64(count)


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
    walk: Walk, hubs: Hubs, scratch: Scratch, v: int, total: float, mask: np.uint64
) -> float:
    """`total` plus the terms of the hubs in `mask` that are next to v."""
    own = hubs.masks[v]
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
    """Offer the targets that share this hub with u, and otherwise only greater hubs."""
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
    behind = mask ^ ahead ^ hubs.bits[z] if mask else mask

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
        for member in range(hubs.runs.offsets[run], hubs.runs.offsets[run + 1]):
            v = hubs.runs.ids[member]
            if v >= limit or not beats(rows, bound, v):
                break
            if scratch.sums[v] != 0 or (behind and hubs.masks[v] & behind):
                continue
            total = share(weight, weight_at(hubs.runs, member), walk.dot) * factor
            if ahead:
                total = _with_hubs(walk, hubs, scratch, v, total, ahead)
            score = finish(walk.step, total, size, run_size)
            if beats(rows, score, v):
                offer(rules, rows, u, v, score)
        run += direction
