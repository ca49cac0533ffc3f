"""One over the number of hops between two nodes."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nodesim.families.walks import breadth_first
from nodesim.kernels.arrays import Ids, flags_at
from nodesim.scoring.by_rows import DenseRows, RowScorerBase
from nodesim.scoring.measure import ALL_PAIRS_UP_TO, Measure
from nodesim.scoring.scorer import Scorer, Searcher, SearchKernel


@dataclass(frozen=True)
class InverseDistance(Measure):
    name = "inverse_distance"
    formula, weighted_formula = "1 / hops", "the same"
    citation = "Liben-Nowell and Kleinberg 2007"
    follows_arcs = True
    faster = "ask about fewer sources, with nodes= or sample="
    evaluated_up_to = ALL_PAIRS_UP_TO

    def scorer_class(self) -> type[Scorer]:
        return DistanceScorer


class DistanceScorer(RowScorerBase):
    def row_cost(self) -> float:
        return 1.5 * len(self.graph.outgoing.ids) + 5 * self.graph.n_nodes

    def dense_rows(self) -> DenseRows:
        queue = np.empty(self.graph.n_nodes, np.uint32)

        def rows(sources: Ids) -> NDArray[np.float64]:
            scores = np.zeros(self.graph.n_nodes)
            breadth_first.fill_row(self.graph.outgoing, queue, int(sources[0]), scores)
            return scores[None]

        return rows

    def searcher(self, among: Ids | None, pruning: bool) -> Searcher:
        return _LevelSearcher(self, among, pruning)


class _LevelSearcher(Searcher):
    def kernel(self) -> SearchKernel:
        graph, count = self.scorer.graph, self.scorer.graph.n_nodes
        scratch = np.empty(count, np.uint32), np.zeros(count)
        return partial(
            breadth_first.search, graph.outgoing, flags_at(self.targets, count), *scratch
        )

    def cost(self, sources: Ids, k: int) -> float:
        return self.scorer.row_cost() * min(1, 10 * k / len(self.targets))
