"""What an overlap measure knows about each node: its factor as a shared neighbour, and its norm."""

from typing import NamedTuple

import numpy as np

from nodesim.families.overlap.formulas import Term
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels import weights
from nodesim.kernels.arrays import Adjacency, Floats
from nodesim.scoring.patterns import end_strengths, lists_of, middle_strengths, reciprocal


@index
def factors(graph: Graph, direction: str, term: Term) -> Floats:
    """What each node's term is multiplied by when it is a shared neighbour."""
    if term in ("count", "dot"):
        return np.ones(graph.n_nodes)
    if term == "per_strength":
        return reciprocal(middle_strengths(graph, direction))
    return reciprocal(np.log(np.maximum(middle_strengths(graph, direction, weighted=False), 1)))


class Scaled(NamedTuple):
    """For a product of weights, each end's weights are divided by its greatest.

    That does not change a cosine. But leaves then tie exactly, and each norm is at least 1.
    """

    lists: tuple[Adjacency, Adjacency, Adjacency]
    scales: tuple[Floats, Floats]  # each node's greatest weight, as a source and as a target
    norms: tuple[Floats, Floats]


@index
def scaled(graph: Graph, direction: str) -> Scaled:
    first, second, last = lists_of(graph, direction)
    ends = []
    for lists in [first, last][: 1 + (last is not first)]:
        peaks = weights.peaks(lists)
        divided = weights.weights_over(lists, peaks, by_owner=True)
        ends.append((divided, peaks, weights.weight_sums(divided, 2)))
    (first, own, own_norms), (last, theirs, their_norms) = ends[0], ends[-1]
    second = weights.weights_over(second, theirs, by_owner=False)
    return Scaled((first, second, last), (own, theirs), (own_norms, their_norms))


def lists_and_norms(
    graph: Graph, direction: str, dot: bool
) -> tuple[tuple[Adjacency, Adjacency, Adjacency], tuple[Floats, Floats]]:
    if dot:
        return scaled(graph, direction).lists, scaled(graph, direction).norms
    return lists_of(graph, direction), end_strengths(graph, direction)
