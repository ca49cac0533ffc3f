"""Deleting a graph's edges a few at a time, to see how a measure scores and lists missing ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from nodesim.graph.assemble import with_edges
from nodesim.kernels.arrays import NO_IDS, NO_WEIGHTS, Floats, Ids, Ints, flags_at, packed
from nodesim.ranking.overall import Pairs
from nodesim.ranking.search import Finder, Search
from nodesim.runtime.bulk import usable_cores
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.pairs import edge_numbers, score_all
from nodesim.scoring.scorer import Scorer

FOLDS = 100  # deleting 1% of the edges at once hardly changes the lists
TRIAL_EDGES = 30_000  # deleted in all: the mean was then within 6% on two social graphs
ENOUGH_UNSEEN, MOST_REFITS = 2000, 16  # edges, and fits, for a measure that learns
FEWEST_UNSEEN_FOLDS = 40


def scored_in_folds(scorer: Scorer, sources: Ids, targets: Ids, runner: Runner) -> Pairs:
    """Some of the given links, each scored in a graph from which its fold is really deleted."""
    graph = scorer.graph
    edges = graph.edge_positions()
    ends = graph.positions[sources], graph.positions[targets]
    edge_of = edge_numbers(graph, edges, sources, targets)
    parts = [Pairs(NO_IDS, NO_IDS, NO_WEIGHTS)]
    folds, learns = _deal(scorer, edges, np.unique(edge_of), FOLDS // 4)
    for fold in folds:
        deleted = flags_at(fold, graph.n_edges)
        thinned, rows = with_edges(graph, edges, ~deleted), deleted[edge_of]
        there = [thinned.ids()[end[rows]] for end in ends]
        measure = scorer.measure.refitted(thinned, runner) if learns else scorer.measure
        scores = score_all(
            replace(scorer, graph=thinned, measure=measure), there[0], there[1], runner
        )
        parts.append(Pairs(sources[rows], targets[rows], scores))
    return Pairs.joined(parts)


def _folds(edges: Ints, count: int) -> list[Ints]:
    """Up to TRIAL_EDGES of `edges`, in random groups of one `count`-th of them."""
    chosen, size = np.random.default_rng(0).permutation(edges)[:TRIAL_EDGES], len(edges) // count
    return [chosen[start : start + max(size, 1)] for start in range(0, len(chosen), max(size, 1))]


def _deal(
    scorer: Scorer, edges: tuple[Ids, Ids, Floats | None], chosen: Ints, count: int
) -> tuple[list[Ints], bool]:
    """The folds, and whether the measure must be fitted anew without each.

    A model knows its own edges, and scores differently in any graph but the one it learned from.
    """
    graph, ends = scorer.graph, scorer.graph.ids()[np.array(edges[:2])]
    if not len(chosen) or not scorer.measure.has_seen(graph, *ends):
        return _folds(chosen, count), False
    count = max(count, FOLDS * len(chosen) // graph.n_edges)
    most = max(FEWEST_UNSEEN_FOLDS, len(chosen) * MOST_REFITS // ENOUGH_UNSEEN)
    folds = _folds(chosen, min(count, most))
    return folds[: min(MOST_REFITS, -(-ENOUGH_UNSEEN // len(folds[0])))], True


def listed_in_folds(
    search: Search, sources: Ids, targets: Ids, count: int, runner: Runner
) -> tuple[int, Ints, Floats]:
    """Try the given links in `count` folds. Returns how many, and where those were listed."""
    graph = search.scorer.graph
    edges = graph.edge_positions()
    edge_of = edge_numbers(graph, edges, sources, targets)
    folds, learns = _deal(search.scorer, edges, np.unique(edge_of), count)
    local = Runner(usable_cores(), runner.progress) if runner.client else runner
    fitter = Runner(max(1, local.threads // max(len(folds), 1))) if learns else None
    task = _DeleteAndSearch(search, edges, graph.positions[[sources, targets]], edge_of, fitter)
    if not (results := list(local.map(task, folds, "Calibrating"))):
        return 0, np.empty(0, np.int64), np.empty(0)
    tried, ranks, scores = zip(*results, strict=True)
    return sum(tried), np.concatenate(ranks), np.concatenate(scores)


@dataclass(frozen=True)
class _DeleteAndSearch(Task[Ints, tuple[int, Ints, Floats]]):
    search: Search
    edges: tuple[Ids, Ids, Floats | None]
    links: Ids  # a row of sources and one of targets, by position
    edge_of: Ints
    fitter: Runner | None  # for a measure that learns

    def worker(self) -> Callable[[Ints], tuple[int, Ints, Floats]]:
        return self._try

    def _try(self, fold: Ints) -> tuple[int, Ints, Floats]:
        graph, among = self.search.scorer.graph, self.search.among
        gone = flags_at(fold, graph.n_edges)
        thinned = with_edges(graph, self.edges, ~gone)
        if among is not None:
            among = thinned.ids()[graph.positions[among]]
        starts, ends = thinned.ids()[self.links[:, gone[self.edge_of]]]
        sources, deleted = np.unique(starts), packed(starts, ends)
        scorer = replace(self.search.scorer, graph=thinned)
        if self.fitter is not None:
            scorer = replace(scorer, measure=scorer.measure.refitted(thinned, self.fitter))
        search = replace(self.search, scorer=scorer, among=among, n_sources=len(sources))

        def hits() -> Iterator[tuple[Ints, Floats]]:
            for found in Finder(search).pieces(sources):
                back = np.isin(packed(found.each_source(), found.targets), deleted)
                yield found.ranks()[back], found.scores[back]

        ranks, scores = zip(*hits(), strict=True)
        return len(starts), np.concatenate(ranks), np.concatenate(scores)
