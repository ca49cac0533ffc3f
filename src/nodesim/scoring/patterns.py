"""What `direction` means: a choice of neighbour lists, on which the same kernels run."""

import numpy as np

from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels import weights
from nodesim.kernels.arrays import (
    NO_WEIGHTS,
    Adjacency,
    Floats,
    offsets_of,
    packed,
    run_starts,
    totals_by,
    unpacked,
)

# The lists of u, of z and of v, in u→z←v, u←z→v and u→z→v.
PATTERNS = {
    "out": ("outgoing", "incoming", "outgoing"),
    "in": ("incoming", "outgoing", "incoming"),
    "path": ("outgoing", "outgoing", "incoming"),
}


def lists_of(graph: Graph, direction: str) -> tuple[Adjacency, Adjacency, Adjacency]:
    first, second, last = (getattr(graph, name) for name in PATTERNS[direction])
    return first, second, last


def strengths(graph: Graph, lists: str, weighted: bool = True) -> Floats:
    """Each node's sum of weights in the lists so named, or its degree there."""
    return _strengths(graph, lists if graph.directed else "outgoing", weighted and graph.weighted)


@index
def _strengths(graph: Graph, lists: str, weighted: bool) -> Floats:
    return weights.weight_sums(getattr(graph, lists), int(weighted))


def end_strengths(graph: Graph, direction: str) -> tuple[Floats, Floats]:
    """Each node's strength as a source, and as a target."""
    return strengths(graph, PATTERNS[direction][0]), strengths(graph, PATTERNS[direction][2])


def middle_strengths(graph: Graph, direction: str, weighted: bool = True) -> Floats:
    if direction == "path" and graph.directed:
        return strengths(graph, "outgoing", weighted) + strengths(graph, "incoming", weighted)
    return strengths(graph, PATTERNS[direction][1], weighted)


def reciprocal(values: Floats) -> Floats:
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


def undirected(graph: Graph) -> Adjacency:
    """The graph without direction, in the same ids, with opposite weights added."""
    if not graph.directed:
        return graph.outgoing
    both = (graph.outgoing, graph.incoming)
    entries = np.concatenate([packed(lists.owners(), lists.ids) for lists in both])
    order = np.argsort(entries, kind="stable")
    starts = run_starts(entries[order])
    owners, ids = unpacked(entries[order[starts]])
    weights = NO_WEIGHTS
    if graph.weighted:
        weights = np.concatenate([lists.weights for lists in both])[order]
        weights = totals_by(np.cumsum(starts) - 1, weights, len(ids))
    return Adjacency(offsets_of(np.bincount(owners, minlength=graph.n_nodes)), ids.copy(), weights)
