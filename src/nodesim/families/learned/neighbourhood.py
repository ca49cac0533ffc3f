"""What lies within two or three hops of a node: the steps that features and candidates share.

Method: `expand` walks two hops from a source, and keeps for each node y that it reaches a record
of the sums over the paths u–x–y. `fill_ball` is a breadth-first search that stops at a budget.

Invariants: records and ball entries are all 0 between sources. No path of three hops leads through
a node with more than HUB edges, whichever end it is walked from.

Cost: the source's two-hop paths, and BALL_EDGES for a ball.
"""

from typing import NamedTuple

import numpy as np

from nodesim.families.learned.embedding import Embedding
from nodesim.kernels.arrays import (
    Adjacency,
    CountsOut,
    FlagsOut,
    Floats,
    FloatsOut,
    Ids,
    IdsOut,
    SinglesOut,
    WordsOut,
    aligned_zeros,
)
from nodesim.kernels.intrinsics import WIDE, keep_rolled, signed
from nodesim.kernels.jit import helper, rare_helper
from nodesim.kernels.sorted_lists import lower_bound, neighbours, weight_at

HUB = 4096  # such a node says almost nothing about a pair, and would make the work quadratic
BALL_EDGES = 160
LOOKUP_COST = 40  # of a binary search, in entries of a list that are passed in that time
COUNT, ROOTS, WALK, OWN = range(4)  # in a record; OWN is the weight of the edge from the source
RECORD = 4
SUMS = 16  # rows with a lane for each target


class View(NamedTuple):
    """An undirected graph, with what the features need to know about each node."""

    lists: Adjacency  # weights have a mean of 1
    roots: Floats  # 1 / √degree
    shares: Floats  # 1 / strength
    log_shares: Floats  # 1 / ln degree
    components: Ids
    embedding: Embedding
    facts: SinglesOut  # for each node; the last three are NaN until they are needed


class Scratch(NamedTuple):
    records: FloatsOut
    touched: IdsOut
    near: FlagsOut  # whether a node has a record
    entries: IdsOut  # of a target's list
    lanes_at: WordsOut  # for each node, a bit for each of the current targets that it is next to
    balls: FloatsOut  # two rows of a flow for each node
    hops: IdsOut  # laid out alike
    queues: IdsOut  # two rows
    counts: CountsOut
    sums: FloatsOut


def new_scratch(count: int) -> Scratch:
    return Scratch(
        aligned_zeros(RECORD * count),
        np.empty(count + 1, np.uint32),
        np.zeros(count, np.bool_),
        np.empty(count + 1, np.uint32),
        np.zeros(count, np.uint64),
        np.zeros(2 * count),
        np.zeros(2 * count, np.uint32),
        np.empty(2 * BALL_EDGES + 4, np.uint32),
        aligned_zeros(2 * WIDE, np.uint16),
        aligned_zeros(SUMS * WIDE),
    )


@helper
def degree_of(lists: Adjacency, node: int) -> int:
    return lists.offsets[node + 1] - lists.offsets[node]


@rare_helper
def expand(view: View, scratch: Scratch, u: int) -> int:
    """Fill the records, and return how many nodes are in `touched`."""
    lists, records, count = view.lists, scratch.records, np.uint64(0)
    for first in range(lists.offsets[u], lists.offsets[u + 1]):
        x, weight = lists.ids[first], weight_at(lists, first)
        records[RECORD * x + OWN] = weight
        if degree_of(lists, x) > HUB:
            continue
        root, reach = view.roots[x], weight * view.shares[x]
        for entry in range(np.uint64(lists.offsets[x]), np.uint64(lists.offsets[x + 1])):
            keep_rolled()
            y = scratch.touched[count] = lists.ids[entry]
            at = np.uint64(y) * np.uint64(RECORD)
            count += np.uint64(records[at] == 0)
            records[at] += 1
            records[at + np.uint64(ROOTS)] += root
            records[at + np.uint64(WALK)] += reach * weight_at(lists, entry)
    return signed(count)


@rare_helper
def clear(view: View, scratch: Scratch, u: int, count: int) -> None:
    for y in scratch.touched[:count]:
        for part in range(RECORD):
            scratch.records[np.uint64(RECORD * y + part)] = 0.0
    for x in neighbours(view.lists, u):
        scratch.records[RECORD * x + OWN] = 0.0


@rare_helper
def widen(view: View, scratch: Scratch, u: int, count: int) -> int:
    """Add the rest of the source's neighbours to `touched`, and mark all that are in it as near."""
    for x in neighbours(view.lists, u):
        scratch.touched[count] = x
        count += scratch.records[RECORD * x + COUNT] == 0
    for y in scratch.touched[:count]:
        scratch.near[y] = True
    return count


@rare_helper
def near_entries(view: View, scratch: Scratch, v: int, count: int) -> int:
    """Fill `entries` with the places of the `count` near nodes in the list of v. Counts them."""
    own, found = neighbours(view.lists, v), np.uint64(0)
    if len(own) > LOOKUP_COST * count:
        for y in scratch.touched[:count]:
            place = scratch.entries[found] = min(lower_bound(own, 0, len(own), y), len(own) - 1)
            found += np.uint64(own[place] == y)
    else:
        for place in range(len(own)):
            keep_rolled()
            scratch.entries[found] = place
            found += np.uint64(scratch.near[own[place]])
    return signed(found)


@rare_helper
def fill_ball(view: View, scratch: Scratch, u: int, row: int) -> int:
    """Send a flow outwards from u for as many whole hops as fit. Returns the nodes reached."""
    lists, first = view.lists, row * len(view.roots)
    flows, hops, queue = (
        scratch.balls[first:],
        scratch.hops[first:],
        scratch.queues[row * (BALL_EDGES + 2) :],
    )
    queue[0], flows[u], hops[u], head, tail, spent = u, 1.0, 1, 0, 1, 0
    while head < tail:
        for x in queue[head:tail]:
            spent += degree_of(lists, x)
        if spent > BALL_EDGES:
            break
        level, head = queue[head:tail], tail
        for x in level:
            for entry in range(lists.offsets[x], lists.offsets[x + 1]):
                y = lists.ids[entry]
                if hops[y] == 0:
                    hops[y], queue[tail], tail = hops[x] + 1, y, tail + 1
                if hops[y] > hops[x]:
                    flows[y] += flows[x] * view.shares[x] * weight_at(lists, entry)
    return tail


@rare_helper
def clear_ball(view: View, scratch: Scratch, row: int, count: int) -> None:
    for y in scratch.queues[row * (BALL_EDGES + 2) :][:count]:
        scratch.balls[row * len(view.roots) + y] = scratch.hops[row * len(view.roots) + y] = 0
