"""The most similar profiles, exactly, without comparing all pairs.

Cut the positions into blocks, and let P and Q be two profiles' sums over one block. By the
log-sum inequality that block adds at least (P − Q)(ln P − ln Q) ≥ 4 (√P − √Q)² to 1 − S. So the
squared distance between two sketches, the vectors of √P, bounds the similarity, over the blocks
that both profiles fill. A k-d tree on the sketches leaves few profiles to compare in full.
"""

import math
from typing import NamedTuple

import numpy as np

from nodesim.arrays import (
    Adjacency,
    Floats,
    FloatsOut,
    Ids,
    IdsOut,
    Ints,
    IntsOut,
    Singles,
    SinglesOut,
)
from nodesim.kernels.jit import bound_helper, helper, kernel
from nodesim.kernels.lists import neighbours
from nodesim.kernels.profiles import Profiles, similarity
from nodesim.kernels.selection import Rows, Rules, beats, begin, end, has_room, offer

BLOCK_ENDS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 23, 32, 48, 80, 144, 272])
BLOCKS = len(BLOCK_ENDS)
LEAF = 32
ROUNDING = 1e-6  # well above the error of a distance between sketches in single precision
ZERO = np.float32(0)


class Tree(NamedTuple):
    """A complete binary tree: the root is 1, and the children of i are 2i and 2i + 1."""

    boxes: Singles  # for each tree node, BLOCKS lows and then BLOCKS highs
    sketches: Singles  # for each leaf, BLOCKS rows of LEAF values; NaN past a profile's end
    groups: Ids  # for each leaf, LEAF profile numbers
    members: Adjacency  # the targets that have each profile
    profiles: Profiles


class Scratch(NamedTuple):
    sketch: SinglesOut
    distances: SinglesOut
    stack: IdsOut
    stack_distances: SinglesOut


@helper
def _sketch(profiles: Profiles, group: int, ends: Ints, out: SinglesOut) -> int:
    """Fill `out`, and count the blocks that the profile fills."""
    shares = profiles.shares[profiles.offsets[group] : profiles.offsets[group + 1]]
    start, filled = 0, 0
    for block in range(BLOCKS):
        out[block] = math.nan
        if ends[block] <= len(shares):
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
    stack, stacked, leaves = scratch.stack, scratch.stack_distances, len(tree.groups) // LEAF
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        u = np.int64(sources[i])
        limit = begin(rules, rows, u)
        filled = _sketch(ours, group_of[u], ends, scratch.sketch)
        reach, depth = _reach(rows), 1
        stack[0], stacked[0] = 1, 0
        while depth:
            depth -= 1
            node = np.int64(stack[depth])
            if stacked[depth] > reach:
                continue
            if node < leaves:
                left = _to_box(scratch.sketch, tree.boxes[4 * node * BLOCKS :])
                right = _to_box(scratch.sketch, tree.boxes[(4 * node + 2) * BLOCKS :])
                nearer = 2 * node + (right < left)
                stack[depth], stacked[depth] = nearer ^ 1, max(left, right)
                stack[depth + 1], stacked[depth + 1] = nearer, min(left, right)
                depth += 2
                continue
            first = (node - leaves) * LEAF
            _to_leaf(scratch.sketch, filled, tree.sketches[first * BLOCKS :], scratch.distances)
            for slot in range(LEAF):
                if scratch.distances[slot] > reach:
                    continue
                group = tree.groups[first + slot]
                most = 1 - rows.bar[0] + 1e-12
                score = similarity(ours, group_of[u], tree.profiles, group, most)
                for v in neighbours(tree.members, group):
                    if v >= limit or not beats(rows, score, v):
                        break
                    offer(rules, rows, u, v, score)
                    reach = _reach(rows)
        counts[i] = end(rules, rows)
    return len(sources)


@helper
def _reach(rows: Rows) -> float:
    """The squared distance between sketches beyond which no profile can meet the bar."""
    radius = math.sqrt(max(1 - rows.bar[0], 0.0)) / 2 + ROUNDING
    return min(radius * radius, 1e30)


@bound_helper
def _to_box(sketch: Singles, box: Singles) -> np.float32:
    total = ZERO
    for block in range(BLOCKS):
        below, above = box[block] - sketch[block], sketch[block] - box[BLOCKS + block]
        # Written as comparisons, so that a NaN on either side counts as 0.
        gap = (below if below > ZERO else ZERO) + (above if above > ZERO else ZERO)
        total += gap * gap
    return total


@bound_helper
def _to_leaf(sketch: Singles, filled: int, leaf: Singles, distances: SinglesOut) -> None:
    for slot in range(LEAF):
        distances[slot] = 0
    for block in range(filled):
        value, row = sketch[block], leaf[block * LEAF :]
        for slot in range(LEAF):
            square = (row[slot] - value) * (row[slot] - value)
            distances[slot] += square if square > ZERO else ZERO


@kernel
def hand_out(
    ends: Ints,
    shared_targets: Ids,
    shared_scores: Floats,
    kinds: Ints,
    sources: Ids,
    k: int,
    with_self: bool,
    counts: IntsOut,
    targets: IdsOut,
    scores: FloatsOut,
) -> int:
    """Give each source the first k targets that were found for its profile, less itself."""
    used = 0
    for i in range(len(sources)):
        start = used
        for entry in range(ends[kinds[i] - 1] if kinds[i] else 0, ends[kinds[i]]):
            if used - start < k and (with_self or shared_targets[entry] != sources[i]):
                targets[used], scores[used] = shared_targets[entry], shared_scores[entry]
                used += 1
        counts[i] = used - start
    return used
