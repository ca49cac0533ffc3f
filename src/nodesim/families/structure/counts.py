"""Triangles, core numbers, and means over a step of a walk.

Method: a triangle is found once, from its highest id, among the neighbours with lower ids, of which
a node has few. Cores come from peeling off the nodes of least degree (Batagelj and Zaveršnik 2003).

Invariants: values are multiples of 1 / GRID, so sums below two million are exact, and nodes that a
symmetry swaps get the same bits.

Cost: at most edges^1.5 for triangles, and linear in the edges for the rest.
"""

import numpy as np

from nodesim.kernels.arrays import Adjacency, FlagsOut, Floats, FloatsOut, IdsOut, IntsOut
from nodesim.kernels.intrinsics import ROW_BYTES, prefetch, sum_rows
from nodesim.kernels.jit import kernel
from nodesim.kernels.sorted_lists import lower_bound, neighbours

GRID = 2.0**32
COLUMNS, PEAKS = ROW_BYTES // 8, 6


@kernel
def count_triangles(
    lists: Adjacency, first: int, step: int, marks: FlagsOut, counts: IntsOut
) -> None:
    """Add those whose highest id is one of first, first + step and so on."""
    for u in range(first, len(counts), step):
        own = neighbours(lists, u)
        own = own[: lower_bound(own, 0, len(own), u)]
        for v in own:
            marks[v] = True
            prefetch(lists.ids, lists.offsets[v])
        for v in own:
            for w in neighbours(lists, v):
                if w > v:
                    break
                if marks[w]:
                    counts[u], counts[v], counts[w] = counts[u] + 1, counts[v] + 1, counts[w] + 1
        for v in own:
            marks[v] = False


@kernel
def peel(lists: Adjacency, cores: IdsOut, left: IdsOut, queue: IdsOut) -> None:
    """Turn degrees into core numbers. `left` starts as all nodes."""
    count, level = len(left), 0
    while count:
        tail = kept = 0
        for v in left[:count]:
            if cores[v] == level:
                queue[tail], tail = v, tail + 1
            elif cores[v] > level:
                left[kept], kept = v, kept + 1
        head = 0
        while head < tail:
            prefetch(lists.ids, lists.offsets[queue[min(head + 4, tail - 1)]])
            for w in neighbours(lists, queue[head]):
                above = cores[w] > level
                cores[w] -= above
                queue[tail] = w
                tail += above & (cores[w] == level)
            head += 1
        count, level = kept, level + 1


@kernel
def average(
    lists: Adjacency, table: Floats, out: FloatsOut, peaks: FloatsOut, first: int, stop: int
) -> None:
    """Each node's mean of its neighbours' rows, and perhaps the `peaks` of their first columns."""
    for v in range(first, min(stop, len(lists.offsets) - 1)):
        row, count = out[v * COLUMNS :], max(lists.offsets[v + 1] - lists.offsets[v], 1)
        sum_rows(lists, v, table, row)
        for column in range(COLUMNS):
            row[column] = np.rint(row[column] * GRID / count) / GRID
        for column in range(PEAKS if len(peaks) else 0):
            peak = 0.0
            for z in neighbours(lists, v):
                value = table[np.uint64(z * COLUMNS + column)]
                peak = value if value > peak else peak
            peaks[column * (len(lists.offsets) - 1) + v] = peak
