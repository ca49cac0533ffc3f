"""The two-hop walk u→z→v, which adds each path's term to the accumulator's entry for v.

Method: for each neighbour z of the source, go through the list of z.

Invariants: every sum adds its terms from the highest id z down, here, in `hub_skipping` and in
`intersection`, so a pair has the same score to the bit however it is reached. A node's norm is
its degree, or with weights their sum, or for a cosine the sum of their squares.

Cost: one step for each path.
"""

from typing import Any, NamedTuple

import numpy as np

from nodesim.families.overlap.sweep import Sweep, add_row, has_row
from nodesim.kernels.arrays import Accumulator, Adjacency, Floats, Ids, IdsOut
from nodesim.kernels.intrinsics import ONE, keep_rolled, prefetch, signed
from nodesim.kernels.jit import helper
from nodesim.kernels.sorted_lists import lower_bound, neighbours, share

NEXT_ENTRIES = 128  # of the next weighted list, asked for early: up to 10% on social graphs


class Walk(NamedTuple):
    first: Adjacency  # u→z
    second: Adjacency  # z→v
    last: Adjacency  # each v's own list of z
    factors: Floats  # what each z's term is multiplied by
    source_norms: Floats
    target_norms: Floats
    normalisation: int
    dot: bool  # whether terms are products of weights, scaled to at most 1


@helper
def look_ahead(walk: Walk, sources: Ids) -> None:
    """Each step from a source to its paths is a cache miss, so take each one source early."""
    prefetch(walk.first.offsets, sources[3])
    prefetch(walk.first.ids, walk.first.offsets[sources[2]])
    prefetch(walk.source_norms, sources[2])
    for z in neighbours(walk.first, sources[1]):
        keep_rolled()
        prefetch(walk.second.offsets, z)
        prefetch(walk.factors, z)


@helper
def count_paths(walk: Walk, start: int, stop: int) -> int:
    """The paths that go on from first.ids[start:stop]."""
    second, paths = walk.second, 0
    for z in walk.first.ids[start:stop]:
        keep_rolled()
        paths += second.offsets[z + 1] - second.offsets[z]
        prefetch(second.ids, second.offsets[z])
        prefetch(second.ids, second.offsets[z + 1] - 1)
        if len(second.weights):
            prefetch(second.weights, second.offsets[z])
            prefetch(second.weights, second.offsets[z] + 8)
    return paths


@helper
def add_paths(
    walk: Walk,
    sweep: Sweep | None,
    accumulator: Accumulator,
    touched: IdsOut,
    start: int,
    stop: int,
    limit: int,
    wanted: int,
) -> int:
    """Walk on from first.ids[start:stop] to the targets below `limit`.

    Up to `wanted` of their ends are noted in `touched`, which needs room for one more list.
    Repeats are left in, as asking whether a target is new makes each cache miss wait for the last.
    """
    second, noted = walk.second, np.uint64(0)
    for entry in range(stop - 1, start - 1, -1):
        z, noting = walk.first.ids[np.uint64(entry)], noted < np.uint64(wanted)
        factor: Any = accumulator.dtype.type(walk.factors[z])
        if sweep is not None and not noting and has_row(sweep, z):
            add_row(sweep, z, factor, limit, accumulator)
            continue
        low, high = second.offsets[z], second.offsets[z + ONE]
        if limit < len(walk.factors):
            high = lower_bound(second.ids, low, high, limit)
        if len(second.weights):
            a = walk.first.weights[entry]
            soon = second.offsets[walk.first.ids[max(entry - 1, start)]]
            for ahead in range(0, NEXT_ENTRIES, 16):
                prefetch(second.ids, soon + ahead)
                prefetch(second.weights, soon + ahead)
                prefetch(second.weights, soon + ahead + 8)
            for path in range(np.uint64(low), np.uint64(high)):
                keep_rolled()
                v = second.ids[path]
                accumulator[v] += share(a, second.weights[path], walk.dot) * factor
                touched[noted] = v
                noted += np.uint64(noting)
        elif noting:
            for path in range(np.uint64(low), np.uint64(high)):
                keep_rolled()
                v = second.ids[path]
                accumulator[v] += factor
                touched[noted] = v
                noted += ONE
        else:
            for path in range(np.uint64(low), np.uint64(high)):
                keep_rolled()
                accumulator[second.ids[path]] += factor
    return min(signed(noted), wanted)
