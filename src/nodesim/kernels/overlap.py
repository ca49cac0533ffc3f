"""The best targets by an overlap measure, exactly, for at most the cost of the two-hop paths.

For each source: walk through the neighbours that are not hubs; finish the targets that were met,
with what the hubs add; then look along the hubs' lists for any others that can still win.
"""

from typing import NamedTuple

import numpy as np

from nodesim.arrays import FloatsOut, Ids, IdsOut, IntsOut
from nodesim.formulas import SUM, TINY
from nodesim.kernels.hubs import SLACK, Hubs, Source, open_source, scan_hub, score_with_hubs
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.lists import finish, neighbours
from nodesim.kernels.machine import LANES, ONE, keep_rolled, lanes_above, signed
from nodesim.kernels.selection import (
    Rows,
    Rules,
    begin,
    end,
    first_bits,
    has_room,
    keep_marked,
    offer_all,
)
from nodesim.kernels.walk import Walk, add_paths, look_ahead

STRIDE = 3 * LANES  # sums that are sifted into one word
# A short first block sets the bar early. The longest, 14 kB, stays in the first-level cache.
FIRST_BLOCK, BLOCK = 3 * STRIDE, 24 * STRIDE
CACHED_ENTRIES = 100_000  # fit in the second-level cache, where looking ahead only costs
WEIGHT_STEPS = 64  # into which a weighted size is cut, in the search for a hopeless sum


class Scratch(NamedTuple):
    sums: FloatsOut  # all 0 between sources
    met: IdsOut  # the end of each path
    targets: IdsOut  # a block of candidates, and STRIDE to spare
    scores: FloatsOut
    lanes: FloatsOut
    hub_weights: FloatsOut
    hub_factors: FloatsOut


@kernel
def search(
    walk: Walk,
    hubs: Hubs,
    scratch: Scratch,
    rules: Rules,
    rows: Rows,
    sources: Ids,
    counts: IntsOut,
) -> int:
    """Fill `rows` and `counts` for as many of `sources` as fit, and return how many."""
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        if len(walk.first.ids) > CACHED_ENTRIES and i + 3 < len(sources):
            look_ahead(walk, sources[i:])
        u = sources[i]
        limit = min(begin(rules, rows, u), len(scratch.sums))
        source = open_source(walk, hubs, u, limit, scratch.hub_weights, scratch.hub_factors)
        start, stop = walk.first.offsets[u], walk.first.offsets[u + ONE]
        if source.split < stop:
            paths = add_paths(walk, scratch.sums, scratch.met, source.split, stop, limit)
            _offer_met(walk, hubs, source, scratch, rules, rows, paths)
        for entry in range(source.split - 1, start - 1, -1):
            scan_hub(walk, hubs, source, rules, rows, entry)
        counts[i] = end(rules, rows)
    return len(sources)


@helper
def _offer_met(
    walk: Walk, hubs: Hubs, source: Source, scratch: Scratch, rules: Rules, rows: Rows, paths: int
) -> None:
    """Finish and offer the targets that the walk met, a block at a time, and clear their sums."""
    sums, met, targets, scores = scratch.sums, scratch.met, scratch.targets, scratch.scores
    if not rules.with_self:
        sums[source.node] = 0.0
    if len(rules.links.offsets):
        for v in neighbours(rules.links, source.node):
            sums[v] = 0.0
    hopeless, first, block = 0.0, 0, FIRST_BLOCK
    while first < paths:
        bar, count = rows.bar[0], min(block, paths - first)
        if bar > TINY:
            hopeless = _hopeless(walk, source, bar, hopeless)
        if paths == source.limit:  # more paths than nodes: looking at every node is less work
            for i in range(np.uint64(count)):
                node = np.uint64(first) + i
                met[i], scores[i], sums[node] = node, sums[node], 0.0
        else:
            met = scratch.met[first:]
            for i in range(np.uint64(count)):
                keep_rolled()
                v = met[i]
                scores[i], sums[v] = sums[v], 0.0
        left = _keep_hopeful(met, targets, scores, count, hopeless)
        if source.mask:
            for i in range(left):
                keep_rolled()
                v = targets[i]
                size = walk.target_sizes[v] if walk.step != SUM else 0.0
                scores[i] = score_with_hubs(
                    walk, hubs, source, v, hubs.masks[v], source.mask, scores[i], size, bar
                )
        elif walk.step != SUM:
            for i in range(left):
                keep_rolled()
                scores[i] = finish(walk.step, scores[i], source.size, walk.target_sizes[targets[i]])
        if left:
            offer_all(
                rules, rows, source.node, targets, scores, left, scratch.lanes, not source.mask
            )
        first, block = first + count, min(2 * block, BLOCK)


@helper
def _keep_hopeful(met: Ids, targets: IdsOut, totals: FloatsOut, count: int, hopeless: float) -> int:
    """This also drops repeats, whose sums were 0 by their turn."""
    kept = np.uint64(0)
    for first in range(0, count, STRIDE):
        bits = np.uint64(0)
        for part in range(0, STRIDE, LANES):
            bits |= lanes_above(totals, first + part, hopeless) << np.uint64(part)
        kept = keep_marked(bits & first_bits(count - first), first, met, targets, totals, kept)
    return signed(kept)


@helper
def _hopeless(walk: Walk, source: Source, bar: float, total: float) -> float:
    """A sum, from `total` up, with which no target of any size can meet the bar."""
    if walk.step == SUM:
        return max(bar / SLACK - source.from_hubs * SLACK, 0.0)
    step = source.size / WEIGHT_STEPS if len(walk.first.weights) else 1.0
    while total < source.size:
        most = total + step + source.from_hubs
        least_size = 1.0 if walk.dot else most
        if finish(walk.step, most, source.size, least_size) * SLACK >= bar:
            break
        total += step
    return total
