"""Preferential attachment, from the targets in order of size: no pair is looked at in vain."""

from typing import NamedTuple

from nodesim.arrays import Adjacency, Floats, Ids, Ints, IntsOut
from nodesim.formulas import PRODUCT
from nodesim.kernels.jit import kernel
from nodesim.kernels.lists import finish, neighbours
from nodesim.kernels.selection import Rows, Rules, beats, begin, end, has_room, offer


class BySize(NamedTuple):
    source_sizes: Floats
    run_sizes: Floats  # rising
    runs: Adjacency  # the targets of each size


@kernel
def search(sized: BySize, rules: Rules, rows: Rows, sources: Ids, counts: IntsOut) -> int:
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        u = sources[i]
        limit = begin(rules, rows, u)
        for run in range(len(sized.run_sizes) - 1, -1, -1):
            score = finish(PRODUCT, 0.0, sized.source_sizes[u], sized.run_sizes[run])
            if score < rows.bar[0]:
                break
            for v in neighbours(sized.runs, run):
                if v >= limit or not beats(rows, score, v):
                    break
                offer(rules, rows, u, v, score)
        counts[i] = end(rules, rows)
    return len(sources)


@kernel
def count_below(sized: BySize, sizes: Floats, repeats: Ints, edges: Floats, below: IntsOut) -> None:
    """For each of `edges`, the pairs that score less, among sources of the given rising sizes."""
    for i in range(len(edges)):
        run, total = len(sized.run_sizes), 0
        for j in range(len(sizes)):
            while run and finish(PRODUCT, 0.0, sizes[j], sized.run_sizes[run - 1]) >= edges[i]:
                run -= 1
            total += repeats[j] * sized.runs.offsets[run]
        below[i] = total


@kernel
def count_each_below(sized: BySize, sources: Ids, edges: Floats, below: IntsOut) -> None:
    """For each source, the targets that score less than its own entry of `edges`."""
    for i in range(len(sources)):
        low, high = 0, len(sized.run_sizes)
        while low < high:
            run = (low + high) >> 1
            score = finish(PRODUCT, 0.0, sized.source_sizes[sources[i]], sized.run_sizes[run])
            if score < edges[i]:
                low = run + 1
            else:
                high = run
        below[i] = sized.runs.offsets[low]
