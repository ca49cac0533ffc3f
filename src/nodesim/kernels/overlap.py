"""The best targets by an overlap measure, exactly, for at most the cost of the two-hop paths.

For each source: walk through the neighbours that are not hubs; finish the targets that were met,
with what the hubs add; then look along the hubs' lists for any others that can still win.
"""

import numpy as np

from nodesim.arrays import CountsOut, FloatsOut, Ids, IntsOut, SumsOut
from nodesim.kernels.candidates import FIRST_BLOCK, Scratch, offer_met
from nodesim.kernels.hubs import Hubs, open_source, scan_hub, without_hubs
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.machine import ONE, keep_rolled
from nodesim.kernels.selection import Rows, Rules, begin, end, has_room
from nodesim.kernels.sweep import Sweep, has_row
from nodesim.kernels.walk import Walk, add_paths, count_paths, look_ahead

CACHED_ENTRIES = 100_000  # fit in the second-level cache, where looking ahead only costs
# Hubs' paths that are worth walking for each other path, so as to sweep whole sums.
HUB_GAIN = 3  # 1 and 8 measured no faster


def _search(
    walk: Walk,
    hubs: Hubs | None,
    sweep: Sweep | None,
    sums: SumsOut,
    scratch: Scratch,
    rules: Rules,
    rows: Rows,
    sources: Ids,
    counts: IntsOut,
) -> int:
    """Fill `rows` and `counts` for as many of `sources` as fit, and return how many.

    `sums` is all 0 between sources.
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
            paths, swept = count_paths(walk, source.split, stop), 0
            if sweep is not None and paths > limit * sweep.cost + FIRST_BLOCK:
                if _cost(walk, sweep, start, source.split) < HUB_GAIN * paths:
                    source = without_hubs(source, start)
                paths, swept = FIRST_BLOCK, limit  # a few paths are still followed, to set the bar
            noted = add_paths(walk, sweep, sums, scratch.met, source.split, stop, limit, paths)
            offer_met(walk, hubs, sweep, source, sums, scratch, rules, rows, noted, swept)
        if hubs is not None:
            for entry in range(source.split - 1, start - 1, -1):
                scan_hub(walk, hubs, source, rules, rows, entry)
        counts[i] = end(rules, rows)
    return len(sources)


# A small graph needs no shortcuts, and its search compiles in half the time.
plain_search = kernel(_search, hubs=None, sweep=None, sums=FloatsOut)
# By the type of the sums. Counts take a quarter of the cache, and of the time to sweep.
SEARCHES = {
    np.dtype(np.float64): kernel(_search, hubs=Hubs, sweep=Sweep, sums=FloatsOut),
    np.dtype(np.uint16): kernel(_search, hubs=Hubs, sweep=Sweep, sums=CountsOut),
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
