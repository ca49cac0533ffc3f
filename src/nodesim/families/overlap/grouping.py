"""A source's unlinked targets in groups that score alike, for several overlap measures at once.

Method: one walk of two hops gives each target that it reaches a slot, with the count of its paths
and two sums of terms. Most targets have one path. By a sum, those through one neighbour score
alike. By a count, all with one count and one norm do, and these make a cell.

The longest list of a source, its base, is not walked. Its targets are marked and counted once for
all the sources in a row that have this base, and the walk only takes away those that it reaches.

Invariants: the graph has no weights. Slots are numbered on from source to source, so an earlier
number means "not reached" and nothing needs clearing. `cells` is all 0 between sources.

Cost: a source's two-hop paths apart from its base, plus the graph's distinct norms.
"""

from typing import NamedTuple

import numpy as np

from nodesim.kernels.arrays import Adjacency, Floats, FloatsOut, Ids, IdsOut, IntsOut
from nodesim.kernels.intrinsics import (
    ONE,
    WIDE,
    keep_rolled,
    lowest_bit,
    prefetch,
    signed,
    wide_above,
)
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.sorted_lists import neighbours

COUNTS = 16  # cells for each norm; a target with as many paths stands alone
COUNTED = 0xFFFE_FFFE_FFFE_FFFE  # of 64 cells; those for the count 0 take what is not counted
SLOT = 3  # the count and the two sums
NEXT_SLOT, BASE, BASE_NORMS, SUMS_USED, COUNTS_USED = range(5)
FIRST_SLOT, LAST_SLOT = 1, 2**32 - 1


class Walk(NamedTuple):
    first: Adjacency
    second: Adjacency
    links: Adjacency
    factors: Floats  # two for each middle node
    norm_of: Ids  # each target's place in `norms`
    norms: Floats  # empty if no measure goes by the count


class Scratch(NamedTuple):
    slot_of: IdsOut
    base_of: IdsOut  # for each target, the last base that had it
    targets: IdsOut  # by slot
    slots: FloatsOut
    ends: IntsOut  # for each neighbour, the slots in use after its list
    cells: IdsOut
    keys: IdsOut  # for each slot, twice its cell, and 1 more if it is in the base
    base_norms: IdsOut  # pairs of a norm, and how many targets of the base have it
    state: IntsOut


class Groups(NamedTuple):
    """Rows of groups, each with two values: the two sums, or the count and the norm."""

    lengths: IntsOut
    firsts: FloatsOut
    seconds: FloatsOut
    sizes: IdsOut


@kernel
def group_targets(walk: Walk, scratch: Scratch, sources: Ids, sums: Groups, counts: Groups) -> int:
    """Fill a row of `sums` and of `counts` for as many sources as fit, and return how many."""
    state, room = scratch.state, len(sums.sizes) - 2 * len(scratch.targets)
    state[SUMS_USED] = state[COUNTS_USED] = 0
    for i in range(len(sources)):
        if max(state[SUMS_USED], state[COUNTS_USED]) > room:
            return i
        middles = neighbours(walk.first, sources[i])
        sums.lengths[i] = counts.lengths[i] = 0
        if len(middles):
            if middles[0] != state[BASE]:
                _mark_base(walk, scratch, middles[0])
            used = _walk(walk, scratch, sources[i], middles)
            if len(walk.norms):
                counts.lengths[i] = _by_count(walk, scratch, used, counts)
            sums.lengths[i] = _by_sum(walk, scratch, middles, sums)
    return len(sources)


@helper
def _mark_base(walk: Walk, scratch: Scratch, base: int) -> None:
    cells, held = scratch.cells, 0
    for v in neighbours(walk.second, base):
        scratch.base_of[v], scratch.base_norms[2 * held] = base, walk.norm_of[v]
        held += cells[walk.norm_of[v]] == 0
        cells[walk.norm_of[v]] += 1
    for place in range(0, 2 * held, 2):
        norm = scratch.base_norms[place]
        scratch.base_norms[place + 1], cells[norm] = cells[norm], 0
    scratch.state[BASE], scratch.state[BASE_NORMS] = base, held


@helper
def _walk(walk: Walk, scratch: Scratch, u: int, middles: Ids) -> int:
    """Fill the slots, and return how many. The first ends[0] are not to be counted."""
    slot_of, slots, targets = scratch.slot_of, scratch.slots, scratch.targets
    if scratch.state[NEXT_SLOT] + len(targets) > LAST_SLOT:
        scratch.state[NEXT_SLOT] = FIRST_SLOT
        for v in range(len(slot_of)):
            slot_of[v] = 0
    start, used = np.uint64(scratch.state[NEXT_SLOT]), ONE
    slot_of[u], targets[0] = start, u
    for v in neighbours(walk.links, u):
        slot_of[v], targets[used] = start + used, v
        used += ONE
    scratch.ends[0] = used
    for place in range(1, len(middles)):
        z = middles[place]
        first, second = walk.factors[2 * z], walk.factors[2 * z + 1]
        soon = walk.second.offsets[middles[min(place + 2, len(middles) - 1)]]
        for ahead in range(0, 64, 16):
            prefetch(walk.second.ids, soon + ahead)
        for v in neighbours(walk.second, z):
            keep_rolled()
            slot = min(np.uint64(slot_of[v]) - start, used)  # an earlier number wraps round
            slot_of[v], targets[used] = start + slot, v
            used += np.uint64(slot == used)
            at = slot * np.uint64(SLOT)
            slots[at] += 1
            slots[at + ONE] += first
            slots[at + ONE + ONE] += second
        scratch.ends[place] = used
    scratch.state[NEXT_SLOT] += signed(used)
    return signed(used)


@helper
def _by_count(walk: Walk, scratch: Scratch, used: int, out: Groups) -> int:
    cells, keys, base = scratch.cells, scratch.keys, scratch.state[BASE]
    start = stop = scratch.state[COUNTS_USED]
    for place in range(0, 2 * scratch.state[BASE_NORMS], 2):
        cells[scratch.base_norms[place] * COUNTS + 1] = scratch.base_norms[place + 1]
    skipped = np.uint64(scratch.ends[0])
    for slot in range(np.uint64(used)):
        v = scratch.targets[slot]
        based = scratch.base_of[v] == base
        count = (signed(scratch.slots[slot * np.uint64(SLOT)]) + based) * (slot >= skipped)
        if count >= COUNTS:
            out.firsts[stop], out.seconds[stop] = count, walk.norms[walk.norm_of[v]]
            out.sizes[stop], stop, count = 1, stop + 1, 0
        keys[slot] = 2 * (walk.norm_of[v] * COUNTS + count) + based
    for key in keys[:used]:
        cells[key >> 1] += 1
        cells[(key >> 1) & -COUNTS | 1] -= key & 1
    for first in range(0, COUNTS * len(walk.norms), WIDE):
        bits = wide_above(cells, first, np.uint32(0)) & np.uint64(COUNTED)
        while bits:
            cell, at = np.uint64(first) + lowest_bit(bits), np.uint64(stop)
            bits &= bits - ONE
            out.firsts[at], out.sizes[at] = cell % np.uint64(COUNTS), cells[cell]
            out.seconds[at], stop = walk.norms[cell // np.uint64(COUNTS)], stop + 1
        for lane in range(np.uint64(WIDE)):
            cells[np.uint64(first) + lane] = 0
    scratch.state[COUNTS_USED] = stop
    return stop - start


@helper
def _by_sum(walk: Walk, scratch: Scratch, middles: Ids, out: Groups) -> int:
    """Also clears the slots."""
    slots, base, start = scratch.slots, middles[0], scratch.state[SUMS_USED]
    first, second = walk.factors[2 * base], walk.factors[2 * base + 1]
    only_base, stop, low = len(neighbours(walk.second, base)), np.uint64(start), np.uint64(0)
    for place in range(len(middles)):
        single = 0
        for slot in range(low, np.uint64(scratch.ends[place])):
            keep_rolled()
            at, based = slot * np.uint64(SLOT), scratch.base_of[scratch.targets[slot]] == base
            out.firsts[stop] = slots[at + ONE] + based * first
            out.seconds[stop], out.sizes[stop] = slots[at + ONE + ONE] + based * second, 1
            alone = slots[at] + based == 1
            only_base, single = only_base - based, single + alone
            stop += np.uint64((not alone) & (place > 0))
            slots[at] = slots[at + ONE] = slots[at + ONE + ONE] = 0
        low, z = np.uint64(scratch.ends[place]), middles[place]
        out.firsts[stop], out.seconds[stop] = walk.factors[2 * z], walk.factors[2 * z + 1]
        out.sizes[stop] = single
        stop += np.uint64((single > 0) & (place > 0))
    out.firsts[stop], out.seconds[stop], out.sizes[stop] = first, second, only_base
    scratch.state[SUMS_USED] = signed(stop) + 1
    return signed(stop) + 1 - start
