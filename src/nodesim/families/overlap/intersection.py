"""The shared neighbours of given pairs: their sums for all overlap measures, or their names.

Method: pairs are sorted by their anchor, the end with more edges. Its neighbours are marked once,
and each partner's shorter list is scanned against the marks. An anchor with few, small partners
is not marked but searched.

Invariants: no mark is set between anchors. Terms are added from the highest id down, as in
`two_hops`.

Cost: the lesser degree for each pair, and the greater once for each anchor.
"""

from typing import NamedTuple

import numpy as np

from nodesim.kernels.arrays import (
    Adjacency,
    Flags,
    FlagsOut,
    Floats,
    FloatsOut,
    Ids,
    IdsOut,
    Ints,
    Words,
    WordsOut,
)
from nodesim.kernels.intrinsics import (
    ONE,
    highest_bit,
    keep_rolled,
    prefetch,
    signed,
)
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.sorted_lists import entry_of, neighbours, share, weight_at

SEARCH_COST = 24  # marks that can be set and cleared in the time of one binary search
SHOWN = 5  # the shared neighbours that an explanation names
AHEAD = 8  # pairs between asking for a list and reading it
HIGH, LOW = np.uint64(32), np.uint64(2**32 - 1)


class Ends(NamedTuple):
    first: Adjacency  # the sources' lists
    last: Adjacency  # the targets' lists


class Groups(NamedTuple):
    """Pairs by anchor."""

    anchors: Ids
    flipped: Flags  # whether the anchor is its pairs' target
    starts: Ints
    keys: Words  # each pair's other end, above its place in the input


class Terms(NamedTuple):
    """The sums that one scan makes: of products, of plain terms, and of terms times a factor."""

    plain: int  # 0 or 1
    scaled: int  # up to 2
    factors: Floats  # a row of `scaled` for no node and then for each, and two to spare
    source_scales: Floats  # what weights are divided by in a product; empty if there is none
    target_scales: Floats


class Scratch(NamedTuple):
    marks: FlagsOut  # all False between anchors
    weights: FloatsOut  # of the anchor's edges, by neighbour
    hits: IdsOut  # the neighbours that a pair shares
    hit_weights: FloatsOut  # of the partner's edges to them


@kernel
def sort_into_buckets(buckets: Ids, partners: Ids, starts: IdsOut, keys: WordsOut) -> None:
    """A counting sort. `starts` has a 0 for each bucket and two more, and gets their starts."""
    for bucket in buckets:
        starts[np.uint64(bucket) + np.uint64(2)] += 1
    total = np.uint32(0)
    for place in range(len(starts)):
        total += starts[place]
        starts[place] = total
    for i in range(len(buckets)):
        after = np.uint64(buckets[i]) + np.uint64(1)
        keys[starts[after]] = np.uint64(partners[i]) << HIGH | np.uint64(i)
        starts[after] += 1


@kernel
def add_shared(ends: Ends, terms: Terms, scratch: Scratch, groups: Groups, sums: FloatsOut) -> None:
    """Fill the wanted sums for each pair, side by side. They start at 0."""
    keys, dot = groups.keys, len(terms.source_scales) > 0
    width = dot + terms.plain + terms.scaled
    for group in range(len(groups.anchors)):
        own, theirs, marked = _open_anchor(ends, scratch, groups, group)
        for j in range(groups.starts[group], groups.starts[group + 1]):
            if marked and not len(own.weights):
                product, (plain, first, second) = 0.0, _add_marked(theirs, terms, scratch, keys, j)
            else:
                found = _shared(own, theirs, scratch, groups, group, j, marked)
                plain, first, second = _add_hits(terms, scratch, found, len(own.weights) > 0)
                product = _product(terms, scratch, groups, group, j, found) if dot else 0.0
            if plain:
                out = sums[signed(keys[j] & LOW) * width :]
                if dot:
                    out[0] = product
                if terms.plain:
                    out[signed(dot)] = plain
                if terms.scaled:
                    out[width - 1] = second
                    out[width - terms.scaled] = first
        _close_anchor(own, scratch, groups.anchors[group], marked)


@helper
def _add_marked(
    theirs: Adjacency, terms: Terms, scratch: Scratch, keys: Words, j: int
) -> tuple[float, float, float]:
    """The sums without weights, in one loop: a neighbour that is not shared adds the first row."""
    low, entry = _partner(theirs, keys, j)
    count, first, second = np.uint64(0), 0.0, 0.0
    while entry > low:
        keep_rolled()
        entry -= ONE
        z = np.uint64(theirs.ids[entry])
        shared = np.uint64(scratch.marks[z])
        row = (z + ONE) * np.uint64(terms.scaled) * shared
        count += shared
        first += terms.factors[row]
        second += terms.factors[row + ONE]
    return float(count), first, second


@helper
def _add_hits(
    terms: Terms, scratch: Scratch, found: int, weighted: bool
) -> tuple[float, float, float]:
    plain, first, second = 0.0, 0.0, 0.0
    for hit in range(found):
        z = scratch.hits[hit]
        part = share(scratch.weights[z], scratch.hit_weights[hit], False) if weighted else 1.0
        plain += part
        first += part * terms.factors[(z + 1) * terms.scaled]
        second += part * terms.factors[(z + 1) * terms.scaled + 1]
    return plain, first, second


@helper
def _product(
    terms: Terms, scratch: Scratch, groups: Groups, group: int, j: int, found: int
) -> float:
    a, b = terms.source_scales, terms.target_scales
    a, b = (b, a) if groups.flipped[group] else (a, b)
    own_scale, their_scale, total = a[groups.anchors[group]], b[groups.keys[j] >> HIGH], 0.0
    for hit in range(found):
        weight = scratch.weights[scratch.hits[hit]] / own_scale
        total += share(weight, scratch.hit_weights[hit] / their_scale, True)
    return total


@kernel
def name_shared(
    ends: Ends,
    factors: Floats,
    dot: bool,
    scratch: Scratch,
    groups: Groups,
    counts: IdsOut,
    names: IdsOut,
    parts: FloatsOut,
) -> None:
    """Count each pair's shared neighbours, and name the SHOWN that add most."""
    for group in range(len(groups.anchors)):
        own, theirs, marked = _open_anchor(ends, scratch, groups, group)
        for j in range(groups.starts[group], groups.starts[group + 1]):
            pair = signed(groups.keys[j] & LOW)
            counts[pair] = _shared(own, theirs, scratch, groups, group, j, marked)
            for seen in range(signed(counts[pair])):
                hit = counts[pair] - 1 - seen
                z = scratch.hits[hit]
                part = factors[z]
                if len(own.weights):
                    part *= share(scratch.weights[z], scratch.hit_weights[hit], dot)
                keep_greatest(names[pair * SHOWN :], parts, seen, z, part)
        _close_anchor(own, scratch, groups.anchors[group], marked)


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


@helper
def _open_anchor(
    ends: Ends, scratch: Scratch, groups: Groups, group: int
) -> tuple[Adjacency, Adjacency, bool]:
    """The anchor's lists and its partners' lists, and whether it paid to mark the anchor's."""
    own, theirs = (ends.last, ends.first) if groups.flipped[group] else (ends.first, ends.last)
    anchor, j, stop = groups.anchors[group], groups.starts[group], groups.starts[group + 1]
    low, high = own.offsets[anchor], own.offsets[anchor + 1]
    unpaid = high - low - SEARCH_COST * (stop - j)
    while unpaid > 0 and j < stop:
        unpaid -= SEARCH_COST * len(neighbours(theirs, signed(groups.keys[j] >> HIGH)))
        j += 1
    if unpaid <= 0:
        for entry in range(np.uint64(low), np.uint64(high)):
            keep_rolled()
            scratch.marks[own.ids[entry]] = True
        if len(own.weights):
            for entry in range(np.uint64(low), np.uint64(high)):
                scratch.weights[own.ids[entry]] = own.weights[entry]
    return own, theirs, unpaid <= 0


@helper
def _close_anchor(own: Adjacency, scratch: Scratch, anchor: int, marked: bool) -> None:
    if marked:
        for entry in range(np.uint64(own.offsets[anchor]), np.uint64(own.offsets[anchor + 1])):
            keep_rolled()
            scratch.marks[own.ids[entry]] = False


@helper
def _partner(theirs: Adjacency, keys: Words, j: int) -> tuple[np.uint64, np.uint64]:
    """Where the list of pair j's partner starts and ends."""
    if j + 2 * AHEAD < len(keys):
        prefetch(theirs.offsets, keys[np.uint64(j + 2 * AHEAD)] >> HIGH)
        soon = theirs.offsets[keys[np.uint64(j + AHEAD)] >> HIGH]
        prefetch(theirs.ids, soon)
        prefetch(theirs.ids, soon + 15)
    partner = keys[np.uint64(j)] >> HIGH
    return np.uint64(theirs.offsets[partner]), np.uint64(theirs.offsets[partner + ONE])


@helper
def _shared(
    own: Adjacency,
    theirs: Adjacency,
    scratch: Scratch,
    groups: Groups,
    group: int,
    j: int,
    marked: bool,
) -> int:
    """Put the neighbours that pair j shares in `hits`, last first, and count them."""
    count = np.uint64(0)
    low, high = _partner(theirs, groups.keys, j)
    while high > low:
        # A bit for each entry: storing the hits as they come would make each load wait.
        start, bits = high - min(high - low, np.uint64(64)), np.uint64(0)
        if marked:
            for entry in range(start, high):
                keep_rolled()
                bits |= np.uint64(scratch.marks[theirs.ids[entry]]) << (entry - start)
        else:
            for entry in range(start, high):
                found = entry_of(own, groups.anchors[group], theirs.ids[entry])
                if found >= 0:
                    scratch.weights[theirs.ids[entry]] = weight_at(own, found)
                    bits |= ONE << (entry - start)
        while bits:
            bit = highest_bit(bits)
            bits ^= ONE << bit
            scratch.hits[count] = theirs.ids[start + bit]
            if len(theirs.weights):
                scratch.hit_weights[count] = theirs.weights[start + bit]
            count += ONE
        high = start
    return signed(count)
