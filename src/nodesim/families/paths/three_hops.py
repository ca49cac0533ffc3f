"""Sums over the paths u→x→y→v on four distinct nodes.

Method: paths are merged at y. A target that is itself a neighbour of u must lose the paths in
which it stood as x. The greatest term at each y is held apart, so that taking a term out never
cancels a sum to noise.

Invariants: the scratch arrays are all 0 between sources.

Cost: a source's two-hop paths, plus the edges of the nodes at their ends.
"""

from typing import NamedTuple

import numpy as np

from nodesim.families.overlap.intersection import SHOWN, keep_greatest
from nodesim.kernels.arrays import Adjacency, Floats, FloatsOut, Ids, IdsOut, IntsOut
from nodesim.kernels.intrinsics import signed
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.selection import Rows, Rules, beats, begin, end, has_room, push
from nodesim.kernels.sorted_lists import entry_of, neighbours, weight_at


class Paths(NamedTuple):
    outgoing: Adjacency
    incoming: Adjacency
    final: Adjacency  # y→v, for the targets that may be listed
    factors: Floats  # of each node as x or y
    source_factors: Floats
    target_factors: Floats


class Scratch(NamedTuple):
    """All 0 between sources, apart from the two lists."""

    firsts: FloatsOut  # by x
    greatest: FloatsOut  # by y
    others: FloatsOut  # by y
    accumulator: FloatsOut  # by v
    middles: IdsOut
    touched: IdsOut


@kernel
def search(
    paths: Paths, scratch: Scratch, rules: Rules, rows: Rows, sources: Ids, counts: IntsOut
) -> int:
    final, accumulator = paths.final, scratch.accumulator
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        u = sources[i]
        begin(rules, rows, u)
        middles = scratch.middles[: two_hops(paths, scratch, u)]
        count = np.uint64(0)
        for y in middles:
            reach = (scratch.greatest[y] + scratch.others[y]) * paths.factors[y]
            for entry in range(np.uint64(final.offsets[y]), np.uint64(final.offsets[y + 1])):
                v = final.ids[entry]
                scratch.touched[count] = v
                count += np.uint64(accumulator[v] == 0)
                accumulator[v] += reach * weight_at(final, entry)
        for v in scratch.touched[: signed(count)]:
            score = accumulator[v] * paths.source_factors[u] * paths.target_factors[v]
            accumulator[v] = 0.0
            if v != u and beats(rows, score, v):
                if scratch.firsts[v]:
                    score = last_hop(paths, scratch, u, v)
                if beats(rows, score, v):
                    push(rules, rows, u, v, score)
        forget(paths, scratch, u, middles)
        counts[i] = end(rules, rows)
    return len(sources)


@kernel
def score_pairs(paths: Paths, scratch: Scratch, sources: Ids, targets: Ids, out: FloatsOut) -> None:
    """Pairs with one source should stand together."""
    i = 0
    while i < len(sources):
        u = sources[i]
        middles = scratch.middles[: two_hops(paths, scratch, u)]
        while i < len(sources) and sources[i] == u:
            out[i] = last_hop(paths, scratch, u, targets[i]) if targets[i] != u else 0.0
            i += 1
        forget(paths, scratch, u, middles)


@kernel
def score_small_pairs(paths: Paths, sources: Ids, targets: Ids, out: FloatsOut) -> None:
    """For ends with few edges beside a hub: look up an edge for each two of their neighbours."""
    outgoing, incoming = paths.outgoing, paths.incoming
    for i in range(len(sources)):
        u, v, total = sources[i], targets[i], 0.0
        for first in range(outgoing.offsets[u], outgoing.offsets[u + 1]):
            for last in range(incoming.offsets[v], incoming.offsets[v + 1]):
                x, y = outgoing.ids[first], incoming.ids[last]
                if x != v and y != u and x != y and u != v:
                    middle = entry_of(outgoing, x, y)
                    if middle >= 0:
                        ends = weight_at(outgoing, first) * weight_at(incoming, last)
                        total += (
                            ends * weight_at(outgoing, middle) * paths.factors[x] * paths.factors[y]
                        )
        out[i] = total


@helper
def two_hops(paths: Paths, scratch: Scratch, u: int) -> int:
    outgoing, count = paths.outgoing, 0
    for first in range(outgoing.offsets[u], outgoing.offsets[u + 1]):
        x = outgoing.ids[first]
        reach = weight_at(outgoing, first) * paths.factors[x]
        scratch.firsts[x] = reach
        for entry in range(outgoing.offsets[x], outgoing.offsets[x + 1]):
            y = outgoing.ids[entry]
            if y != u:
                term, greatest = reach * weight_at(outgoing, entry), scratch.greatest[y]
                scratch.middles[count] = y
                count += greatest == 0
                scratch.greatest[y] = max(term, greatest)
                scratch.others[y] += min(term, greatest)
    return count


@helper
def last_hop(paths: Paths, scratch: Scratch, u: int, v: int) -> float:
    outgoing, incoming = paths.outgoing, paths.incoming
    back, stop = outgoing.offsets[v], outgoing.offsets[v + 1]
    total = 0.0
    for entry in range(incoming.offsets[v], incoming.offsets[v + 1]):
        y = incoming.ids[entry]
        greatest = scratch.greatest[y]
        if greatest == 0:
            continue
        if scratch.firsts[v]:
            while back < stop and outgoing.ids[back] < y:
                back += 1
            if back < stop and outgoing.ids[back] == y:
                greatest -= scratch.firsts[v] * weight_at(outgoing, back)
        total += (greatest + scratch.others[y]) * paths.factors[y] * weight_at(incoming, entry)
    return total * paths.source_factors[u] * paths.target_factors[v]


@helper
def forget(paths: Paths, scratch: Scratch, u: int, middles: Ids) -> None:
    for x in neighbours(paths.outgoing, u):
        scratch.firsts[x] = 0.0
    for y in middles:
        scratch.greatest[y] = scratch.others[y] = 0.0


@kernel
def name_first_steps(
    lists: Adjacency,
    factors: Floats,
    reach: FloatsOut,
    sources: Ids,
    targets: Ids,
    counts: IdsOut,
    names: IdsOut,
    parts: FloatsOut,
) -> None:
    """For pairs across a bipartite graph, count and name the x of their paths u–x–y–v."""
    for i in range(len(sources)):
        u, v, seen = sources[i], targets[i], 0
        for entry in range(lists.offsets[v], lists.offsets[v + 1]):
            reach[lists.ids[entry]] = weight_at(lists, entry) * factors[lists.ids[entry]]
        reach[u] = 0.0
        for first in range(lists.offsets[u], lists.offsets[u + 1]):
            x, part = lists.ids[first], 0.0
            for entry in range(lists.offsets[x], lists.offsets[x + 1]):
                part += reach[lists.ids[entry]] * weight_at(lists, entry)
            if part and x != v:
                part *= weight_at(lists, first) * factors[x]
                keep_greatest(names[i * SHOWN :], parts, seen, x, part)
                seen += 1
        counts[i] = seen
        for y in neighbours(lists, v):
            reach[y] = 0.0


@kernel
def name_paths(
    paths: Paths,
    reach: FloatsOut,
    sources: Ids,
    targets: Ids,
    counts: IdsOut,
    firsts: IdsOut,
    seconds: IdsOut,
    parts: FloatsOut,
) -> None:
    """For each pair, the x and the y of the SHOWN paths that add most."""
    outgoing, incoming = paths.outgoing, paths.incoming
    for i in range(len(sources)):
        u, v, seen = sources[i], targets[i], 0
        for entry in range(incoming.offsets[v], incoming.offsets[v + 1]):
            reach[incoming.ids[entry]] = (
                weight_at(incoming, entry) * paths.factors[incoming.ids[entry]]
            )
        reach[u] = 0.0
        for first in range(outgoing.offsets[u], outgoing.offsets[u + 1]):
            x = outgoing.ids[first]
            for entry in range(outgoing.offsets[x], outgoing.offsets[x + 1]):
                part = reach[outgoing.ids[entry]] * weight_at(outgoing, entry)
                if part and x != v:
                    part *= weight_at(outgoing, first) * paths.factors[x]
                    keep_greatest(firsts[i * SHOWN :], parts, seen, x, part)
                    keep_greatest(
                        seconds[i * SHOWN :], parts[SHOWN:], seen, outgoing.ids[entry], part
                    )
                    seen += 1
        counts[i] = min(seen, SHOWN)
        for y in neighbours(incoming, v):
            reach[y] = 0.0
