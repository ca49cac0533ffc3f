"""The learned measure: a model of which pairs are missing links, fitted to the graph itself."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.errors import ArgumentError, tell, whole_number
from nodesim.families.learned import boosting
from nodesim.families.learned.features import CANDIDATES, Describer, feature_names
from nodesim.families.learned.fingerprint import fingerprint, has_seen
from nodesim.families.learned.forest import Forest, chances
from nodesim.families.learned.training import examples
from nodesim.families.paths.measures import surroundings
from nodesim.graph.assemble import with_edges
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import Unkeyed, index
from nodesim.kernels import selection
from nodesim.kernels.arrays import (
    TINY,
    Adjacency,
    Floats,
    Ids,
    Ints,
    IntsOut,
    Words,
    are_in,
    distinct,
    flags_at,
    offsets_of,
    packed,
    run_starts,
    unpacked,
)
from nodesim.kernels.selection import Rows, Rules
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.counts import Counts, Positives, bins_of, count_listed
from nodesim.scoring.measure import Measure, parameter
from nodesim.scoring.pairs import edge_numbers, edge_weights, links_of
from nodesim.scoring.scorer import Explainer, PairScorer, Scorer, Searcher, SearchKernel

LEAST_EDGES = 50
PAIR_COST = 2000.0  # nanoseconds
SAMPLED_PAIRS, LEAST_SAMPLE = 200_000, 16  # in all and for each source, to estimate metrics from
PIECE = 2**14  # pairs whose features stay in the cache


@dataclass(frozen=True, eq=False)
class Model:
    forest: Forest
    names: list[str]
    gains: Floats
    kind: str
    seen: Words


@dataclass(frozen=True)
class Learned(Measure):
    seed: int = parameter(0, partial(whole_number, least=0))
    model: Model | None = field(default=None, repr=False)

    name = "learned"
    formula = weighted_formula = "boosted trees on features of the pair"
    citation = "after Ghasemian et al. 2020"
    dense = follows_arcs = drops_edge = True
    pairings = ("across",)
    lists_candidates = True
    faster = "ask about fewer pairs; a linked one costs a copy of the graph without its edge"
    evaluated_up_to = 1e10

    def scorer_class(self) -> type[Scorer]:
        return LearnedScorer

    def suits(self, graph: Graph) -> bool:
        return graph.n_edges >= 2 * LEAST_EDGES  # also once some are hidden

    def prepared(self, graph: Graph, runner: Runner) -> "Learned":
        if self.model is not None:
            if self.model.kind != kind_of(graph):
                raise ArgumentError(
                    f"this model learned from a {self.model.kind} graph, and this one is "
                    f"{kind_of(graph)}; call learn on it"
                )
            return self
        if graph.n_edges < LEAST_EDGES:
            raise ArgumentError(
                f"learned needs {LEAST_EDGES} edges to learn from, and this graph has "
                f"{graph.n_edges}; use {'l3' if graph.bipartite else 'ra'}"
            )
        return self.refitted(graph, runner)

    def has_seen(self, graph: Graph, sources: Ids, targets: Ids) -> bool:
        return self.model is not None and has_seen(self.model.seen, graph, sources, targets)

    def refitted(self, graph: Graph, runner: Runner) -> "Learned":
        return replace(self, model=_fitted(graph, self.seed, Unkeyed(runner)))

    @property
    def importance(self) -> pl.DataFrame:
        """`feature, importance`: each feature's share of what the trees gained, greatest first."""
        if self.model is None:
            raise ArgumentError("this measure has learned nothing yet; call learn")
        gains, order = self.model.gains, np.argsort(-self.model.gains, kind="stable")
        names = [self.model.names[place] for place in order]
        return pl.DataFrame({"feature": names, "importance": gains[order] / max(gains.sum(), TINY)})


@index
def _fitted(graph: Graph, seed: int, runner: Unkeyed) -> Model:
    forest, gains = boosting.fit(*examples(graph, seed, runner.value), seed)
    return Model(forest, feature_names(graph), gains, kind_of(graph), fingerprint(graph))


def kind_of(graph: Graph) -> str:
    shape = "bipartite" if graph.bipartite else "directed" if graph.directed else "plain"
    return "weighted " * graph.weighted + "timed " * (graph.times is not None) + shape


def features_unseen(
    describer: Describer, sources: Ids, targets: Ids, folds: int | None = None
) -> NDArray[np.float32]:
    """The features of any pairs. A linked one's come from a copy of the graph without its edge.

    With `folds`, the edges that are asked about share that many copies.
    """
    graph, order = describer.graph, np.argsort(sources, kind="stable")
    linked = edge_weights(graph.outgoing, sources, targets) > 0
    rows = np.empty((len(sources), len(feature_names(graph))), np.float32)
    free = order[~linked[order]]
    rows[free] = describer.features(sources[free], targets[free])
    if linked.any():
        edges, asked = graph.edge_positions(), order[linked[order]]
        numbers, edge_of = np.unique(
            edge_numbers(graph, edges, sources[asked], targets[asked]), return_inverse=True
        )
        fold_of = np.random.default_rng(0).permutation(len(numbers)) % (folds or len(numbers))
        for fold in range(fold_of.max() + 1):
            thinned = with_edges(graph, edges, ~flags_at(numbers[fold_of == fold], graph.n_edges))
            part = asked[fold_of[edge_of] == fold]
            u, v = (thinned.ids()[graph.positions[end[part]]] for end in (sources, targets))
            rows[part] = Describer(thinned).features(u, v)
    return rows


def copy_cost(graph: Graph) -> float:
    """Nanoseconds to build the graph again, with its views."""
    return 2e6 + 300.0 * graph.n_edges + 1000.0 * graph.n_nodes


class LearnedScorer(Scorer):
    shares_rows = True

    def pair_scorer(self, drop_edge: bool, describer: Describer | None = None) -> PairScorer:
        """A pair never sees its own edge, so there is no other way to drop it."""
        describer, forest = describer or Describer(self.graph), self.measure.model.forest

        def score(sources: Ids, targets: Ids) -> Floats:
            scores = np.empty(len(sources))
            for start in range(0, len(sources), PIECE):
                span = slice(start, start + PIECE)
                scores[span] = chances(
                    forest, features_unseen(describer, sources[span], targets[span])
                )
            return scores

        return score

    def pair_chunks(self, sources: Ids, targets: Ids, runner: Runner) -> list[Any]:
        order = np.argsort(sources, kind="stable")
        linked = edge_weights(self.graph.outgoing, sources[order], targets[order]) > 0
        costs = PAIR_COST * (1 + 4 * run_starts(sources[order])) + copy_cost(self.graph) * linked
        self.refuse_long(costs.sum(), runner)
        return [order[span] for span in runner.spans(len(order), costs if len(order) else 0.0)]

    def pair_cost(self) -> float:
        return PAIR_COST

    def searcher(self, among: Ids | None, pruning: bool) -> Searcher:
        return (_CandidateSearcher if pruning else Searcher)(self, among, pruning)

    def explainer(self) -> Explainer:
        return surroundings(self)

    def histogram(
        self, sources: Ids, boundaries: Floats, positives: Positives, runner: Runner
    ) -> Counts:
        """Candidates and positives are counted exactly, and the rest from a random sample."""
        draws = max(LEAST_SAMPLE, SAMPLED_PAIRS // len(sources))
        if draws < len(self.targets()):
            tell("learned's metrics are estimated from its candidates and a sample of other pairs")
        spans = runner.spans(
            len(sources), PAIR_COST * (CANDIDATES + min(draws, len(self.targets())))
        )
        chunks = [(sources[span], positives.of(sources[span])) for span in spans]
        totals, above, level = zip(
            *runner.map(_Estimate(self, boundaries, draws), chunks, "Counting"), strict=True
        )
        return Counts(np.sum(totals, axis=0), np.concatenate(above), np.concatenate(level))


class _CandidateSearcher(Searcher):
    def kernel(self) -> SearchKernel:
        graph, describer = self.scorer.graph, Describer(self.scorer.graph)
        score, allowed = (
            self.scorer.pair_scorer(False, describer),
            flags_at(self.targets, graph.n_nodes),
        )
        shortlister = functools.cache(partial(describer.shortlister, self.targets))

        def search(rules: Rules, rows: Rows, sources: Ids, counts: IntsOut) -> int:
            wanted = max(CANDIDATES, 2 * rules.k * rules.ranked)
            block = sources[: max(1, PIECE // wanted)]
            lengths, targets = shortlister(wanted)(block)
            if not len(rules.links.offsets):  # linked targets may be listed too
                starts, ends = links_of(self.scorer, block, self.among)
                owners = np.append(
                    np.repeat(np.arange(len(block)), lengths), inverse_of(block, starts)
                )
                targets = np.append(targets, ends)[np.argsort(owners, kind="stable")]
                lengths = np.bincount(owners, minlength=len(block))
            lists = Adjacency(
                offsets_of(lengths), targets, score(np.repeat(block, lengths), targets)
            )
            return selection.select_from_lists(lists, allowed, rules, rows, block, counts)

        return search

    def cost(self, sources: Ids, k: int) -> float:
        return PAIR_COST * CANDIDATES


def inverse_of(block: Ids, nodes: Ids) -> Ints:
    order = np.argsort(block)
    return order[block.searchsorted(nodes, sorter=order)]


@dataclass(frozen=True)
class _Estimate(Task[tuple[Ids, Positives], Counts]):
    scorer: LearnedScorer
    boundaries: Floats
    draws: int

    def worker(self) -> Callable[[tuple[Ids, Positives]], Counts]:
        graph, targets = self.scorer.graph, self.scorer.targets()
        describer, draws = Describer(graph), min(self.draws, len(targets))
        shortlist, score = describer.shortlister(targets), self.scorer.pair_scorer(False, describer)
        shuffled = np.random.default_rng(0).permutation(targets)
        firsts = np.random.default_rng(1).integers(0, len(targets), graph.n_nodes)
        weight = round(len(targets) / draws * 64) / 64  # sums of these are exact in any order

        def count(chunk: tuple[Ids, Positives]) -> Counts:
            sources, positives = chunk
            lengths, candidates = shortlist(sources)
            listed = packed(np.repeat(sources, lengths), candidates)
            known = distinct(np.append(listed, packed(positives.sources, positives.targets)))
            drawn = shuffled.take(firsts[sources, None] + np.arange(draws), mode="wrap")
            others = packed(np.repeat(sources, draws), drawn.ravel())
            keys = np.append(known, others[~are_in(others, known)])
            weights = np.where(np.arange(len(keys)) < len(known), 1.0, weight)
            order = np.argsort(keys)
            u, v = (end[order] for end in unpacked(keys))
            free = (u != v) & (edge_weights(graph.outgoing, u, v) == 0)
            bins = bins_of(self.boundaries, score(u[free], v[free]))
            return count_listed(
                u[free], bins, len(self.boundaries) + 1, positives, weights[order][free]
            )

        return count
