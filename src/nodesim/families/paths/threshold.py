"""The best unlinked targets by three hops, for sources next to popular nodes.

Method: for a node x whose neighbours have few edges, all that x adds to each target is worked out
once. A source's score is then a weighted sum of its neighbours' rows, and Fagin's threshold
algorithm finds the best: go down all rows together, from their greatest entries, and score each
target that turns up. An unseen target scores at most the sum of the entries that have been reached.

Invariants: the rows count walks. A walk u–x–y–v that is no path ends at u or at a neighbour of u,
so the scores of unlinked targets are right.

Cost: the depth reached, mostly a few times k, times the square of the source's degree.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from nodesim.families.paths.three_hops import Paths
from nodesim.kernels.arrays import Adjacency, Flags, Floats, Ids, IdsOut, IntsOut
from nodesim.kernels.jit import helper, kernel
from nodesim.kernels.selection import SLACK, VISIT, Rows, Rules, beats, begin, end, has_room, push
from nodesim.kernels.sorted_lists import entry_of, weight_at
from nodesim.runtime.forking import sort_order


class HubRows(NamedTuple):
    by_id: Adjacency
    by_value: Adjacency  # the same rows, greatest first


def hub_rows(paths: Paths, with_row: Flags) -> HubRows:
    from scipy.sparse import csr_array

    def matrix(lists: Adjacency, factors: Floats) -> Any:
        values = factors[lists.ids] * (lists.weights if len(lists.weights) else 1)
        return csr_array((values, lists.ids.astype(np.int64), lists.offsets), (len(factors),) * 2)

    first = paths.outgoing.keeping(with_row[paths.outgoing.owners()])
    product = matrix(first, paths.factors) @ matrix(paths.outgoing, paths.target_factors)
    product.sort_indices()
    by_id = Adjacency(
        product.indptr.astype(np.int64), product.indices.astype(np.uint32), product.data
    )
    order = sort_order(pl.Series(by_id.owners()), pl.Series(-by_id.weights))
    return HubRows(by_id, by_id._replace(ids=by_id.ids[order], weights=by_id.weights[order]))


@kernel
def search(
    paths: Paths,
    hubs: HubRows,
    seen: IdsOut,
    rules: Rules,
    rows: Rows,
    sources: Ids,
    counts: IntsOut,
) -> int:
    lists, ranked = paths.outgoing, hubs.by_value
    for i in range(len(sources)):
        if not has_room(rules, rows):
            return i
        u, depth, bound = sources[i], 0, math.inf
        begin(rules, rows, u)
        while bound * SLACK >= rows.threshold[0]:
            bound = 0.0
            for first in range(lists.offsets[u], lists.offsets[u + 1]):
                x = lists.ids[first]
                entry = ranked.offsets[x] + depth
                if entry >= ranked.offsets[x + 1]:
                    continue
                bound += weight_at(lists, first) * paths.factors[x] * ranked.weights[entry]
                v = ranked.ids[entry]
                if seen[v] != rows.state[VISIT] and (len(rules.links.offsets) or v != x):
                    seen[v], score = rows.state[VISIT], _score(paths, hubs.by_id, u, v)
                    if beats(rows, score, v):
                        push(rules, rows, u, v, score)
            bound, depth = bound * paths.source_factors[u], depth + 1
        counts[i] = end(rules, rows)
    return len(sources)


@helper
def _score(paths: Paths, by_id: Adjacency, u: int, v: int) -> float:
    lists, total = paths.outgoing, 0.0
    for first in range(lists.offsets[u], lists.offsets[u + 1]):
        entry = entry_of(by_id, lists.ids[first], v)
        if entry >= 0:
            total += (
                weight_at(lists, first) * paths.factors[lists.ids[first]] * by_id.weights[entry]
            )
    return total * paths.source_factors[u]
