"""Shared neighbours of given pairs.

Pairs are sorted by their anchor, the end with more edges. Its neighbours are marked once, and
each partner's shorter list is scanned against the marks: one scan serves all overlap measures.
An anchor with few, small partners is not marked but searched.
"""

from typing import NamedTuple

import numpy as np

from nodesim.arrays import Adjacency, FlagsOut, Floats, FloatsOut, Ids, IdsOut, Words, WordsOut
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.lists import entry_of, finish, neighbours, share, weight_at

SEARCH_COST = 24  # marks that can be set and cleared in the time of one binary search
SHOWN = 5  # the shared neighbours that an explanation names
HIGH, LOW = np.uint64(32), np.uint64(2**31 - 1)
FLIPPED = np.uint64(2**31)  # the anchor is the pair's target


class Ends(NamedTuple):
    first: Adjacency  # the sources' lists
    last: Adjacency  # the targets' lists
    alike: bool  # whether the two are the same


class Terms(NamedTuple):
    """The sums that one scan makes. A factor for each node follows on for each sum but the first
    `plain` ones, whose factors are all 1; with `dot`, the very first is of products."""

    count: int
    plain: int
    dot: bool
    factors: Floats


class Scratch(NamedTuple):
    marks: FlagsOut  # all False between anchors
    weights: FloatsOut  # of the anchor's edges, by neighbour
    hits: IdsOut  # places in the partner's list


@kernel
def anchor_keys(sources: Ids, targets: Ids, keys: WordsOut) -> None:
    """Words that sort the pairs by anchor, and hold each pair's place."""
    for i in range(len(sources)):
        anchor = np.uint64(min(sources[i], targets[i]))
        keys[i] = anchor << HIGH | np.uint64(targets[i] < sources[i]) * FLIPPED | np.uint64(i)


@kernel
def add_shared(
    ends: Ends,
    terms: Terms,
    scratch: Scratch,
    keys: Words,
    partners: Ids,
    sums: FloatsOut,
) -> None:
    """Fill `terms.count` sums for each pair, side by side. `keys` are sorted."""
    nodes, i = len(scratch.marks), 0
    while i < len(keys):
        own, theirs, anchor, stop, marked = _open_anchor(ends, scratch, keys, partners, i)
        for j in range(i, stop):
            start = theirs.offsets[partners[j]]
            hits = scratch.hits[: _shared(own, theirs, scratch, anchor, partners[j], marked)]
            place = np.int64(keys[j] & LOW) * terms.count
            for term in range(terms.count):
                total, base = 0.0, (term - terms.plain) * nodes
                if base < 0 and not len(own.weights):
                    total = float(len(hits))
                else:
                    for hit in hits:
                        z, part = theirs.ids[start + hit], 1.0
                        if len(own.weights):
                            dot = terms.dot and term == 0
                            part = share(scratch.weights[z], theirs.weights[start + hit], dot)
                        total += part * terms.factors[base + z] if base >= 0 else part
                sums[place + term] = total
        _close_anchor(own, scratch, anchor, marked)
        i = stop


@kernel
def name_shared(
    ends: Ends,
    factors: Floats,
    dot: bool,
    scratch: Scratch,
    keys: Words,
    partners: Ids,
    counts: IdsOut,
    names: IdsOut,
    parts: FloatsOut,
) -> None:
    """Count each pair's shared neighbours, and name the SHOWN that add most."""
    i = 0
    while i < len(keys):
        own, theirs, anchor, stop, marked = _open_anchor(ends, scratch, keys, partners, i)
        for j in range(i, stop):
            start, pair = theirs.offsets[partners[j]], np.int64(keys[j] & LOW)
            hits = scratch.hits[: _shared(own, theirs, scratch, anchor, partners[j], marked)]
            counts[pair] = len(hits)
            for seen in range(len(hits)):
                entry = start + hits[len(hits) - 1 - seen]
                z = theirs.ids[entry]
                part = factors[z]
                if len(own.weights):
                    part *= share(scratch.weights[z], theirs.weights[entry], dot)
                keep_greatest(names[pair * SHOWN :], parts, seen, z, part)
        _close_anchor(own, scratch, anchor, marked)
        i = stop


@helper
def keep_greatest(names: IdsOut, parts: FloatsOut, seen: int, node: int, part: float) -> None:
    """Put `node` among the SHOWN with the greatest parts. Of equals, the first seen leads."""
    place = min(seen, SHOWN)
    while place and parts[place - 1] < part:
        if place < SHOWN:
            names[place], parts[place] = names[place - 1], parts[place - 1]
        place -= 1
    if place < SHOWN:
        names[place], parts[place] = node, part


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
    """The same for pairs across a bipartite graph, with the x of their paths u–x–y–v."""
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


@helper
def _open_anchor(
    ends: Ends, scratch: Scratch, keys: Words, partners: Ids, start: int
) -> tuple[Adjacency, Adjacency, int, int, bool]:
    """Find where the pairs of the anchor at `start` stop, and mark its list if that pays."""
    shift = HIGH if ends.alike else np.uint64(31)
    own, theirs = (ends.last, ends.first) if keys[start] & FLIPPED else (ends.first, ends.last)
    anchor, stop, scanned = np.int64(keys[start] >> HIGH), start, 0
    while stop < len(keys) and keys[stop] >> shift == keys[start] >> shift:
        scanned += len(neighbours(theirs, partners[stop]))
        stop += 1
    marked = len(neighbours(own, anchor)) < SEARCH_COST * scanned
    if marked:
        for z in neighbours(own, anchor):
            scratch.marks[z] = True
        if len(own.weights):
            for entry in range(own.offsets[anchor], own.offsets[anchor + 1]):
                scratch.weights[own.ids[entry]] = own.weights[entry]
    return own, theirs, anchor, stop, marked


@helper
def _close_anchor(own: Adjacency, scratch: Scratch, anchor: int, marked: bool) -> None:
    if marked:
        for z in neighbours(own, anchor):
            scratch.marks[z] = False


@helper
def _shared(
    own: Adjacency, theirs: Adjacency, scratch: Scratch, anchor: int, partner: int, marked: bool
) -> int:
    """Count, and put in `hits`, the places in the partner's list that it shares, last first."""
    listed, count = neighbours(theirs, partner), np.uint64(0)
    if marked:
        for place in range(len(listed) - 1, -1, -1):
            scratch.hits[count] = place
            count += np.uint64(scratch.marks[listed[np.uint64(place)]])
    else:
        for place in range(len(listed) - 1, -1, -1):
            entry = entry_of(own, anchor, listed[place])
            if entry >= 0:
                scratch.weights[listed[place]] = weight_at(own, entry)
                scratch.hits[count] = place
                count += np.uint64(1)
    return np.int64(count)


@kernel
def finish_all(
    step: int, sums: Floats, stride: int, a: Floats, b: Floats, scores: FloatsOut
) -> None:
    for i in range(len(scores)):
        scores[i] = finish(step, sums[np.uint64(i * stride)], a[i], b[i])


@kernel
def weigh_edges(lists: Adjacency, sources: Ids, targets: Ids, weights: FloatsOut) -> None:
    """The weight of each pair's own edge, or 0 where it has none."""
    for i in range(len(sources)):
        entry = entry_of(lists, sources[i], targets[i])
        weights[i] = weight_at(lists, entry) if entry >= 0 else 0.0


@kernel
def shrink_sizes(
    lists: Adjacency, nodes: Ids, others: Ids, lost: Floats, squared: bool, sizes: FloatsOut
) -> None:
    """Take from each node's size the weight `lost` of its edge to the other node."""
    for i in range(len(nodes)):
        part = lost[i] * lost[i] if squared else lost[i]
        if 2 * part <= sizes[i]:
            sizes[i] -= part
            continue
        sizes[i] = 0.0  # subtraction would leave mostly rounding error, so add up the rest
        for entry in range(lists.offsets[nodes[i] + 1] - 1, lists.offsets[nodes[i]] - 1, -1):
            weight = weight_at(lists, entry) - (lost[i] if lists.ids[entry] == others[i] else 0.0)
            sizes[i] += weight * weight if squared else weight
