"""Small steps on neighbour lists that the other kernels are made of."""

import numpy as np

from nodesim import formulas
from nodesim.arrays import Adjacency, Floats, FloatsOut, Ids, IdsOut, Ints, IntsOut
from nodesim.kernels.jit import helper, kernel, view_helper
from nodesim.kernels.machine import prefetch

finish = helper(formulas.finish)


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
def lower_bound(ordered: Ids | Floats, start: int, stop: int, value: float) -> int:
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


@kernel
def spell_out(
    sources: Ids, counts: Ints, targets: Ids, source_names: Ints, target_names: Ints, out: IntsOut
) -> None:
    """Write three columns, end to end: each row's source and target by name, and its rank."""
    rows, row = len(targets), 0
    for i in range(rows):
        out[rows + i] = target_names[targets[i]]
    for i in range(len(sources)):
        name = source_names[sources[i]]
        for rank in range(1, counts[i] + 1):
            out[np.uint64(row)], out[np.uint64(2 * rows + row)] = name, rank
            row += 1


@kernel
def hand_out(
    found: Adjacency,
    kinds: Ids,
    sources: Ids,
    k: int,
    with_self: bool,
    counts: IntsOut,
    targets: IdsOut,
    scores: FloatsOut,
) -> int:
    """Give each source the first k targets that were found for its kind, less itself."""
    used = 0
    for i in range(len(sources)):
        if i + 8 < len(sources):
            prefetch(found.offsets, kinds[i + 8])
            prefetch(found.ids, found.offsets[kinds[i + 4]])
            prefetch(found.weights, found.offsets[kinds[i + 4]])
        start = used
        for entry in range(found.offsets[kinds[i]], found.offsets[kinds[i] + 1]):
            if used - start < k and (with_self or found.ids[entry] != sources[i]):
                targets[used], scores[used] = found.ids[entry], found.weights[entry]
                used += 1
        counts[i] = used - start
    return used
