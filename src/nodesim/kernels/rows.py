"""Copying found rows into the form that a result needs. Each kernel is one pass over them."""

import numpy as np

from nodesim.kernels.arrays import Adjacency, Floats, FloatsOut, Ids, IdsOut, Ints, IntsOut
from nodesim.kernels.intrinsics import prefetch
from nodesim.kernels.jit import kernel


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


@kernel
def scatter_rows(counts: Ints, targets: Ids, scores: Floats, columns: Ids, out: FloatsOut) -> None:
    """Write listed scores into the rows of a dense block."""
    entry, width = 0, len(out) // max(len(counts), 1)
    for row in range(len(counts)):
        for _ in range(counts[row]):
            out[row * width + columns[targets[entry]]] = scores[entry]
            entry += 1
