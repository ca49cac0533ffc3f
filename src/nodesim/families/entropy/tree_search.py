"""Each source's most similar profiles, exactly, without comparing all pairs.

Method: cut the positions into blocks, and let P and Q be two profiles' sums over one block. By the
log-sum inequality that block adds at least (P − Q)(ln P − ln Q) ≥ 4 (√P − √Q)² to 1 − S. So the
squared distance between two sketches, the vectors of √P, bounds the similarity, over the blocks
that both profiles fill. A k-d tree on the sketches leaves few profiles to compare in full.

Points, which `structure` compares, are searched alike: a point's sketch is half of it.

Invariants: a block that a profile does not fill is NaN, which counts as no distance.

Cost: on skewed graphs, 20 to 60 full comparisons and up to 200 leaves for each source; nearer to
all leaves where the profiles are much alike.
"""

import math
from typing import NamedTuple

import numpy as np

from nodesim.families.entropy.divergence import Profiles, gap_at, score_at, similarity
from nodesim.kernels.arrays import (
    NO_NODE,
    Adjacency,
    Ids,
    IdsOut,
    Ints,
    IntsOut,
    Singles,
    SinglesOut,
)
from nodesim.kernels.intrinsics import (
    ONE,
    WIDE,
    highest_bit,
    prefetch,
    signed,
    wide_above,
)
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.selection import (
    COUNT,
    THRESHOLD_NODE,
    Rows,
    Rules,
    beats,
    begin,
    end,
    has_room,
    push,
)
from nodesim.kernels.sorted_lists import neighbours

# On power-law graphs these leave 20 to 60 profiles to compare; 24 blocks were no faster.
BLOCK_ENDS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 23, 32, 48, 80, 144, 272])
BLOCKS = len(BLOCK_ENDS)
WIDTH = WIDE  # entries on a page, compared at once; half as many measured 8% slower
PAGE = BLOCKS * WIDTH
AT_ONCE = 4  # blocks that are added in registers
BATCH = 24  # profiles that wait to be scored together; 12 measured 5% slower
IN_ORDER = 2  # nearest children that are visited in order; 4 measured no faster
GUESS_RATIO = 1.2  # times the usual 1 − S; guessing so halved the time on a million nodes
ROUNDING = 1e-6  # well above the error of a distance between sketches in single precision
ZERO = np.float32(0)


class Tree(NamedTuple):
    """Pages of WIDTH entries: the leaves first, then each level above them, and the root last."""

    sketches: Singles  # for each leaf, BLOCKS rows of WIDTH values; NaN past a profile's end
    groups: Ids  # for each leaf, WIDTH profile numbers
    lows: Singles  # for each page above the leaves, its children's boxes, laid out alike
    highs: Singles
    first_children: Ints
    members: Adjacency  # the targets that have each profile
    profiles: Profiles


class Scratch(NamedTuple):
    sketch: SinglesOut
    distances: SinglesOut
    stack: IdsOut
    stack_distances: SinglesOut
    near: IdsOut
    near_distances: SinglesOut


@helper
def _sketch(profiles: Profiles, group: int, ends: Ints, out: SinglesOut) -> int:
    """Fill `out`, and count the blocks that the profile fills."""
    shares = profiles.shares[profiles.offsets[group] : profiles.offsets[group + 1]]
    start, filled = 0, 0
    for block in range(BLOCKS):
        out[block] = math.nan
        if profiles.euclidean:
            if block < len(shares):
                out[block], filled = shares[block] / 2, block + 1
        elif ends[block] <= len(shares):
            total = 0.0
            for value in shares[start : ends[block]]:
                total += value
            out[block], start, filled = math.sqrt(total), ends[block], block + 1
    return filled


@kernel
def sketch_all(profiles: Profiles, groups: Ids, ends: Ints, sketches: SinglesOut) -> None:
    for i in range(len(groups)):
        _sketch(profiles, groups[i], ends, sketches[i * BLOCKS :])


@kernel
def search(
    ours: Profiles,
    group_of: Ids,
    tree: Tree,
    ends: Ints,
    scratch: Scratch,
    rules: Rules,
    rows: Rows,
    sources: Ids,
    counts: IntsOut,
) -> int:
    usual = 1.0  # 1 − S at the k-th place, for the last few sources
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        u = sources[i]
        group = group_of[u]
        filled = _sketch(ours, group, ends, scratch.sketch)
        # A guess at the final threshold saves raising it. If it was too high, try again.
        guess = GUESS_RATIO * usual + 1e-5 if rules.ranked else math.inf
        while True:
            limit = begin(rules, rows, u)
            guessing = guess < 1 and score_at(ours, guess) > rules.threshold
            if guessing:
                rows.threshold[0], rows.state[THRESHOLD_NODE] = score_at(ours, guess), NO_NODE
            _descend(ours, group, filled, tree, scratch, rules, rows, u, limit)
            if not guessing or rows.state[COUNT] == rules.k:
                break
            guess *= 2 if rows.state[COUNT] > 2 else 4
        last = max(gap_at(ours, rows.threshold[0]), 0.0)
        usual = min((usual + last) / 2 if i else last, 3 * last, 1.0)
        counts[i] = end(rules, rows)
    return len(sources)


@helper
def _descend(
    ours: Profiles,
    own: int,
    filled: int,
    tree: Tree,
    scratch: Scratch,
    rules: Rules,
    rows: Rows,
    u: int,
    limit: int,
) -> None:
    """Push every target that may meet the threshold, from the nearest pages on."""
    stack, stacked, distances = scratch.stack, scratch.stack_distances, scratch.distances
    leaves, reach, depth, waiting = len(tree.groups) // WIDTH, _reach(ours, rows), 1, 0
    stack[0], stacked[0] = leaves + len(tree.first_children) - 1, 0
    while depth or waiting:
        if waiting >= BATCH or not depth:
            _compare(ours, own, tree, scratch, waiting, rules, rows, u, limit)
            reach, waiting = _reach(ours, rows), 0
            continue
        depth -= 1
        page = signed(stack[depth])
        if stacked[depth] > reach:
            continue
        if page >= leaves:
            start = (page - leaves) * PAGE
            _to_boxes(scratch.sketch, filled, tree.lows[start:], tree.highs[start:], distances)
            depth = _push(scratch, depth, tree.first_children[page - leaves], reach)
            continue
        slots = _to_points(scratch.sketch, filled, tree.sketches[page * PAGE :], distances, reach)
        while slots:
            slot = highest_bit(slots)
            slots ^= ONE << slot
            group = tree.groups[np.uint64(page * WIDTH) + slot]
            prefetch(tree.profiles.offsets, group)
            prefetch(tree.members.offsets, group)
            scratch.near[waiting], scratch.near_distances[waiting] = group, distances[slot]
            waiting += 1


@helper
def _compare(
    ours: Profiles,
    own: int,
    tree: Tree,
    scratch: Scratch,
    count: int,
    rules: Rules,
    rows: Rows,
    u: int,
    limit: int,
) -> None:
    """Score the near profiles in full. They wait for each other so that their misses overlap."""
    theirs, near = tree.profiles, scratch.near[:count]
    for group in near:
        for line in range(0, 24, 8):
            prefetch(theirs.shares, theirs.offsets[group] + line)
            prefetch(theirs.logs, theirs.offsets[group] + line)
        prefetch(tree.members.ids, tree.members.offsets[group])
    reach = _reach(ours, rows)
    for i in range(count):
        if scratch.near_distances[i] > reach:
            continue
        prefetch(rows.excluded, tree.members.ids[tree.members.offsets[near[i]]])
        score = similarity(ours, own, theirs, near[i], gap_at(ours, rows.threshold[0]) + 1e-12)
        if score < rows.threshold[0]:
            continue
        for v in neighbours(tree.members, near[i]):
            if v >= limit or not beats(rows, score, v):
                break
            push(rules, rows, u, v, score)
        reach = _reach(ours, rows)


@helper
def _push(scratch: Scratch, depth: int, first_child: int, reach: np.float32) -> int:
    """Stack the children that are within reach, the nearest on top."""
    stack, stacked, bottom = scratch.stack, scratch.stack_distances, depth
    slots = _within(scratch.distances, reach)
    while slots:
        slot = highest_bit(slots)
        slots ^= ONE << slot
        distance, place = scratch.distances[slot], depth
        while place > max(bottom, depth - IN_ORDER) and stacked[place - 1] < distance:
            stack[place], stacked[place] = stack[place - 1], stacked[place - 1]
            place -= 1
        stack[place], stacked[place] = first_child + signed(slot), distance
        depth += 1
    return depth


@helper
def _within(distances: Singles, reach: np.float32) -> np.uint64:
    return ~wide_above(distances, 0, reach)


@helper
def _reach(ours: Profiles, rows: Rows) -> np.float32:
    """The squared distance between sketches beyond which no profile can meet the threshold."""
    radius = math.sqrt(max(gap_at(ours, rows.threshold[0]), 0.0)) / 2
    radius += ROUNDING * (1 + 30 * ours.euclidean)  # a point's values may reach 30, not just 1
    return np.float32(min(radius * radius, 1e30))


@helper
def _to_boxes(
    sketch: Singles, filled: int, lows: Singles, highs: Singles, distances: SinglesOut
) -> None:
    """Written with comparisons, so that a NaN counts as 0."""
    for slot in range(WIDTH):
        distances[slot] = 0
    for first in range(0, filled, AT_ONCE):
        values, low, high = sketch[first:], lows[first * WIDTH :], highs[first * WIDTH :]
        for slot in range(WIDTH):
            total = ZERO
            for block in range(AT_ONCE):
                below = low[block * WIDTH + slot] - values[block]
                above = values[block] - high[block * WIDTH + slot]
                gap = (below if below > ZERO else ZERO) + (above if above > ZERO else ZERO)
                total += gap * gap
            distances[slot] += total


@helper
def _to_points(
    sketch: Singles, filled: int, leaf: Singles, distances: SinglesOut, reach: np.float32
) -> np.uint64:
    """A bit for each profile of the leaf that is within reach."""
    slots = np.uint64(0)
    for slot in range(WIDTH):
        distances[slot] = 0
    for first in range(0, filled, AT_ONCE):
        values, rows = sketch[first:], leaf[first * WIDTH :]
        for slot in range(WIDTH):
            total = ZERO
            for block in range(AT_ONCE):
                gap = rows[block * WIDTH + slot] - values[block]
                total += gap * gap if gap * gap > ZERO else ZERO
            distances[slot] += total
        slots = _within(distances, reach)
        if not slots:
            break
    return slots
