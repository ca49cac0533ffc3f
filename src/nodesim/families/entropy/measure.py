"""The relative-entropy similarity: how alike two nodes' profiles of degrees are."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from nodesim.families.entropy import tree_search
from nodesim.families.entropy.divergence import score_without_edge
from nodesim.families.entropy.kd_tree import build_tree
from nodesim.families.entropy.profiles import Profiled, profiled
from nodesim.families.entropy.tree_search import Tree
from nodesim.families.paths.measures import surroundings
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import Floats, Ids
from nodesim.kernels.pair_ends import shrink_strengths
from nodesim.kernels.sorted_lists import matvec
from nodesim.scoring.measure import ALL_PAIRS_UP_TO, Measure
from nodesim.scoring.pairs import edge_weights
from nodesim.scoring.scorer import Explainer, PairScorer, Scorer, Searcher, SearchKernel

SEARCH_COST = 20_000  # a search of the tree took 2 to 60 µs on the benchmark's graphs


@dataclass(frozen=True)
class RelativeEntropy(Measure):
    name = "relative_entropy"
    formula = "1 − Σ (P_u − P_v)(ln P_u − ln P_v)"
    weighted_formula = "the same, with weight sums in the profiles"
    citation = "Zhang, Li, Deng and Mahadevan 2015"
    signed = dense = drops_edge = compares_graphs = True
    direction = "accepted"
    evaluated_up_to = ALL_PAIRS_UP_TO
    most_pairs = 2_500_000_000  # 50,000 nodes

    def scorer_class(self) -> type[Scorer]:
        return EntropyScorer

    def descriptions(self, graph: Graph) -> Profiled:
        return profiled(graph)


class EntropyScorer(Scorer):
    def pair_scorer(self, drop_edge: bool) -> PairScorer:
        held = self.measure.descriptions(self.graph)

        def score(sources: Ids, targets: Ids) -> Floats:
            scores = held.similarities(held.group_of[sources], held.group_of[targets])
            if drop_edge:
                _rescore_without_edges(self.graph, sources, targets, scores)
            return scores

        return score

    def searcher(self, among: Ids | None, pruning: bool) -> Searcher:
        return _EntropySearcher(self, among, pruning)

    def explainer(self) -> Explainer:
        return surroundings(self)


def _rescore_without_edges(graph: Graph, sources: Ids, targets: Ids, scores: Floats) -> None:
    held, lost = profiled(graph), edge_weights(graph.outgoing, sources, targets)
    apart = np.ones(len(lost), np.bool_)
    if graph.directed:  # the opposite arc keeps the two nodes neighbours
        apart = edge_weights(graph.outgoing, targets, sources) == 0
    changed = np.flatnonzero((lost > 0) & (apart | graph.weighted))
    both = np.column_stack([sources[changed], targets[changed]])
    nodes, others, left = both.ravel(), both[:, ::-1].flatten(), held.strengths[both.ravel()]
    shrink_strengths(held.lists, nodes, others, np.repeat(lost[changed], 2), False, left)
    scratch, without = np.empty(4 * graph.n_nodes), np.empty(len(changed))
    score_without_edge(
        held.lists,
        held.strengths,
        _profile_sums(graph),
        nodes,
        left,
        apart[changed],
        scratch,
        without,
    )
    scores[changed] = without


@index
def _profile_sums(graph: Graph) -> Floats:
    held, everyone = profiled(graph), np.arange(graph.n_nodes, dtype=np.uint32)
    return held.strengths + matvec(held.lists, held.strengths, everyone)


@index
def _side_tree(graph: Graph, measure: Any, side: str | None) -> Tree:
    return build_tree(measure.descriptions(graph), graph.ids(side))


class _EntropySearcher(Searcher):
    def __init__(self, scorer: Scorer, among: Ids | None, pruning: bool) -> None:
        super().__init__(scorer, among, pruning)
        self.ours, graph = scorer.measure.descriptions(scorer.graph), scorer.target_graph
        theirs = scorer.measure.descriptions(graph)
        self.tree = (
            _side_tree(graph, scorer.measure, scorer.target_side)
            if among is None
            else build_tree(theirs, among)
        )

    def kernel(self) -> SearchKernel:
        depth = tree_search.WIDTH * len(self.tree.groups).bit_length()
        waiting = tree_search.BATCH + tree_search.WIDTH
        scratch = tree_search.Scratch(
            np.empty(tree_search.BLOCKS, np.float32),
            np.empty(tree_search.WIDTH, np.float32),
            np.empty(depth, np.uint32),
            np.empty(depth, np.float32),
            np.empty(waiting, np.uint32),
            np.empty(waiting, np.float32),
        )
        ours, ends = self.ours, tree_search.BLOCK_ENDS
        return partial(tree_search.search, ours.profiles, ours.group_of, self.tree, ends, scratch)

    def cost(self, sources: Ids, k: int) -> float:
        return min(SEARCH_COST, 20.0 * self.ours.count) + 20.0 * k

    def twins(self) -> Ids:
        """Where each node's profile stands in the tree, if it does."""
        places = np.arange(self.ours.count, dtype=np.uint32)
        if self.scorer.other is None:
            places += np.uint32(len(self.tree.groups))
            places[self.tree.groups] = np.arange(len(self.tree.groups), dtype=np.uint32)
        return places[self.ours.group_of]
