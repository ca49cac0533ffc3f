"""Each source's k best targets by an overlap measure, exactly.

Method: this is one row of a sparse matrix product, by Gustavson's method, with pruning.

1. `two_hops` walks from the source through those neighbours that are not hubs, and adds each
   path's term to an accumulator that has an entry for every node.
2. `candidates` reads the touched entries back, adds what the hubs give, and pushes the scores.
   Where much of the accumulator is touched, `sweep` reads all of it by vectors.
3. `hub_skipping` looks along the hubs' lists for targets that share nothing but hubs, and stops
   as soon as none can reach the k-th best score.

Invariants: the accumulator is all 0 between sources. A target is passed over only if an upper
bound on its score is below the threshold, or ties it and loses by id.

Cost: at most the source's two-hop paths; mostly only those that avoid the hubs.
"""

import numpy as np

from nodesim.families.overlap.candidates import FIRST_BLOCK, Scratch, push_touched
from nodesim.families.overlap.hub_skipping import Hubs, open_source, scan_hub, without_hubs
from nodesim.families.overlap.sweep import Sweep, has_row
from nodesim.families.overlap.two_hops import Walk, add_paths, count_paths, look_ahead
from nodesim.kernels.arrays import Accumulator, CountsOut, FloatsOut, Ids, IntsOut
from nodesim.kernels.intrinsics import ONE, keep_rolled
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.selection import Rows, Rules, begin, end, has_room

CACHED_ENTRIES = 100_000  # fit in the second-level cache, where looking ahead only costs
# A source that sweeps anyway walks its hubs too, if they cost under this many times the rest.
HUB_GAIN = 3  # 1 and 8 measured no faster


def _search(
    walk: Walk,
    hubs: Hubs | None,
    sweep: Sweep | None,
    accumulator: Accumulator,
    scratch: Scratch,
    rules: Rules,
    rows: Rows,
    sources: Ids,
    counts: IntsOut,
) -> int:
    """Fill `rows` and `counts` for as many of `sources` as fit, and return how many.

    `accumulator` is all 0 between sources.
    """
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        if len(walk.first.ids) > CACHED_ENTRIES and i + 3 < len(sources):
            look_ahead(walk, sources[i:])
        u = sources[i]
        limit = min(begin(rules, rows, u), len(walk.factors))
        source = open_source(walk, hubs, u, limit, scratch.hub_weights, scratch.hub_factors)
        start, stop = walk.first.offsets[u], walk.first.offsets[u + ONE]
        if source.split < stop:
            paths = count_paths(walk, source.split, stop)
            to_note, sweep_below = paths, 0
            if sweep is not None and paths > limit * sweep.cost + FIRST_BLOCK:
                if _cost(walk, sweep, start, source.split) < HUB_GAIN * paths:
                    source = without_hubs(source, start)
                # A few targets are still noted, to set the threshold before the sweep.
                to_note, sweep_below = FIRST_BLOCK, limit
            noted = add_paths(
                walk, sweep, accumulator, scratch.touched, source.split, stop, limit, to_note
            )
            push_touched(
                walk, hubs, sweep, source, accumulator, scratch, rules, rows, noted, sweep_below
            )
        if hubs is not None:
            for entry in range(source.split - 1, start - 1, -1):
                scan_hub(walk, hubs, source, rules, rows, entry)
        counts[i] = end(rules, rows)
    return len(sources)


# A small graph needs no shortcuts, and its search compiles in half the time.
plain_search = kernel(_search, hubs=None, sweep=None, accumulator=FloatsOut)
# By the type of the accumulator. Counts take a quarter of the cache, and of the time to sweep.
SEARCHES = {
    np.dtype(np.float64): kernel(_search, hubs=Hubs, sweep=Sweep, accumulator=FloatsOut),
    np.dtype(np.uint16): kernel(_search, hubs=Hubs, sweep=Sweep, accumulator=CountsOut),
}


@helper
def _cost(walk: Walk, sweep: Sweep, start: int, stop: int) -> float:
    """What it takes to walk on from first.ids[start:stop], in paths."""
    cost = 0.0
    for z in walk.first.ids[start:stop]:
        keep_rolled()
        length = walk.second.offsets[z + 1] - walk.second.offsets[z]
        cost += len(walk.factors) * sweep.cost if has_row(sweep, z) else length
    return cost
