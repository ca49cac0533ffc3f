"""Small steps on neighbour lists that the other kernels are made of."""

import numpy as np

from nodesim.kernels.arrays import Adjacency, Floats, FloatsOut, Ids, Words
from nodesim.kernels.jit import helper, kernel, view_helper


@view_helper
def neighbours(lists: Adjacency, node: int) -> Ids:
    return lists.ids[lists.offsets[node] : lists.offsets[node + 1]]


@helper
def weight_at(lists: Adjacency, entry: int) -> float:
    return lists.weights[entry] if len(lists.weights) else 1.0


@helper
def share(a: float, b: float, dot: bool) -> float:
    """What two edges to a shared neighbour have in common."""
    return a * b if dot else min(a, b)


@helper
def lower_bound(
    ordered: Ids | Floats | Words, start: int, stop: int, value: float | np.uint64
) -> int:
    """The first place in ordered[start:stop] that holds at least `value`."""
    count = stop - start
    while count:  # arithmetic in place of a branch, which would go wrong half the time
        half = count >> 1
        start += (count - half) * (ordered[np.uint64(start + half)] < value)
        count = half
    return start


@helper
def entry_of(lists: Adjacency, node: int, neighbour: int) -> int:
    """Where `neighbour` stands in the list of `node`, or -1."""
    stop = lists.offsets[node + 1]
    entry = lower_bound(lists.ids, lists.offsets[node], stop, neighbour)
    return entry if entry < stop and lists.ids[entry] == neighbour else -1


@kernel
def add_up_neighbours(lists: Adjacency, values: Floats, nodes: Ids, totals: FloatsOut) -> None:
    for i in range(len(nodes)):
        total = 0.0
        for z in neighbours(lists, nodes[i]):
            total += values[z]
        totals[i] = total


def matvec(lists: Adjacency, values: Floats, nodes: Ids) -> Floats:
    """For each of `nodes`, the sum of its neighbours' values."""
    totals = np.empty(len(nodes))
    add_up_neighbours(lists, values, nodes, totals)
    return totals
