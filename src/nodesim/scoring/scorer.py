"""A measure on a graph: which lists it walks, and what it knows about each node.

Direction and sides are nothing more than a choice of adjacency structures for the same kernels.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from nodesim.arrays import Adjacency, Floats, Ids
from nodesim.errors import ArgumentError, one_of
from nodesim.formulas import Measure, Term
from nodesim.graph import SIDES, Graph, opposite
from nodesim.kernels import weights

# The lists of u, of z and of v, in u→z←v, u←z→v and u→z→v.
WALKS = {
    "out": ("outgoing", "incoming", "outgoing"),
    "in": ("incoming", "outgoing", "incoming"),
    "path": ("outgoing", "outgoing", "incoming"),
}
Query = Literal["similar", "predict", "score", "matrix"]


@dataclass(frozen=True)
class Scorer:
    graph: Graph
    measure: Measure
    direction: str = "out"
    side: str | None = None  # of the sources, in a bipartite graph
    target_side: str | None = None
    other: Graph | None = None  # where the targets are, if not in `graph`

    @classmethod
    def of(
        cls,
        query: Query,
        graph: Graph,
        measure: Measure,
        direction: str | None,
        side: str | None,
        other: Graph | None = None,
    ) -> "Scorer":
        """Fill in the query's defaults, and refuse what has no meaning on this graph."""
        direction = _direction(query, graph, measure, direction)
        if other is not None:
            if measure.family != "entropy":
                raise ArgumentError(
                    "nodes of two networks share no neighbours; use relative_entropy with other"
                )
            side = checked_side(other if other.bipartite else graph, side)
            ours, theirs = (side if g.bipartite else None for g in (graph, other))
            return cls(graph, measure, direction, ours, theirs, other)
        side = checked_side(graph, side)
        scorer = cls(graph, measure, direction, side, side)
        if side is None:
            return scorer
        if query == "predict" and measure.family == "overlap":
            raise ArgumentError(
                f"{measure.name} is always 0 across a bipartite graph; predict with l3 or pa, "
                f"or use similar for {measure.name} within one side"
            )
        if query == "similar" and measure.family == "paths":
            raise ArgumentError(
                "l3 is always 0 within one side of a bipartite graph; use it with predict, "
                "or use jaccard here"
            )
        crosses = query != "similar" and measure.family in ("paths", "attachment")
        if crosses or query == "predict":
            return replace(scorer, target_side=opposite(side))
        return scorer

    @property
    def target_graph(self) -> Graph:
        return self.graph if self.other is None else self.other

    @property
    def crosses(self) -> bool:
        """Whether no node can be both a source and a target."""
        return self.side != self.target_side or self.other is not None

    @property
    def ordered(self) -> bool:
        """Whether (u, v) and (v, u) can differ in score."""
        return self.graph.directed and (self.direction == "path" or self.measure.family == "paths")

    @property
    def dot(self) -> bool:
        return self.graph.weighted and self.measure.term == "dot"

    @property
    def counting(self) -> bool:
        """Whether every shared neighbour adds 1."""
        return not self.graph.weighted and self.measure.term in ("count", "dot")

    def sources(self) -> Ids:
        return self.graph.numbers(self.side)

    def targets(self) -> Ids:
        return self.target_graph.numbers(self.target_side)

    def lists(self) -> tuple[Adjacency, Adjacency, Adjacency]:
        first, second, last = (getattr(self.graph, name) for name in WALKS[self.direction])
        return first, second, last

    def scaled_lists(self) -> tuple[Adjacency, Adjacency, Adjacency]:
        """For a product of weights, each end's weights are divided by its greatest.

        A cosine is the same for that. But leaves then tie exactly, and each size is at least 1.
        """
        if not self.dot:
            return self.lists()

        def build() -> tuple[Adjacency, Adjacency, Adjacency]:
            (first, second, last), (own, theirs) = self.lists(), self.scales()
            scaled = weights.scaled(first, own, by_owner=True)
            last = scaled if last is first else weights.scaled(last, theirs, by_owner=True)
            return scaled, weights.scaled(second, theirs, by_owner=False), last

        return self.graph.derived(("scaled", self.direction), build)

    def scales(self) -> tuple[Floats, Floats]:
        """Each node's greatest weight, as a source and as a target."""
        first, _, last = self.lists()
        return self.graph.derived(
            ("scales", self.direction), lambda: _both(weights.peaks, first, last)
        )

    def sizes(self) -> tuple[Floats, Floats]:
        """What the final step knows of each node, as a source and as a target."""
        first, _, last = self.scaled_lists()
        if self.dot:
            return self.graph.derived(
                ("norms", self.direction),
                lambda: _both(lambda lists: weights.sizes(lists, 2), first, last),
            )
        return self._sizes(WALKS[self.direction][0], 1), self._sizes(WALKS[self.direction][2], 1)

    def factors(self, term: Term | None = None) -> Floats:
        """What each node's term is multiplied by when it is a shared neighbour."""
        term = term or self.measure.term

        def build() -> Floats:
            if term in ("count", "dot"):
                return np.ones(self.graph.n_nodes)
            sizes = self._middle_sizes(self.direction, power=int(term == "per_size"))
            return _reciprocal(sizes if term == "per_size" else np.log(np.maximum(sizes, 1)))

        return self.graph.derived(("factors", term, self.direction), build)

    def path_factors(self) -> Floats:
        return self.graph.derived(
            "path factors", lambda: _reciprocal(np.sqrt(self._middle_sizes("path", power=1)))
        )

    def _middle_sizes(self, direction: str, power: int) -> Floats:
        if direction == "path" and self.graph.directed:
            return self._sizes("outgoing", power) + self._sizes("incoming", power)
        return self._sizes(WALKS[direction][1], power)

    def _sizes(self, name: str, power: int) -> Floats:
        return sizes_of(self.graph, name, power)


def sizes_of(graph: Graph, name: str, power: int) -> Floats:
    """Each node's sum of weights to a power, in the named lists. The power 0 gives degrees."""
    lists: Adjacency = getattr(graph, name)
    key = ("sizes", name if graph.directed else "", power * graph.weighted)
    return graph.derived(key, lambda: weights.sizes(lists, power))


def checked_side(graph: Graph, side: str | None) -> str | None:
    if graph.bipartite:
        return "source" if side is None else one_of("side", side, SIDES)
    if side is not None:
        raise ArgumentError("side is for bipartite graphs; load this one with bipartite=True")
    return None


def _direction(query: Query, graph: Graph, measure: Measure, direction: str | None) -> str:
    if direction is not None:
        one_of("direction", direction, list(WALKS))
        if not graph.directed:
            raise ArgumentError(
                "direction is for directed graphs; load this one with directed=True"
            )
        return direction
    if graph.directed and query == "score" and measure.family in ("overlap", "attachment"):
        raise ArgumentError(
            'this graph is directed, so give a direction: "out" (u→z←v), "in" (u←z→v) or "path" '
            "(u→z→v); or load it with directed=False"
        )
    return "path" if graph.directed and query == "predict" else "out"


def _both(
    of: Callable[[Adjacency], Floats], first: Adjacency, last: Adjacency
) -> tuple[Floats, Floats]:
    values = of(first)
    return values, values if last is first else of(last)


def _reciprocal(values: Floats) -> Floats:
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)
