"""The best targets of nodes with few neighbours, all of which are popular: members of groups.

No bound ends the scan of a group's list while a target further on might share two more groups.

Method: each small node is listed under every subset of its neighbours, by degree and then by id.
A source goes through its own subsets. The targets under one share at least that subset, so those
that share no more come in the order of their scores, and the list can be left at the first that
does not beat the threshold; one that shares more is found under a larger subset. The few targets
that are not small are all scored.

Invariants: there are no weights. Every score comes from the two nodes' own lists, added from the
highest id down, so a collision of hashes costs only time.

Cost: k + 2^degree for each source, and 2^degree entries for each small node.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from nodesim.families.overlap.formulas import normalise
from nodesim.families.overlap.two_hops import Walk
from nodesim.kernels.arrays import NO_WEIGHTS, Adjacency, Ids, IntsOut, Words, WordsOut, run_starts
from nodesim.kernels.hashing import GOLDEN, mixed
from nodesim.kernels.jit import helper, kernel, rare_helper
from nodesim.kernels.selection import VISIT, Rows, Rules, beats, begin, end, has_room, push
from nodesim.kernels.sorted_lists import entry_of, lower_bound, neighbours
from nodesim.runtime.forking import sort_order

SMALL = 5  # neighbours


class Subsets(NamedTuple):
    keys: Words  # sorted; the lowest three bits are the degree, and the rest a hash of the subset
    members: Adjacency  # the targets under each key
    large: Adjacency  # for each z, its neighbours that are not small


@helper
def _key(near: Ids, subset: int) -> np.uint64:
    key = np.uint64(0)
    for place in range(len(near)):
        if subset >> place & 1:
            key = mixed(key + np.uint64(near[place]) + GOLDEN)
    return key << np.uint64(3)


@kernel
def _list_subsets(lists: Adjacency, nodes: Ids, keys: WordsOut) -> None:
    used = 0
    for v in nodes:
        near = neighbours(lists, v)
        for subset in range(1, 1 << len(near)):
            keys[used], used = _key(near, subset) | np.uint64(len(near)), used + 1


def index_subsets(walk: Walk) -> Subsets:
    degrees = walk.last.degrees()
    nodes = np.flatnonzero(degrees <= SMALL).astype(np.uint32)
    owners = np.repeat(nodes, 2 ** degrees[nodes] - 1)
    keys = np.empty(len(owners), np.uint64)
    _list_subsets(walk.last, nodes, keys)
    order = sort_order(pl.Series(keys))
    starts = np.flatnonzero(run_starts(keys[order]))
    members = Adjacency(np.append(starts, len(keys)), owners[order], NO_WEIGHTS)
    return Subsets(
        keys[order[starts]], members, walk.second.keeping(degrees[walk.second.ids] > SMALL)
    )


@kernel
def search(
    walk: Walk, subsets: Subsets, rules: Rules, rows: Rows, sources: Ids, counts: IntsOut
) -> int:
    keys = subsets.keys
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        u, near = sources[i], neighbours(walk.first, sources[i])
        limit = begin(rules, rows, u)
        for z in near:
            for v in neighbours(subsets.large, z):
                _try(walk, rules, rows, u, v)
        for subset in range((1 << len(near)) - 1, 0, -1):
            total, key = 0.0, _key(near, subset)
            for place in range(len(near) - 1, -1, -1):
                total += walk.factors[near[place]] * (subset >> place & 1)
            if (
                normalise(walk.normalisation, total, walk.source_norms[u], total)
                < rows.threshold[0]
            ):
                continue
            run = lower_bound(keys, 0, len(keys), key)
            while run < len(keys) and keys[run] - key < np.uint64(8):
                norm = float(keys[run] - key)
                score = normalise(walk.normalisation, total, walk.source_norms[u], norm)
                for v in neighbours(subsets.members, run):
                    if v >= limit or not beats(rows, score, v):
                        break
                    _try(walk, rules, rows, u, v)
                run += 1
        counts[i] = end(rules, rows)
    return len(sources)


@rare_helper
def _try(walk: Walk, rules: Rules, rows: Rows, u: int, v: int) -> None:
    if rows.excluded[v] != rows.state[VISIT]:
        total = 0.0
        for entry in range(walk.first.offsets[u + 1] - 1, walk.first.offsets[u] - 1, -1):
            z = walk.first.ids[entry]
            total += walk.factors[z] * (entry_of(walk.last, v, z) >= 0)
        score = normalise(walk.normalisation, total, walk.source_norms[u], walk.target_norms[v])
        if beats(rows, score, v):
            push(rules, rows, u, v, score)
