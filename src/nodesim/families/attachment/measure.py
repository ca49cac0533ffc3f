"""Preferential attachment, which needs nothing but the nodes' strengths."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from nodesim.families.attachment import by_strength
from nodesim.families.attachment.by_strength import ByStrength
from nodesim.families.paths.measures import surroundings
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import NO_WEIGHTS, Adjacency, Floats, Ids, run_starts
from nodesim.runtime.runner import Runner
from nodesim.scoring.counts import Counts, Positives, bins_of, count_listed
from nodesim.scoring.measure import Measure
from nodesim.scoring.pairs import drop_own_edges, edge_weights, never_listed, score_all
from nodesim.scoring.patterns import end_strengths, lists_of
from nodesim.scoring.scorer import Explainer, PairScorer, Scorer, Searcher, SearchKernel


@dataclass(frozen=True)
class Attachment(Measure):
    name = "preferential_attachment"
    aliases = ("pa",)
    formula, weighted_formula = "d_u d_v", "s_u s_v"
    citation = "Barabási et al. 2002"
    dense = drops_edge = True
    direction = "needed"
    pairings = ("across", "within")

    def scorer_class(self) -> type[Scorer]:
        return AttachmentScorer


class AttachmentScorer(Scorer):
    def pair_scorer(self, drop_edge: bool) -> PairScorer:
        of_sources, of_targets = end_strengths(self.graph, self.direction)

        def score(sources: Ids, targets: Ids) -> Floats:
            both = of_sources.take(sources), of_targets.take(targets)
            if drop_edge:
                lost = [edge_weights(self.graph.outgoing, sources, targets)] * 2
                lists = lists_of(self.graph, self.direction)[::2]
                drop_own_edges(self, lists, (sources, targets), lost, False, both)
            return both[0] * both[1]

        return score

    def searcher(self, among: Ids | None, pruning: bool) -> Searcher:
        return _AttachmentSearcher(self, among, pruning)

    def explainer(self) -> Explainer:
        return surroundings(self)

    def total(self) -> float:
        of_sources, of_targets = end_strengths(self.graph, self.direction)
        return of_sources[self.sources()].sum() * of_targets[self.targets()].sum()

    def histogram(
        self, sources: Ids, boundaries: Floats, positives: Positives, runner: Runner
    ) -> Counts:
        """Count all pairs from the sorted strengths, and take the linked ones out."""
        runs = _side_by_strength(self.graph, self.direction, self.target_side)
        values, repeats = np.unique(runs.source_strengths[sources], return_counts=True)
        below, n_targets = np.empty(len(boundaries), np.int64), len(self.targets())
        spans = runner.spans(len(boundaries), 2.0 * (len(values) + len(runs.run_strengths)))
        for span in runner.track(spans, len(spans), "Counting"):
            by_strength.count_below(runs, values, repeats, boundaries[span], below[span])
        totals = np.diff(below, prepend=0, append=len(sources) * n_targets)

        bounds = np.concatenate([[-np.inf], boundaries, [np.inf]])
        lower, up_to = np.empty((2, len(positives.bins)), np.int64)
        by_strength.count_each_below(runs, positives.sources, bounds[positives.bins], lower)
        by_strength.count_each_below(runs, positives.sources, bounds[positives.bins + 1], up_to)

        starts, ends = never_listed(self, sources)
        bins = bins_of(boundaries, score_all(self, starts, ends, runner))
        everything = Counts(totals, n_targets - up_to, up_to - lower)
        return everything.minus(count_listed(starts, bins, len(totals), positives))


class _AttachmentSearcher(Searcher):
    def kernel(self) -> SearchKernel:
        graph, direction = self.scorer.graph, self.scorer.direction
        if self.among is not None:
            return partial(by_strength.search, _by_strength(graph, direction, self.among))
        runs = _side_by_strength(graph, direction, self.scorer.target_side)
        return partial(by_strength.search, runs)

    def cost(self, sources: Ids, k: int) -> float:
        return float(k)


@index
def _side_by_strength(graph: Graph, direction: str, side: str | None) -> ByStrength:
    return _by_strength(graph, direction, graph.ids(side))


def _by_strength(graph: Graph, direction: str, targets: Ids) -> ByStrength:
    of_sources, of_targets = end_strengths(graph, direction)
    targets = np.sort(targets)
    targets = targets[np.argsort(of_targets[targets], kind="stable")]
    starts = np.flatnonzero(run_starts(of_targets[targets]))
    runs = Adjacency(np.append(starts, len(targets)), targets, NO_WEIGHTS)
    return ByStrength(of_sources, of_targets[targets[starts]], runs)
