"""Preferential attachment: each source's best targets, and counts of pairs by score.

Method: the score is a product of two strengths (degrees, without weights), so the targets are
sorted once into runs of equal strength, and gone through from the strongest.

Invariants: runs rise in strength, and ids rise within a run, as the tie rule has them.

Cost: k and its own degree for each source; one pass over the distinct strengths for each count.
"""

from typing import NamedTuple

from nodesim.kernels.arrays import Adjacency, Floats, Ids, Ints, IntsOut
from nodesim.kernels.jit import kernel
from nodesim.kernels.selection import Rows, Rules, beats, begin, end, has_room, push
from nodesim.kernels.sorted_lists import neighbours


class ByStrength(NamedTuple):
    source_strengths: Floats
    run_strengths: Floats  # rising
    runs: Adjacency  # the targets of each strength


@kernel
def search(index: ByStrength, rules: Rules, rows: Rows, sources: Ids, counts: IntsOut) -> int:
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        u = sources[i]
        limit = begin(rules, rows, u)
        for run in range(len(index.run_strengths) - 1, -1, -1):
            score = index.source_strengths[u] * index.run_strengths[run]
            if score < rows.threshold[0]:
                break
            for v in neighbours(index.runs, run):
                if v >= limit or not beats(rows, score, v):
                    break
                push(rules, rows, u, v, score)
        counts[i] = end(rules, rows)
    return len(sources)


@kernel
def count_below(
    index: ByStrength, strengths: Floats, repeats: Ints, boundaries: Floats, below: IntsOut
) -> None:
    """For each of `boundaries`, the pairs that score less, among sources of rising `strengths`."""
    for i in range(len(boundaries)):
        run, total = len(index.run_strengths), 0
        for j in range(len(strengths)):
            while run and strengths[j] * index.run_strengths[run - 1] >= boundaries[i]:
                run -= 1
            total += repeats[j] * index.runs.offsets[run]
        below[i] = total


@kernel
def count_each_below(index: ByStrength, sources: Ids, boundaries: Floats, below: IntsOut) -> None:
    """For each source, the targets that score less than its own entry of `boundaries`."""
    for i in range(len(sources)):
        low, high = 0, len(index.run_strengths)
        while low < high:
            run = (low + high) >> 1
            score = index.source_strengths[sources[i]] * index.run_strengths[run]
            if score < boundaries[i]:
                low = run + 1
            else:
                high = run
        below[i] = index.runs.offsets[low]
