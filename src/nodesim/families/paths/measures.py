"""L3: the paths of three hops between two nodes, each divided by the degrees along it."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from nodesim.families.overlap.given_pairs import shared_columns
from nodesim.families.overlap.intersection import SHOWN
from nodesim.families.overlap.measures import shared_neighbours
from nodesim.families.paths import three_hops
from nodesim.families.paths.three_hops import Paths
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import Floats, Ids
from nodesim.kernels.sorted_lists import matvec
from nodesim.scoring.measure import Measure
from nodesim.scoring.patterns import middle_strengths, reciprocal, strengths
from nodesim.scoring.scorer import Explainer, PairScorer, Scorer, Searcher, SearchKernel


@dataclass(frozen=True)
class L3(Measure):
    name = "l3"
    formula, weighted_formula = "Σ 1 / √(d_x d_y)", "Σ w_ux w_xy w_yv / √(s_x s_y)"
    citation = "Kovács et al. 2019"
    follows_arcs = drops_edge = True
    direction = "accepted"
    pairings = ("across",)

    def scorer_class(self) -> type[Scorer]:
        return PathScorer


class PathScorer(Scorer):
    def paths(self) -> Paths:
        graph = self.graph
        return Paths(graph.outgoing, graph.incoming, graph.outgoing, _l3_factors(graph))

    def scratch(self) -> three_hops.Scratch:
        firsts, greatest, others, accumulator = np.zeros((4, self.graph.n_nodes))
        middles, touched = np.empty((2, self.graph.n_nodes + 1), np.uint32)
        return three_hops.Scratch(firsts, greatest, others, accumulator, middles, touched)

    def pair_scorer(self, drop_edge: bool) -> PairScorer:
        """No path on four distinct nodes uses the pair's own edge, so there is none to drop."""
        paths, scratch = self.paths(), self.scratch()

        def score(sources: Ids, targets: Ids) -> Floats:
            if not self.graph.directed:
                sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
                costs = _start_costs(self.graph)
                turn = costs[targets] < costs[sources]
                sources, targets = (
                    np.where(turn, targets, sources),
                    np.where(turn, sources, targets),
                )
            order = np.argsort(sources)
            in_order, scores = np.empty((2, len(order)))
            three_hops.score_pairs(paths, scratch, sources[order], targets[order], in_order)
            scores[order] = in_order
            return scores

        return score

    def pair_cost(self) -> float:
        return 100 + 10 * (super().pair_cost() - 20) ** 2

    def searcher(self, among: Ids | None, pruning: bool) -> Searcher:
        return _PathSearcher(self, among, pruning)

    def explainer(self) -> Explainer:
        return surroundings(self)


class _PathSearcher(Searcher):
    @cached_property
    def paths(self) -> Paths:
        paths = self.scorer.paths()
        return paths._replace(final=self.to_targets(paths.final))

    def kernel(self) -> SearchKernel:
        return partial(three_hops.search, self.paths, self.scorer.scratch())

    def cost(self, sources: Ids, k: int) -> Floats:
        lists = self.scorer.graph.outgoing
        return np.minimum(matvec(lists, _two_hops(self.scorer.graph), sources), 4 * len(lists.ids))


def surroundings(scorer: Scorer) -> Explainer:
    """What a pair shares or, across two sides, the source's neighbours that lead to the target."""
    if not scorer.crosses:
        return shared_neighbours(scorer)
    graph, reach = scorer.graph, np.zeros(scorer.graph.n_nodes)

    def explain(sources: Ids, targets: Ids) -> list[pl.Series]:
        counts, names = (
            np.empty(len(sources), np.uint32),
            np.zeros((len(sources), SHOWN), np.uint32),
        )
        out = counts, names.ravel(), np.empty(SHOWN)
        three_hops.name_first_steps(
            graph.outgoing, _l3_factors(graph), reach, sources, targets, *out
        )
        return shared_columns(graph, counts, names)

    return explain


@index
def _l3_factors(graph: Graph) -> Floats:
    return reciprocal(np.sqrt(middle_strengths(graph, "path")))


@index
def _two_hops(graph: Graph) -> Floats:
    """The number of two-hop paths from each node."""
    everyone = np.arange(graph.n_nodes, dtype=np.uint32)
    return matvec(graph.outgoing, strengths(graph, "outgoing", weighted=False), everyone)


@index
def _start_costs(graph: Graph) -> Floats:
    """Each node's two hops, shared among its pairs. A hub has more of those than its leaves.

    Their true number would make the rounding of a score depend on the other pairs in its chunk.
    """
    return _two_hops(graph) / np.sqrt(graph.outgoing.degrees() + 1)
