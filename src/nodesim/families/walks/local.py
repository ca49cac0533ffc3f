"""Walks that stay near their source, one source at a time.

Method: each keeps a value for every node and a list of the nodes that it has touched.

Invariants: the values are all 0 between sources.

Cost: the edges of the nodes that are expanded, whatever the size of the graph.
"""

from typing import NamedTuple

import numpy as np

from nodesim.kernels.arrays import Adjacency, Floats, FloatsOut, Ids, IdsOut
from nodesim.kernels.intrinsics import narrowed
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.sorted_lists import weight_at
from nodesim.scoring.by_rows import ListBuffer


class Scratch(NamedTuple):
    settled: FloatsOut
    moving: FloatsOut
    next_moving: FloatsOut
    queue: IdsOut  # with room for every node and one more
    touched: IdsOut


def new_scratch(count: int) -> Scratch:
    return Scratch(*np.zeros((3, count)), *np.empty((2, count + 1), np.uint32))


@helper
def forward_push(
    lists: Adjacency, sizes: Floats, limits: Floats, damping: float, u: int, scratch: Scratch
) -> int:
    """Rooted PageRank by Andersen, Chung and Lang's push. Returns how many nodes it touched.

    A node whose residual passes its limit keeps 1 − damping of it, and hands the rest on. With
    limits of ε times the degrees, that is at most 1 / (ε (1 − damping)) steps after the first.
    """
    settled, residual, _, queue, touched = scratch
    residual[u], queue[0], touched[0] = 1.0, u, u
    head, tail, count = 0, 1, 1
    while head != tail:
        x, head = queue[head], head + 1 if head + 1 < len(queue) else 0
        amount, residual[x] = residual[x], 0.0
        settled[x] += (1 - damping) * amount
        start, stop = lists.offsets[x], lists.offsets[x + 1]
        share = damping * amount / sizes[x]
        for entry in range(start, max(stop, start + 1)):  # a dead end leads back to u
            v = lists.ids[entry] if start < stop else narrowed(u)
            before = residual[v]
            residual[v] += share * (weight_at(lists, entry) if start < stop else sizes[x])
            touched[count] = v
            count += (before == 0) & (settled[v] == 0) & (residual[v] > 0)
            if before <= limits[v] < residual[v]:
                queue[tail], tail = v, tail + 1 if tail + 1 < len(queue) else 0
    for v in touched[:count]:  # a walk that has come this far may also stop here
        settled[v] += (1 - damping) * residual[v]
        residual[v] = 0.0
    return count


@kernel
def push_rows(
    lists: Adjacency,
    sizes: Floats,
    limits: Floats,
    damping: float,
    both_ways: bool,
    scratch: Scratch,
    out: ListBuffer,
    sources: Ids,
) -> int:
    for i in range(len(sources)):
        u, used = sources[i], out.offsets[i]
        if used + len(sizes) > len(out.ids):
            return i
        for v in scratch.touched[: forward_push(lists, sizes, limits, damping, u, scratch)]:
            out.ids[used] = v
            out.scores[used] = scratch.settled[v] * (1 + both_ways * sizes[u] / sizes[v])
            scratch.settled[v], used = 0.0, used + 1
        out.offsets[i + 1] = used
    return len(sources)


@kernel
def katz_rows(
    lists: Adjacency, scale: float, factors: Floats, scratch: Scratch, out: ListBuffer, sources: Ids
) -> int:
    """The sum over the lengths l of factors[l − 1] times the walks, each step times `scale`."""
    totals, walks, onward, front, reached = scratch
    for i in range(len(sources)):
        used, width = out.offsets[i], 1
        if used + len(totals) >= len(out.ids):
            return i
        front[0], walks[sources[i]] = sources[i], 1.0
        for factor in factors:
            count = 0
            for x in front[:width]:
                for entry in range(lists.offsets[x], lists.offsets[x + 1]):
                    v, term = lists.ids[entry], walks[x] * weight_at(lists, entry) * scale
                    reached[count] = v
                    count += (onward[v] == 0) & (term > 0)
                    onward[v] += term
                walks[x] = 0.0
            for place in range(count):
                v = front[place] = reached[place]
                walks[v], onward[v], out.ids[used] = onward[v], 0.0, v
                used += (totals[v] == 0) & (factor * walks[v] > 0)
                totals[v] += factor * walks[v]
            width = count
        for x in front[:width]:
            walks[x] = 0.0
        for entry in range(out.offsets[i], used):
            out.scores[entry], totals[out.ids[entry]] = totals[out.ids[entry]], 0.0
        out.offsets[i + 1] = used
    return len(sources)
