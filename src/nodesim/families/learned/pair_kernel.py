"""The features of pairs in an undirected view of a graph.

Method: the pairs of one source are taken 64 at a time. The part of each target's list that the
source's records hold gives the paths of two and three hops, and how alike the source is to the
target's neighbours. A second walk from the source, with a lane for each target, gives the converse,
and the ties of the shared neighbours.

Invariants: every feature is a function of the unordered pair, to single precision, whichever end
is the source and whatever other pairs are asked for.

Cost: the source's two-hop paths for each 64 pairs, and each target's degree and ball.
"""

import math

import numpy as np

from nodesim.families.learned.columns import (
    BEST,
    CLUSTERING,
    HOPS,
    LOG_DEGREE,
    MUTUAL,
    N_COSINES,
    N_END,
    N_FACTS,
    N_FEATURES,
    N_PAIR,
    N_SHARED,
    REACH,
    SHARED,
    SPREAD,
    UNLINKED,
    WALK_2,
)
from nodesim.families.learned.embedding import fill_products, look_ahead
from nodesim.families.learned.neighbourhood import (
    BALL_EDGES,
    COUNT,
    HUB,
    OWN,
    RECORD,
    ROOTS,
    WALK,
    Scratch,
    View,
    clear,
    clear_ball,
    degree_of,
    expand,
    fill_ball,
    near_entries,
    widen,
)
from nodesim.kernels.arrays import (
    CountsOut,
    Flags,
    FloatsOut,
    Ids,
    SinglesOut,
)
from nodesim.kernels.intrinsics import (
    ONE,
    WIDE,
    add_at_bits,
    keep_rolled,
    lowest_bit,
    prefetch,
    signed,
)
from nodesim.kernels.jit import helper, kernel, rare_helper
from nodesim.kernels.sorted_lists import neighbours, weight_at

FAR = 99  # hops, beyond the balls


@kernel
def fill_facts(view: View, scratch: Scratch, nodes: Ids) -> None:
    """For nodes that lack them, work out the facts about their two-step walks."""
    for u in nodes:
        facts = view.facts[u * N_FACTS :]
        if math.isnan(facts[BEST]):
            count, total, best = expand(view, scratch, u), 0.0, 0.0
            for y in scratch.touched[:count]:
                at = np.uint64(y) * np.uint64(RECORD)
                unlinked = (scratch.records[at + np.uint64(OWN)] == 0) & (y != u)
                walk = scratch.records[at + np.uint64(WALK)] * unlinked
                total, best = total + walk, max(best, walk)
            clear(view, scratch, u, count)
            facts[REACH], facts[UNLINKED] = count, total
            facts[BEST] = best  # last, as other threads take it for the sign that all are there


@kernel
def fill_features(
    view: View, scratch: Scratch, sources: Ids, targets: Ids, source_is_a: Flags, out: SinglesOut
) -> None:
    """A row of N_FEATURES for each pair. Pairs with one source should stand together."""
    start = 0
    while start < len(sources):
        u, stop = sources[start], start
        while stop < len(sources) and sources[stop] == u:
            stop += 1
        count = widen(view, scratch, u, expand(view, scratch, u))
        ball = fill_ball(view, scratch, u, 0)
        for first in range(start, stop, WIDE):
            width = min(WIDE, stop - first)
            for lane in range(width):
                row = out[(first + lane) * N_FEATURES :]
                own = row[N_PAIR + N_END * (not source_is_a[first + lane]) :]
                v = targets[first + lane]
                look_ahead(view.embedding, v)
                prefetch(view.facts, v * N_FACTS)
                _scan_target(view, scratch, u, v, count, lane, row, own)
                _far_features(view, scratch, u, v, row[HOPS:])
            _walk_with_lanes(view, scratch, u)
            for y in scratch.touched[:count]:
                scratch.lanes_at[y], scratch.near[y] = 0, first + WIDE < stop
            for lane in range(width):
                v, row = targets[first + lane], out[(first + lane) * N_FEATURES :]
                flipped = N_END * source_is_a[first + lane]
                _finish(
                    view,
                    scratch,
                    u,
                    v,
                    lane,
                    row,
                    row[N_PAIR + N_END - flipped :],
                    row[N_PAIR + flipped :],
                )
        clear(view, scratch, u, count)
        clear_ball(view, scratch, 0, ball)
        start = stop


@rare_helper
def _scan_target(
    view: View,
    scratch: Scratch,
    u: int,
    v: int,
    count: int,
    lane: int,
    row: SinglesOut,
    own: SinglesOut,
) -> None:
    lists, records, bit = view.lists, scratch.records, ONE << np.uint64(lane)
    shared = ra = aa = walk_2 = paths = l3 = walk_3 = cosines = squares = most = contained = 0.0
    covered = 0
    for place in scratch.entries[: near_entries(view, scratch, v, count)]:
        entry = lists.offsets[v] + place
        y = lists.ids[entry]
        at, root = np.uint64(y) * np.uint64(RECORD), view.roots[y]
        onward = weight_at(lists, entry) * view.shares[y]
        if records[at + np.uint64(OWN)] > 0:
            shared, ra, aa = shared + 1, ra + root * root, aa + view.log_shares[y]
            walk_2 += records[at + np.uint64(OWN)] * onward
        if root * root * (HUB + 0.5) > 1:
            scratch.lanes_at[y] |= bit
            cosine = records[at] * root
            covered += records[at] > 0
            paths, l3 = paths + records[at], l3 + records[at + np.uint64(ROOTS)] * root
            walk_3 += records[at + np.uint64(WALK)] * onward
            cosines, squares = cosines + cosine, squares + cosine * cosine
            most, contained = max(most, cosine), max(contained, cosine * root)
    a, b = float(max(degree_of(lists, u), 1)), float(max(degree_of(lists, v), 1))
    row[0], row[1], row[2], row[3] = shared, ra, aa, shared / max(a + b - shared, 1)
    row[4], row[5], row[6], row[7] = shared / math.sqrt(a * b), shared / min(a, b), walk_2, paths
    row[8], row[9], row[10] = (
        l3,
        walk_3 * math.sqrt(view.shares[u] * view.shares[v]),
        paths / (a * b),
    )
    row[11] = l3 * view.roots[u] * view.roots[v]
    own[0], own[1] = cosines * view.roots[u] / b, squares / a
    own[2], own[3], own[4] = most * view.roots[u], contained, covered / b


@rare_helper
def _far_features(view: View, scratch: Scratch, u: int, v: int, row: SinglesOut) -> None:
    """Where the two balls meet, and how alike the ends are in the graph at large."""
    size, count, hops, flow = len(view.roots), fill_ball(view, scratch, v, 1), FAR, 0.0
    for z in scratch.queues[BALL_EDGES + 2 :][:count]:
        if scratch.hops[z]:
            hops = min(hops, signed(scratch.hops[z]) + signed(scratch.hops[size + z]) - 2)
            flow += scratch.balls[z] * scratch.balls[size + z] * view.shares[z]
    clear_ball(view, scratch, 1, count)
    row[0], row[1], row[2] = hops, flow, view.components[u] == view.components[v]
    fill_products(view.embedding, u, v, row[3:])


@rare_helper
def _walk_with_lanes(view: View, scratch: Scratch, u: int) -> None:
    """For each neighbour x of u, count what it shares with each target, and add that up."""
    lists, counts, sums = view.lists, scratch.counts, scratch.sums
    for place in range((N_COSINES + N_SHARED) * WIDE):
        sums[place] = 0
    for x in neighbours(lists, u):
        if degree_of(lists, x) > HUB:
            continue
        for y in neighbours(lists, x):
            keep_rolled()
            add_at_bits(counts, 0, scratch.lanes_at[y], np.uint16(1))
        if scratch.lanes_at[x]:  # x is shared with these targets, so count its links to others
            for y in neighbours(lists, x):
                keep_rolled()
                if scratch.records[RECORD * y + OWN] > 0:
                    add_at_bits(
                        counts, WIDE, scratch.lanes_at[y] & scratch.lanes_at[x], np.uint16(1)
                    )
            _add_shared(view, scratch, x, sums[N_COSINES * WIDE :])
        _add_lanes(counts, view.roots[x], sums)


@rare_helper
def _add_shared(view: View, scratch: Scratch, x: int, sums: FloatsOut) -> None:
    """Add the terms of OF_SHARED for the targets that share x with the source.

    Of the other neighbours of x, `ours` are next to the source, `theirs` next to the target, and
    `both` next to both. The two local terms are Cannistraci's CH2 and CRA.
    """
    lanes, others = scratch.lanes_at[x], degree_of(view.lists, x) - 1.0
    ours, clustering = scratch.records[RECORD * x + COUNT], view.facts[x * N_FACTS + CLUSTERING]
    share, wedges = 1 / (others + 1), 1 / (1 + (1 - clustering) * others * (others + 1) / 2)
    while lanes:
        lane = signed(lowest_bit(lanes))
        lanes &= lanes - ONE
        theirs, both, own = scratch.counts[lane], scratch.counts[WIDE + lane], sums[lane:]
        own[0] += both
        own[WIDE] += (1 + both) / max(others - both, 1)
        own[2 * WIDE] += both * share
        own[3 * WIDE] += (ours + 1) * (theirs + 1) * share * share
        own[4 * WIDE] += min(ours, theirs) * share
        own[5 * WIDE] += clustering
        own[6 * WIDE] += wedges
        own[7 * WIDE] += 1 / max((others - ours) * (others - theirs), 1)
        own[8 * WIDE] = max(own[8 * WIDE], share)


@rare_helper  # LLVM vectorises this only on its own
def _add_lanes(counts: CountsOut, root: float, sums: FloatsOut) -> None:
    for lane in range(WIDE):
        cosine = counts[lane] * root
        sums[lane] += cosine
        sums[WIDE + lane] += cosine * cosine
        most, contained = sums[2 * WIDE + lane], sums[3 * WIDE + lane]
        sums[2 * WIDE + lane] = cosine if cosine > most else most
        sums[3 * WIDE + lane] = cosine * root if cosine * root > contained else contained
        sums[4 * WIDE + lane] += counts[lane] > 0
        counts[lane] = counts[WIDE + lane] = 0


@rare_helper
def _finish(
    view: View,
    scratch: Scratch,
    u: int,
    v: int,
    lane: int,
    row: SinglesOut,
    own: SinglesOut,
    theirs: SinglesOut,
) -> None:
    lists, sums = view.lists, scratch.sums[lane:]

    a, b = float(max(degree_of(lists, u), 1)), float(max(degree_of(lists, v), 1))
    theirs[0], theirs[1] = sums[0] * view.roots[v] / a, sums[WIDE] / b
    theirs[2], theirs[3] = sums[2 * WIDE] * view.roots[v], sums[3 * WIDE]
    theirs[4] = sums[4 * WIDE] / a
    for place in range(N_SHARED):
        row[SHARED + place] = sums[(N_COSINES + place) * WIDE]
    row[SHARED] = row[SHARED] / (row[0] * (row[0] - 1)) if row[0] > 1 else -1
    best_of_ours = _standing(view, u, b, row[WALK_2], own[N_COSINES:])
    row[MUTUAL] = best_of_ours * _standing(view, v, a, row[WALK_2], theirs[N_COSINES:])


@helper
def _standing(view: View, node: int, other_degree: float, walk: float, out: SinglesOut) -> float:
    """Fill in the rest of OF_END for one end. Returns the share of its best."""
    facts = view.facts[node * N_FACTS :]
    for place in range(N_FACTS):
        out[3 + place] = facts[place]
    # How unusual the other end's degree would be among its neighbours'.
    out[2] = (math.log(other_degree) - facts[LOG_DEGREE]) / (facts[SPREAD] + 0.3)
    out[0], out[1] = walk / max(facts[UNLINKED], 1e-9), walk / max(facts[BEST], 1e-9)
    return out[1]
