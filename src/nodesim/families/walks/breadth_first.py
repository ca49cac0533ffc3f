"""Inverse distances by breadth-first search.

Method: the search for the best targets goes a level at a time. It pushes a level from the start
of each list, where the ids that win ties stand, and expands it only if k are still not found.

Invariants: `scores` is all 0 between sources.

Cost: a whole row takes the edges of the source's component; the best k, the levels before them.
"""

from nodesim.kernels.arrays import Adjacency, Flags, FloatsOut, Ids, IdsOut, IntsOut
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.selection import Rows, Rules, beats, begin, end, has_room, push
from nodesim.kernels.sorted_lists import neighbours


@helper
def _expand(
    lists: Adjacency, queue: IdsOut, head: int, tail: int, score: float, scores: FloatsOut
) -> int:
    """Queue the nodes that are first reached from queue[head:tail], and return the new tail."""
    for place in range(head, tail):
        for v in neighbours(lists, queue[place]):
            if scores[v] == 0:
                scores[v], queue[tail] = score, v
                tail += 1
    return tail


@kernel
def fill_row(lists: Adjacency, queue: IdsOut, u: int, scores: FloatsOut) -> None:
    queue[0], scores[u], head, tail, hops = u, 1.0, 0, 1, 1
    while head < tail:
        head, tail, hops = tail, _expand(lists, queue, head, tail, 1 / hops, scores), hops + 1
    scores[u] = 0.0


@kernel
def search(
    lists: Adjacency,
    allowed: Flags,
    queue: IdsOut,
    scores: FloatsOut,
    rules: Rules,
    rows: Rows,
    sources: Ids,
    counts: IntsOut,
) -> int:
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        u = sources[i]
        limit = begin(rules, rows, u)
        queue[0], scores[u], head, tail, hops = u, 1.0, 0, 1, 1
        while head < tail:
            for x in queue[head:tail]:
                for v in neighbours(lists, x):
                    if v >= limit or not beats(rows, 1 / hops, v):
                        break
                    if scores[v] == 0 and allowed[v]:
                        push(rules, rows, u, v, 1 / hops)
            if rows.threshold[0] > 1 / (hops + 1):
                break
            head, tail, hops = tail, _expand(lists, queue, head, tail, 1 / hops, scores), hops + 1
        for x in queue[:tail]:
            scores[x] = 0.0
        counts[i] = end(rules, rows)
    return len(sources)
