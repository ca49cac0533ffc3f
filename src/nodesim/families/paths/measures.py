"""L3 and RP3β: the paths of three hops between two nodes, each divided by the degrees along it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, exponent
from nodesim.families.overlap.given_pairs import shared_columns
from nodesim.families.overlap.intersection import SHOWN
from nodesim.families.overlap.measures import shared_neighbours
from nodesim.families.paths import three_hops
from nodesim.families.paths.searcher import PathSearcher, path_counts
from nodesim.families.paths.three_hops import Paths
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import Floats, Ids
from nodesim.runtime.forking import as_lists
from nodesim.runtime.runner import Runner
from nodesim.scoring.measure import Measure, parameter
from nodesim.scoring.patterns import middle_strengths, reciprocal, strengths
from nodesim.scoring.scorer import Explainer, PairScorer, Scorer, Searcher

LOOKUP_COST, LEAST_WALK = 30, 1000  # in paths: of a binary search, and of a walk worth avoiding


@dataclass(frozen=True)
class L3(Measure):
    name = "l3"
    formula, weighted_formula = "Σ 1 / √(d_x d_y)", "Σ w_ux w_xy w_yv / √(s_x s_y)"
    citation = "Kovács et al. 2019"
    follows_arcs = drops_edge = True
    direction = "accepted"
    pairings = ("across",)

    evaluated_up_to = 1e10

    def scorer_class(self) -> type[Scorer]:
        return PathScorer

    def paths(self, graph: Graph) -> Paths:
        return _l3_paths(graph)


@dataclass(frozen=True)
class RP3(Measure):
    alpha: float = parameter(0.75, exponent)
    beta: float = parameter(0.25, exponent)

    name = "rp3"
    formula = "Σ (p_ux p_xy p_yv)^α / d_v^β, p_ab = 1 / d_a"
    weighted_formula = "the same, with p_ab = w_ab / s_a"
    citation = "Paudel, Christoffel, Newell and Bernstein 2016"
    pairings = ("across",)
    evaluated_up_to = 1e10

    def scorer_class(self) -> type[Scorer]:
        return PathScorer

    def suits(self, graph: Graph) -> bool:
        return graph.bipartite

    def prepared(self, graph: Graph, runner: Runner) -> Measure:
        if not graph.bipartite:
            raise ArgumentError("rp3 goes across two sides; say bipartite=True, or use l3")
        return self

    def paths(self, graph: Graph) -> Paths:
        return _rp3_paths(graph, self.alpha, self.beta)


@index
def _l3_paths(graph: Graph) -> Paths:
    factors, ones = reciprocal(np.sqrt(middle_strengths(graph, "path"))), np.ones(graph.n_nodes)
    return Paths(graph.outgoing, graph.incoming, graph.outgoing, factors, ones, ones)


@index
def _rp3_paths(graph: Graph, alpha: float, beta: float) -> Paths:
    """A step's probability is its weight over a strength, so the powers can be taken apart."""
    lists, greatest = graph.outgoing, graph.outgoing.weights.max(initial=0) or 1.0
    lists = lists._replace(weights=(lists.weights / greatest) ** alpha)
    factors = reciprocal(strengths(graph, "outgoing") / greatest) ** alpha
    return Paths(lists, lists, lists, factors, factors, np.maximum(lists.degrees(), 1.0) ** -beta)


class PathScorer(Scorer):
    def paths(self) -> Paths:
        return self.measure.paths(self.graph)

    def scratch(self) -> three_hops.Scratch:
        firsts, greatest, others, accumulator = np.zeros((4, self.graph.n_nodes))
        middles, touched = np.empty((2, self.graph.n_nodes + 1), np.uint32)
        return three_hops.Scratch(firsts, greatest, others, accumulator, middles, touched)

    def pair_scorer(self, drop_edge: bool) -> PairScorer:
        """No path on four distinct nodes uses the pair's own edge, so there is none to drop."""
        whole, scratch, ones = self.paths(), self.scratch(), _l3_paths(self.graph).source_factors
        paths = whole._replace(source_factors=ones, target_factors=ones)  # either end may start

        costs = _start_costs(self.graph)
        leaving, arriving = (strengths(self.graph, it, False) for it in ("outgoing", "incoming"))

        def score(sources: Ids, targets: Ids) -> Floats:
            outer = whole.source_factors[sources] * whole.target_factors[targets]
            if not self.graph.directed:
                sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
                turn = costs[targets] < costs[sources]
                sources, targets = (
                    np.where(turn, targets, sources),
                    np.where(turn, sources, targets),
                )
            lookups = LOOKUP_COST * leaving[sources] * arriving[targets] + LEAST_WALK
            small, scores = lookups < costs[sources], np.empty(len(sources))
            for chosen, score_pairs in (
                (small, partial(three_hops.score_small_pairs, paths)),
                (~small, partial(three_hops.score_pairs, paths, scratch)),
            ):
                if len(rows := np.flatnonzero(chosen)):
                    order, in_order = rows[np.argsort(sources[rows])], np.empty(len(rows))
                    score_pairs(sources[order], targets[order], in_order)
                    scores[order] = in_order
            return scores * outer

        return score

    def pair_cost(self) -> float:
        return 100 + 10 * (super().pair_cost() - 20) ** 2

    def searcher(self, among: Ids | None, pruning: bool) -> Searcher:
        return PathSearcher(self, among, pruning)

    def explainer(self) -> Explainer:
        shared, reach = surroundings(self), np.zeros(self.graph.n_nodes)

        def explain(sources: Ids, targets: Ids) -> list[pl.Series]:
            counts = np.empty(len(sources), np.uint32)
            steps = np.zeros((2, len(sources), SHOWN), np.uint32)
            out = counts, steps[0].ravel(), steps[1].ravel(), np.empty(2 * SHOWN)
            three_hops.name_paths(self.paths(), reach, sources, targets, *out)
            named = steps[:, np.arange(SHOWN) < counts[:, None]]
            nodes = self.graph.labels_of(named.T.ravel(), "paths")
            paths = as_lists(as_lists(nodes, np.full(named.shape[1], 2)), counts.astype(np.int64))
            return [*shared(sources, targets), paths]

        return explain


def surroundings(scorer: Scorer) -> Explainer:
    """What a pair shares or, across two sides, the source's neighbours that lead to the target."""
    if not scorer.crosses:
        return shared_neighbours(scorer)
    graph, reach = scorer.graph, np.zeros(scorer.graph.n_nodes)
    paths = scorer.paths() if isinstance(scorer, PathScorer) else _l3_paths(graph)

    def explain(sources: Ids, targets: Ids) -> list[pl.Series]:
        counts, names = (
            np.empty(len(sources), np.uint32),
            np.zeros((len(sources), SHOWN), np.uint32),
        )
        out = counts, names.ravel(), np.empty(SHOWN)
        three_hops.name_first_steps(paths.outgoing, paths.factors, reach, sources, targets, *out)
        return shared_columns(graph, counts, names)

    return explain


@index
def _start_costs(graph: Graph) -> Floats:
    """Each node's two hops, shared among its pairs. A hub has more of those than its leaves.

    Their true number would make the rounding of a score depend on the other pairs in its chunk.
    """
    return path_counts(graph)[0] / np.sqrt(graph.outgoing.degrees() + 1)
