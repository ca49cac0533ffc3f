"""Each source's candidates: the targets that cheap measures rank best.

Method: take the best by a walk of two steps; then by three steps, onward from only the most alike
nodes; then the nearest in the source's ball; then the popular nodes, up to the number wanted.

Invariants: `taken` is all False and `third` all 0 between sources.

Cost: a few times the source's two-hop paths.
"""

import math
from typing import NamedTuple

from nodesim.families.learned.neighbourhood import (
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
from nodesim.kernels.arrays import TINY, Adjacency, Flags, FlagsOut, FloatsOut, Ids, IdsOut, IntsOut
from nodesim.kernels.intrinsics import keep_rolled
from nodesim.kernels.jit import helper, kernel, rare_helper
from nodesim.kernels.selection import sink
from nodesim.kernels.sorted_lists import neighbours

# The third hop follows LEAST_BUDGET edges, plus BUDGET for each node that two hops reach. Half of
# this found up to 2% fewer links on large, dense graphs.
LEAST_BUDGET, BUDGET = 4000, 4
GRADES = 128  # of likeness; counting into them is much quicker than sorting


class Picking(NamedTuple):
    allowed: Flags
    linked: Adjacency  # targets to leave out
    popular: Ids
    for_popular: int  # places that are kept for them; fewer than half of all
    taken: FlagsOut
    third: FloatsOut
    reached: IdsOut
    heap_nodes: IdsOut
    heap_scores: FloatsOut
    edges_by_grade: IntsOut


@kernel
def shortlist(
    view: View,
    scratch: Scratch,
    picking: Picking,
    wanted: int,
    sources: Ids,
    counts: IntsOut,
    out: IdsOut,
) -> None:
    """Up to `wanted` for each source, end to end."""
    records, used = scratch.records, 0
    nodes, scores = picking.heap_nodes, picking.heap_scores
    for i in range(len(sources)):
        u, start = sources[i], used
        _mark(picking, u, True)
        count = expand(view, scratch, u)
        held = _open_heap(picking, wanted // 2)
        for y in scratch.touched[:count]:
            if (
                records[RECORD * y + WALK] > scores[0]
                and picking.allowed[y]
                and not picking.taken[y]
            ):
                sink(nodes[:held], scores[:held], 0, y, records[RECORD * y + WALK])
        used = _take(picking, held, out, used)

        # Where two hops find nothing, as across two sides, all rests on the third.
        budget = (LEAST_BUDGET + BUDGET * count) * (4 if used == start else 1)
        reached = _third_hop(view, scratch, picking, u, count, budget)
        held = _open_heap(picking, wanted - picking.for_popular - (used - start))
        for v in picking.reached[:reached]:
            score, picking.third[v] = picking.third[v] * math.sqrt(view.roots[v]), 0.0
            if score > scores[0] and picking.allowed[v] and not picking.taken[v]:
                sink(nodes[:held], scores[:held], 0, v, score)
        used = _take(picking, held, out, used)
        clear(view, scratch, u, count)

        ball = fill_ball(view, scratch, u, 0)
        used = _top_up(picking, scratch.queues[:ball], out, used, max(start + wanted // 2, used))
        clear_ball(view, scratch, 0, ball)
        used = _top_up(
            picking,
            picking.popular,
            out,
            used,
            max(start + wanted // 4, used + picking.for_popular),
        )
        for v in out[start:used]:
            picking.taken[v] = False
        _mark(picking, u, False)
        counts[i] = used - start


@rare_helper
def _third_hop(
    view: View, scratch: Scratch, picking: Picking, u: int, count: int, budget: int
) -> int:
    """Go on from the nodes most like u, as far as the budget allows. Returns the nodes reached."""
    lists, edges, touched = view.lists, picking.edges_by_grade, scratch.touched[:count]
    best, reached = TINY, 0
    for y in touched:
        best = max(best, _likeness(view, scratch, y) * (y != u))
    scale, most = (GRADES - 1) / best, budget // 2
    for grade in range(GRADES):
        edges[grade] = 0
    for y in touched:
        if y != u and degree_of(lists, y) <= most:
            edges[int(_likeness(view, scratch, y) * scale)] += degree_of(lists, y)
    for grade in range(GRADES - 1, -1, -1):  # from here on, the edges that each grade may follow
        edges[grade] = min(edges[grade], budget)
        budget -= edges[grade]
    for y in touched:
        likeness, degree = _likeness(view, scratch, y), degree_of(lists, y)
        if y != u and degree <= min(most, edges[int(likeness * scale)]):
            edges[int(likeness * scale)] -= degree
            term = likeness * math.sqrt(likeness)  # a few close nodes say more than many loose ones
            for v in neighbours(lists, y):
                keep_rolled()
                picking.reached[reached] = v
                reached += picking.third[v] == 0
                picking.third[v] += term
    return reached


@helper
def _likeness(view: View, scratch: Scratch, y: int) -> float:
    return scratch.records[RECORD * y + ROOTS] * view.roots[y]


@helper
def _mark(picking: Picking, u: int, taken: bool) -> None:
    picking.taken[u] = taken
    for v in neighbours(picking.linked, u):
        picking.taken[v] = taken


@rare_helper
def _open_heap(picking: Picking, size: int) -> int:
    for place in range(size):
        picking.heap_nodes[place], picking.heap_scores[place] = 0, 0.0
    return size


@rare_helper
def _take(picking: Picking, held: int, out: IdsOut, used: int) -> int:
    for place in range(held):
        if picking.heap_scores[place] > 0:
            out[used], used = picking.heap_nodes[place], used + 1
            picking.taken[picking.heap_nodes[place]] = True
    return used


@rare_helper
def _top_up(picking: Picking, nodes: Ids, out: IdsOut, used: int, stop: int) -> int:
    for v in nodes:
        if used == stop:
            break
        if picking.allowed[v] and not picking.taken[v]:
            out[used], used, picking.taken[v] = v, used + 1, True
    return used
