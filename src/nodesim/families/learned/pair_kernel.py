"""The features of pairs in an undirected view of a graph.

Method: the pairs of one source are taken 64 at a time. A scan of each target's list against the
source's records gives the paths of two and three hops, and how alike the source is to the target's
neighbours. A second walk from the source, with a lane for each target, gives the converse.

Invariants: every feature is a function of the unordered pair, to single precision, whichever end
is the source and whatever other pairs are asked for.

Cost: the source's two-hop paths for each 64 pairs, and each target's degree and ball.
"""

import math

import numpy as np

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
)
from nodesim.kernels.arrays import (
    Adjacency,
    CountsOut,
    Flags,
    Floats,
    FloatsOut,
    Ids,
    Singles,
    SinglesOut,
)
from nodesim.kernels.intrinsics import (
    ONE,
    ROW_BYTES,
    WIDE,
    add_at_bits,
    keep_rolled,
    signed,
    sum_rows,
)
from nodesim.kernels.jit import kernel, rare_helper
from nodesim.kernels.sorted_lists import neighbours, weight_at

SCALES = (3, 10, 30)  # steps of diffusion
DIFFUSION_LANES = ROW_BYTES // 4
OF_PAIR = [
    "common_neighbors",
    "resource_allocation",
    "adamic_adar",
    "jaccard",
    "cosine",
    "hub_promoted",
    "walk_2",
    "paths_3",
    "l3",
    "walk_3",
    "density_3",
    "density_shared",
    "hops",
    "flow",
    "same_component",
] + [f"diffusion_{steps}" for steps in SCALES]
FACTS = ["degree", "strength", "neighbor_degree", "component_size", "clustering", "best_walk_2"]
# Of one end: its cosines with the other end's neighbours, and how the pair ranks among its own.
OF_END = [
    "mean_cosine",
    "squared_cosines",
    "max_cosine",
    "max_containment",
    "share_of_best",
    *FACTS,
]
NAMES = [*OF_PAIR, *(f"{name}_{end}" for end in "ab" for name in OF_END)]
N_SCALES, N_PAIR, N_FACTS, N_END, N_FEATURES = map(len, (SCALES, OF_PAIR, FACTS, OF_END, NAMES))
FAR = 99  # hops, beyond the balls


@kernel
def fill_facts(view: View, scratch: Scratch, nodes: Ids) -> None:
    """Work out the clustering and the best unlinked two-step walk of nodes that lack them."""
    for u in nodes:
        facts = view.facts[u * N_FACTS :]
        if math.isnan(facts[N_FACTS - 1]):
            count, corners, best = expand(view, scratch, u), 0.0, 0.0
            for y in scratch.touched[:count]:
                record = scratch.records[RECORD * y :]
                corners += record[COUNT] * (record[OWN] > 0)
                best = max(best, record[WALK] * ((record[OWN] == 0) & (y != u)))
            clear(view, scratch, u, count)
            facts[N_FACTS - 2] = corners / max(facts[0] * (facts[0] - 1), 1)
            facts[N_FACTS - 1] = best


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
        count, ball = expand(view, scratch, u), fill_ball(view, scratch, u, 0)
        for first in range(start, stop, WIDE):
            width = min(WIDE, stop - first)
            for lane in range(width):
                row = out[(first + lane) * N_FEATURES :]
                own = row[N_PAIR + N_END * (not source_is_a[first + lane]) :]
                _scan_target(view, scratch, u, targets[first + lane], lane, row, own)
                _far_features(view, scratch, u, targets[first + lane], row[N_PAIR - N_SCALES - 3 :])
            _walk_with_lanes(view, scratch, u)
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
    view: View, scratch: Scratch, u: int, v: int, lane: int, row: SinglesOut, own: SinglesOut
) -> None:
    lists, records, bit = view.lists, scratch.records, ONE << np.uint64(lane)
    shared = ra = aa = walk_2 = paths = l3 = walk_3 = cosines = squares = most = contained = 0.0
    for entry in range(np.uint64(lists.offsets[v]), np.uint64(lists.offsets[v + 1])):
        y = lists.ids[entry]
        at, root = np.uint64(y) * np.uint64(RECORD), view.roots[y]
        onward = weight_at(lists, entry) * view.shares[y]
        if records[at + np.uint64(OWN)] > 0:
            shared, ra, aa = shared + 1, ra + root * root, aa + view.log_shares[y]
            walk_2 += records[at + np.uint64(OWN)] * onward
        if root * root * (HUB + 0.5) > 1:
            scratch.lanes_at[y] |= bit
            cosine = records[at] * root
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
    own[0], own[1] = cosines * view.roots[u] / b, squares / a
    own[2], own[3] = most * view.roots[u], contained


@rare_helper
def _far_features(view: View, scratch: Scratch, u: int, v: int, row: SinglesOut) -> None:
    """Where the two balls meet, and how alike the ends are once noise has diffused."""
    size, count, hops, flow = len(view.roots), fill_ball(view, scratch, v, 1), FAR, 0.0
    for z in scratch.queues[BALL_EDGES + 2 :][:count]:
        if scratch.hops[z]:
            hops = min(hops, signed(scratch.hops[z]) + signed(scratch.hops[size + z]) - 2)
            flow += scratch.balls[z] * scratch.balls[size + z] * view.shares[z]
    clear_ball(view, scratch, 1, count)
    row[0], row[1], row[2] = hops, flow, view.components[u] == view.components[v]
    for scale in range(N_SCALES):
        ours = view.diffusion[(u * N_SCALES + scale) * DIFFUSION_LANES :]
        theirs, total = view.diffusion[(v * N_SCALES + scale) * DIFFUSION_LANES :], np.float32(0)
        for lane in range(DIFFUSION_LANES):
            total += ours[lane] * theirs[lane]
        row[3 + scale] = total


@rare_helper
def _walk_with_lanes(view: View, scratch: Scratch, u: int) -> None:
    """For each neighbour x of u, count what it shares with each target, and add that up."""
    lists, counts, sums = view.lists, scratch.counts, scratch.sums
    for place in range(5 * WIDE):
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
        _add_lanes(counts, view.roots[x], sums)


@rare_helper  # LLVM vectorises this only on its own
def _add_lanes(counts: CountsOut, root: float, sums: FloatsOut) -> None:
    for lane in range(WIDE):
        cosine = counts[lane] * root
        sums[lane] += cosine
        sums[WIDE + lane] += cosine * cosine
        most, contained = sums[2 * WIDE + lane], sums[3 * WIDE + lane]
        sums[2 * WIDE + lane] = cosine if cosine > most else most
        sums[3 * WIDE + lane] = cosine * root if cosine * root > contained else contained
        sums[4 * WIDE + lane] += counts[WIDE + lane]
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
    for y in neighbours(lists, v):
        scratch.lanes_at[y] = 0
    a, b = float(max(degree_of(lists, u), 1)), float(max(degree_of(lists, v), 1))
    theirs[0], theirs[1] = sums[0] * view.roots[v] / a, sums[WIDE] / b
    theirs[2], theirs[3] = sums[2 * WIDE] * view.roots[v], sums[3 * WIDE]
    row[11] = sums[4 * WIDE] / (row[0] * (row[0] - 1)) if row[0] > 1 else -1
    for place in range(N_FACTS):
        own[5 + place] = view.facts[u * N_FACTS + place]
        theirs[5 + place] = view.facts[v * N_FACTS + place]
    own[4] = row[6] / max(own[N_END - 1], 1e-9)
    theirs[4] = row[6] / max(theirs[N_END - 1], 1e-9)


@kernel
def diffuse(lists: Adjacency, shares: Floats, table: Singles, out: SinglesOut) -> None:
    """One step of a lazy walk: each row becomes the mean of itself and its neighbours' mean."""
    for v in range(len(shares)):
        row, own = out[v * DIFFUSION_LANES :], table[v * DIFFUSION_LANES :]
        sum_rows(lists, v, table, row)
        for lane in range(DIFFUSION_LANES):
            row[lane] = np.float32(0.5) * (own[lane] + np.float32(shares[v]) * row[lane])
