"""Keeping each source's k best targets: the part that all searches share.

Method: a search calls `begin`, then `push` for each candidate that `beats` the threshold, then
`end`. Targets are kept in place in the output, in order when k is small and as a heap when it is
large.

Invariants: the threshold is a score and a node id, as of equal scores the lower id wins. It starts
as the query's own and, once k targets are held, is the worst of them. It never falls, so a search
may skip any target whose score is bounded below it.

Cost: a push takes k / 16 vector steps, or log k on the heap.
"""

from typing import NamedTuple

import numpy as np

from nodesim.kernels.arrays import (
    NO_NODE,
    TINY,
    Adjacency,
    Flags,
    Floats,
    FloatsOut,
    Ids,
    IdsOut,
    IntsOut,
)
from nodesim.kernels.intrinsics import (
    LANES,
    ONE,
    count_bits,
    insert_lane,
    keep_rolled,
    lanes_above,
    lanes_at_least,
    lanes_below,
    lowest_bit,
    narrowed,
    signed,
)
from nodesim.kernels.jit import helper, kernel, rare_helper
from nodesim.kernels.sorted_lists import neighbours

IN_ORDER_UP_TO = 3 * LANES  # at k = 100 the heap measured 8% faster
SLACK = 1 + 1e-9  # lifts a bound clear of any rounding in the score that it bounds
START, COUNT, THRESHOLD_NODE, VISIT = range(4)


class Rules(NamedTuple):
    """Which pairs may be listed."""

    k: int
    ranked: bool  # whether each source's targets must come out best first
    with_self: bool
    links: Adjacency  # pairs to leave out; may be empty
    mirrored: Flags  # a pair of two such nodes is listed once, by the higher id; may be empty
    all_mirrored: bool
    threshold: float  # no pair may be worse than this score ...
    threshold_better: int  # ... between this lower id
    threshold_other: int  # ... and this higher one


class Rows(NamedTuple):
    """One thread's output, and its memory of the current source."""

    targets: IdsOut
    scores: FloatsOut
    excluded: IdsOut  # this visit's number at each node that may not be listed, or not again
    threshold: FloatsOut
    state: IntsOut


@helper
def has_room(rules: Rules, rows: Rows) -> bool:
    return rows.state[START] + rules.k + LANES < len(rows.targets)


@helper
def begin(rules: Rules, rows: Rows, u: int) -> int:
    """Start on source u. No target from the returned number on can be listed."""
    rows.state[COUNT] = 0
    rows.state[VISIT] += 1
    rows.threshold[0] = rules.threshold
    # A pair that ties with the threshold compares its better node first, then its other one.
    if u < rules.threshold_better:
        rows.state[THRESHOLD_NODE] = NO_NODE
    elif u == rules.threshold_better:
        rows.state[THRESHOLD_NODE] = rules.threshold_other + 1
    else:
        rows.state[THRESHOLD_NODE] = rules.threshold_better + (u <= rules.threshold_other)
    if not rules.with_self:
        rows.excluded[u] = rows.state[VISIT]
    if len(rules.links.offsets):
        for v in neighbours(rules.links, u):
            rows.excluded[v] = rows.state[VISIT]
    return u if rules.all_mirrored else NO_NODE


@helper
def beats(rows: Rows, score: float, v: int) -> bool:
    return score >= rows.threshold[0] and (
        score > rows.threshold[0] or v < rows.state[THRESHOLD_NODE]
    )


@helper
def push(rules: Rules, rows: Rows, u: int, v: int, score: float) -> None:
    """Take a target that beats the threshold, if it may be listed."""
    if rows.excluded[v] == rows.state[VISIT]:
        return
    if len(rules.mirrored) and v > u and rules.mirrored[u] and rules.mirrored[v]:
        return
    rows.excluded[v] = rows.state[VISIT]
    if rules.k <= IN_ORDER_UP_TO:
        _insert(rows, rules.k, v, score)
        return
    start, count, k = rows.state[START], rows.state[COUNT], rules.k
    targets, scores = rows.targets[start : start + k], rows.scores[start : start + k]
    if count < k:
        targets[count], scores[count] = v, score
        if count + 1 == k:
            make_heap(targets, scores)
    else:
        sink(targets, scores, 0, v, score)
    _hold(rows, k, count + 1, start)


@helper
def _insert(rows: Rows, k: int, v: int, score: float) -> None:
    """Put a target in its place, without a branch. One that is too poor lands past the k-th."""
    start, count, node = rows.state[START], rows.state[COUNT], narrowed(v)
    for first in range(start, start + k, LANES):
        keep_rolled()
        before = _better(rows.targets, rows.scores, first, score, node)
        before &= first_bits(max(start + count - first, 0))
        node = insert_lane(rows.targets, first, before, node)
        score = insert_lane(rows.scores, first, before, score)
    _hold(rows, k, count + 1, start + k - 1)


@helper
def _hold(rows: Rows, k: int, count: int, worst: int) -> None:
    rows.state[COUNT] = min(count, k)
    if count >= k:
        rows.threshold[0], rows.state[THRESHOLD_NODE] = rows.scores[worst], rows.targets[worst]


@helper
def push_all(
    rules: Rules,
    rows: Rows,
    u: int,
    targets: IdsOut,
    scores: FloatsOut,
    count: int,
    lanes: FloatsOut,
    last: bool,
) -> None:
    """Push `count` distinct targets that `begin` has not excluded, with few branches.

    Their scores are above 0, and with `last` none of them will be pushed again. Spoils the two
    arrays, which must have 2 * LANES to spare.
    """
    start, held, k = rows.state[START], rows.state[COUNT], rules.k
    done, plain = 0, rules.all_mirrored or not len(rules.mirrored)
    if plain and k > IN_ORDER_UP_TO and held + count < k:
        if rules.threshold > TINY:
            count = _keep_better(
                targets, scores, count, rows.threshold[0], rows.state[THRESHOLD_NODE]
            )
        free_targets, free_scores = rows.targets[start + held :], rows.scores[start + held :]
        for i in range(count):
            free_targets[i], free_scores[i] = targets[i], scores[i]
        rows.state[COUNT], done = held + count, count
    elif plain and not held and k <= LANES and rules.threshold <= TINY:
        if count > 2 * LANES:
            reached = _reached_by(k, scores, count, lanes)
            count = _keep_better(targets, scores, count, reached, NO_NODE)
        done = min(count, 2 * LANES)
        _rank(rows, k, targets, scores, done)
    for i in range(0 if last else done):
        keep_rolled()
        rows.excluded[targets[i]] = rows.state[VISIT]
    for first in range(done, count, LANES):
        bits = _better(targets, scores, first, rows.threshold[0], rows.state[THRESHOLD_NODE])
        bits &= first_bits(count - first)
        while bits:
            i = np.uint64(first) + lowest_bit(bits)
            bits &= bits - ONE
            if plain and k <= IN_ORDER_UP_TO:
                _insert(rows, k, targets[i], scores[i])
                if not last:
                    rows.excluded[targets[i]] = rows.state[VISIT]
            elif beats(rows, scores[i], targets[i]):
                push(rules, rows, u, targets[i], scores[i])


@helper
def first_bits(count: int) -> np.uint64:
    return (ONE << np.uint64(min(count, 63))) - ONE


@helper
def _better(targets: Ids, scores: Floats, first: int, score: float, v: int) -> np.uint64:
    """A bit for each of LANES targets that is better than v with this score."""
    wins_a_tie = lanes_below(targets, first, narrowed(min(v, NO_NODE)))
    return lanes_above(scores, first, score) | (lanes_at_least(scores, first, score) & wins_a_tie)


@helper
def _keep_better(targets: IdsOut, scores: FloatsOut, count: int, score: float, v: int) -> int:
    kept = np.uint64(0)
    for first in range(0, count, 2 * LANES):
        bits = _better(targets, scores, first, score, v)
        bits |= _better(targets, scores, first + LANES, score, v) << np.uint64(LANES)
        kept = keep_marked(bits & first_bits(count - first), first, targets, targets, scores, kept)
    return signed(kept)


@helper
def keep_marked(
    bits: np.uint64, first: int, nodes: Ids, targets: IdsOut, scores: FloatsOut, kept: np.uint64
) -> np.uint64:
    """Move the marked nodes from `first` on, with their scores, behind the `kept` ones."""
    while bits:
        i = np.uint64(first) + lowest_bit(bits)
        bits &= bits - ONE
        targets[kept], scores[kept] = nodes[i], scores[i]
        kept += ONE
    return kept


@helper
def _reached_by(k: int, scores: Floats, count: int, lanes: FloatsOut) -> float:
    """Deal the scores into lanes. The k-th best of the lanes' bests leaves few more than k."""
    for lane in range(LANES):
        best = 0.0
        for i in range(np.uint64(lane), np.uint64(count // LANES * LANES), np.uint64(LANES)):
            keep_rolled()
            best = scores[i] if scores[i] > best else best
        lanes[lane] = best
    least = 0.0
    for lane in range(LANES):
        keep_rolled()
        reached = lanes[lane] * (count_bits(lanes_at_least(lanes, 0, lanes[lane])) >= k)
        least = reached if reached > least else least
    return least


@helper
def _rank(rows: Rows, k: int, targets: Ids, scores: Floats, count: int) -> None:
    """Hold the best k of up to 2 * LANES targets: each one's place is the number that beat it."""
    start, present = rows.state[START], first_bits(count)
    for i in range(count):
        keep_rolled()
        v, score = targets[i], scores[i]
        bits = _better(targets, scores, 0, score, v)
        if count > LANES:
            bits |= _better(targets, scores, LANES, score, v) << np.uint64(LANES)
        slot = np.uint64(start + min(count_bits(bits & present), k))  # one past the last is scratch
        rows.targets[slot], rows.scores[slot] = v, score
    _hold(rows, k, count, start + k - 1)


@helper
def end(rules: Rules, rows: Rows) -> int:
    """Close the current source's targets, and count them."""
    start, count = rows.state[START], rows.state[COUNT]
    if rules.ranked and rules.k > IN_ORDER_UP_TO:
        heap_sort(rows.targets[start : start + count], rows.scores[start : start + count])
    rows.state[START] = start + count
    return count


@helper
def _worse(score: float, v: int, other_score: float, other: int) -> bool:
    return (score < other_score) | ((score == other_score) & (v > other))


@rare_helper
def heap_sort(targets: IdsOut, scores: FloatsOut) -> None:
    make_heap(targets, scores)
    for last in range(len(targets) - 1, 0, -1):
        v, score = targets[last], scores[last]
        targets[last], scores[last] = targets[0], scores[0]
        sink(targets[:last], scores[:last], 0, v, score)


@rare_helper
def make_heap(targets: IdsOut, scores: FloatsOut) -> None:
    for place in range(len(targets) // 2 - 1, -1, -1):
        sink(targets, scores, place, targets[place], scores[place])


@rare_helper
def sink(targets: IdsOut, scores: FloatsOut, place: int, v: int, score: float) -> None:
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


@kernel
def select_from_rows(
    scores: Floats, targets: Ids, rules: Rules, rows: Rows, sources: Ids, counts: IntsOut
) -> int:
    """The search of a measure that has no better one: `scores` has a row for each source."""
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        limit, row = begin(rules, rows, sources[i]), scores[i * len(targets) :]
        for j in range(len(targets)):
            if beats(rows, row[j], targets[j]) and targets[j] < limit:
                push(rules, rows, sources[i], targets[j], row[j])
        counts[i] = end(rules, rows)
    return len(sources)


@kernel
def select_from_lists(
    lists: Adjacency, allowed: Flags, rules: Rules, rows: Rows, sources: Ids, counts: IntsOut
) -> int:
    """The same for rows that are mostly 0: `lists` has each source's targets and scores."""
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        limit = begin(rules, rows, sources[i])
        for entry in range(lists.offsets[i], lists.offsets[i + 1]):
            v = lists.ids[entry]
            if beats(rows, lists.weights[entry], v) and v < limit and allowed[v]:
                push(rules, rows, sources[i], v, lists.weights[entry])
        counts[i] = end(rules, rows)
    return len(sources)
