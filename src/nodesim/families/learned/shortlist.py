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
from nodesim.kernels.arrays import Adjacency, Flags, FlagsOut, FloatsOut, Ids, IdsOut, IntsOut
from nodesim.kernels.intrinsics import keep_rolled
from nodesim.kernels.jit import helper, kernel, rare_helper
from nodesim.kernels.selection import heap_sort, sink
from nodesim.kernels.sorted_lists import neighbours

# The third hop goes on from ALIKE nodes at most, and follows LEAST_BUDGET edges, plus BUDGET for
# each node that two hops reach. A quarter of this found 2% fewer links on large, dense graphs.
ALIKE, LEAST_BUDGET, BUDGET = 512, 4000, 8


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
    lists, records, used = view.lists, scratch.records, 0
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

        held = _open_heap(picking, min(ALIKE, count + 1))
        for y in scratch.touched[:count]:
            likeness = records[RECORD * y + ROOTS] * view.roots[y]
            likeness *= math.sqrt(likeness)  # a few close nodes say more than many loose ones
            if likeness > scores[0] and y != u:
                sink(nodes[:held], scores[:held], 0, y, likeness)
        heap_sort(nodes[:held], scores[:held])
        budget, reached = LEAST_BUDGET + BUDGET * count, 0
        for place in range(held):
            if scores[place] > 0 and degree_of(lists, nodes[place]) <= budget:
                budget -= degree_of(lists, nodes[place])
                for v in neighbours(lists, nodes[place]):
                    keep_rolled()
                    picking.reached[reached] = v
                    reached += picking.third[v] == 0
                    picking.third[v] += scores[place]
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
