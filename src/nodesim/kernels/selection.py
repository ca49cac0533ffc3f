"""Keeping each source's best targets: the part that all searches share.

A search calls `begin`, then `offer` for each candidate that `beats` the bar, then `end`. The bar
is a score and a node: first the floor, and once k targets are held, the worst of them. Targets
are kept in place in the output, in order when k is small and as a heap when it is large.
"""

from typing import NamedTuple

from nodesim.arrays import NO_NODE, Adjacency, Flags, FloatsOut, IdsOut, IntsOut
from nodesim.kernels.jit import helper
from nodesim.kernels.lists import neighbours

IN_ORDER_UP_TO = 48  # measured on social graphs: beyond this, a heap is faster than insertion
START, COUNT, BAR_NODE = range(3)


class Rules(NamedTuple):
    """Which pairs may be listed."""

    k: int
    ranked: bool  # whether each source's targets must come out best first
    with_self: bool
    links: Adjacency  # pairs to leave out; may be empty
    mirrored: Flags  # of two such nodes only the higher number lists the pair; may be empty
    all_mirrored: bool
    floor: float  # no pair may be worse than this score ...
    floor_better: int  # ... with these two nodes
    floor_other: int


class Rows(NamedTuple):
    """One thread's output, and its memory of the current source."""

    targets: IdsOut
    scores: FloatsOut
    barred: IdsOut  # u + 1 at each node that source u may not list
    bar: FloatsOut
    state: IntsOut


@helper
def has_room(rules: Rules, rows: Rows) -> bool:
    return rows.state[START] + rules.k <= len(rows.targets)


@helper
def begin(rules: Rules, rows: Rows, u: int) -> int:
    """Start on source u. No target from the returned number on can be listed."""
    rows.state[COUNT] = 0
    rows.bar[0] = rules.floor
    # A pair that ties with the floor compares its better node first, then its other one.
    if u < rules.floor_better:
        rows.state[BAR_NODE] = NO_NODE
    elif u == rules.floor_better:
        rows.state[BAR_NODE] = rules.floor_other + 1
    else:
        rows.state[BAR_NODE] = rules.floor_better + (u <= rules.floor_other)
    if not rules.with_self:
        rows.barred[u] = u + 1
    if len(rules.links.offsets):
        for v in neighbours(rules.links, u):
            rows.barred[v] = u + 1
    return u if rules.all_mirrored else NO_NODE


@helper
def beats(rows: Rows, score: float, v: int) -> bool:
    return score >= rows.bar[0] and (score > rows.bar[0] or v < rows.state[BAR_NODE])


@helper
def offer(rules: Rules, rows: Rows, u: int, v: int, score: float) -> None:
    """Take a target that beats the bar, if it may be listed."""
    if rows.barred[v] == u + 1:
        return
    if len(rules.mirrored) and v > u and rules.mirrored[u] and rules.mirrored[v]:
        return
    targets, scores, k = rows.targets, rows.scores, rules.k
    start, count = rows.state[START], rows.state[COUNT]
    worst = start
    if k <= IN_ORDER_UP_TO:
        worst = start + k - 1
        place = min(start + count, worst)
        while place > start and _worse(scores[place - 1], targets[place - 1], score, v):
            targets[place], scores[place] = targets[place - 1], scores[place - 1]
            place -= 1
        targets[place], scores[place] = v, score
    elif count < k:
        targets[start + count], scores[start + count] = v, score
        if count + 1 == k:
            _make_heap(targets[start : start + k], scores[start : start + k])
    else:
        _sink(targets[start : start + k], scores[start : start + k], 0, v, score)
    if count + 1 >= k:
        rows.bar[0], rows.state[BAR_NODE] = scores[worst], targets[worst]
    rows.state[COUNT] = min(count + 1, k)


@helper
def end(rules: Rules, rows: Rows) -> int:
    """Close the current source's targets, and count them."""
    start, count = rows.state[START], rows.state[COUNT]
    if rules.ranked and rules.k > IN_ORDER_UP_TO:
        targets, scores = rows.targets[start : start + count], rows.scores[start : start + count]
        _make_heap(targets, scores)
        for last in range(count - 1, 0, -1):
            v, score = targets[last], scores[last]
            targets[last], scores[last] = targets[0], scores[0]
            _sink(targets[:last], scores[:last], 0, v, score)
    rows.state[START] = start + count
    return count


@helper
def _worse(score: float, v: int, other_score: float, other: int) -> bool:
    return (score < other_score) | ((score == other_score) & (v > other))


@helper
def _make_heap(targets: IdsOut, scores: FloatsOut) -> None:
    for place in range(len(targets) // 2 - 1, -1, -1):
        _sink(targets, scores, place, targets[place], scores[place])


@helper
def _sink(targets: IdsOut, scores: FloatsOut, place: int, v: int, score: float) -> None:
    """Put a target at `place` or below it, in a heap that has the worst on top."""
    while 2 * place + 1 < len(targets):
        child = 2 * place + 1
        if child + 1 < len(targets):
            child += _worse(scores[child + 1], targets[child + 1], scores[child], targets[child])
        if not _worse(scores[child], targets[child], score, v):
            break
        targets[place], scores[place] = targets[child], scores[child]
        place = child
    targets[place], scores[place] = v, score
