"""Keeping each source's best targets: the part that all searches share.

A search calls `begin`, then `offer` for each candidate that `beats` the bar, then `end`. The bar
is a score and a node: first the floor, and once k targets are held, the worst of them. Targets
are kept in place in the output, in order when k is small and as a heap when it is large.
"""

from typing import NamedTuple

import numpy as np

from nodesim.arrays import NO_NODE, Adjacency, Flags, Floats, FloatsOut, IdsOut, IntsOut
from nodesim.kernels.jit import helper, keep_rolled
from nodesim.kernels.lists import neighbours

IN_ORDER_UP_TO = 48  # measured on social graphs: beyond this, a heap is faster than insertion
RANKED_AT_ONCE = 32  # comparing all with all takes no branch, and up to here beats insertion
LANES = 16
START, COUNT, BAR_NODE, VISIT = range(4)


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
    barred: IdsOut  # this visit's number at each node that may not be listed, or not again
    bar: FloatsOut
    state: IntsOut


@helper
def has_room(rules: Rules, rows: Rows) -> bool:
    return rows.state[START] + rules.k < len(rows.targets)


@helper
def begin(rules: Rules, rows: Rows, u: int) -> int:
    """Start on source u. No target from the returned number on can be listed."""
    rows.state[COUNT] = 0
    rows.state[VISIT] += 1
    rows.bar[0] = rules.floor
    # A pair that ties with the floor compares its better node first, then its other one.
    if u < rules.floor_better:
        rows.state[BAR_NODE] = NO_NODE
    elif u == rules.floor_better:
        rows.state[BAR_NODE] = rules.floor_other + 1
    else:
        rows.state[BAR_NODE] = rules.floor_better + (u <= rules.floor_other)
    if not rules.with_self:
        rows.barred[u] = rows.state[VISIT]
    if len(rules.links.offsets):
        for v in neighbours(rules.links, u):
            rows.barred[v] = rows.state[VISIT]
    return u if rules.all_mirrored else NO_NODE


@helper
def beats(rows: Rows, score: float, v: int) -> bool:
    return score >= rows.bar[0] and (score > rows.bar[0] or v < rows.state[BAR_NODE])


@helper
def offer(rules: Rules, rows: Rows, u: int, v: int, score: float) -> None:
    """Take a target that beats the bar, if it may be listed."""
    if rows.barred[v] == rows.state[VISIT]:
        return
    if len(rules.mirrored) and v > u and rules.mirrored[u] and rules.mirrored[v]:
        return
    rows.barred[v] = rows.state[VISIT]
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
def offer_all(
    rules: Rules, rows: Rows, u: int, targets: IdsOut, scores: FloatsOut, offered: int, lanes: FloatsOut
) -> None:
    """Offer distinct targets that `begin` has not barred, with few branches. Spoils the arrays."""
    start, held, k = rows.state[START], rows.state[COUNT], rules.k
    plain = rules.all_mirrored or not len(rules.mirrored)
    bar, bar_node = rows.bar[0], rows.state[BAR_NODE]
    if plain and held < k <= LANES and offered >= 2 * LANES:
        least = _score_that_k_reach(scores[:offered], k, lanes)
        if least > bar:
            bar, bar_node = least, NO_NODE
    count = np.uint64(0)
    for i in range(offered):
        keep_rolled()
        v, score = targets[i], scores[i]
        targets[count], scores[count] = v, score
        count += np.uint64(_worse(bar, bar_node, score, v))
    left = np.int64(count)

    done = 0
    if plain and not held and k <= IN_ORDER_UP_TO:
        done = min(left, RANKED_AT_ONCE)
        for i in range(done):
            v, score, place = targets[i], scores[i], 0
            for group in range(0, done, 8):
                for j in range(np.uint64(group), np.uint64(group) + np.uint64(8)):
                    place += _worse(score, v, scores[j], targets[j]) & (j < np.uint64(done))
            slot = np.uint64(start + min(place, k))  # one past the last place is scratch
            rows.targets[slot], rows.scores[slot] = v, score
            rows.barred[v] = rows.state[VISIT]
        rows.state[COUNT] = min(done, k)
        if done >= k:
            rows.bar[0], rows.state[BAR_NODE] = rows.scores[start + k - 1], rows.targets[start + k - 1]
    elif plain and k > IN_ORDER_UP_TO and held + left < k:
        done = left
        free_targets, free_scores = rows.targets[start + held :], rows.scores[start + held :]
        for i in range(left):
            free_targets[i], free_scores[i] = targets[i], scores[i]
            rows.barred[targets[i]] = rows.state[VISIT]
        rows.state[COUNT] = held + left
    for i in range(done, left):
        if beats(rows, scores[i], np.int64(targets[i])):
            offer(rules, rows, u, np.int64(targets[i]), scores[i])


@helper
def _score_that_k_reach(scores: Floats, k: int, lanes: FloatsOut) -> float:
    """Deal the scores into lanes. The k-th best of the lanes' bests leaves few more than k."""
    for lane in range(LANES):
        lanes[lane] = scores[lane]
    for first in range(LANES, len(scores) - LANES + 1, LANES):
        dealt = scores[first:]
        for lane in range(LANES):
            lanes[lane] = dealt[lane] if dealt[lane] > lanes[lane] else lanes[lane]
    least = 0.0
    for lane in range(LANES):
        keep_rolled()
        reached = 0
        for other in range(LANES):
            reached += lanes[other] >= lanes[lane]
        least = max(least, lanes[lane] * (reached >= k))
    return least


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
