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
from nodesim.scoring.measure import Measure
from nodesim.scoring.pairs import edge_numbers, score_all
from nodesim.scoring.scorer import Scorer

FOLDS = 100  # deleting 1% of the edges at once hardly changes the lists
TRIAL_EDGES = 30_000  # deleted in all: the mean was then within 6% on two social graphs
UNSEEN_SHARE = 0.05  # of the edges, kept from a refitted model; without more, its scores sink
ENOUGH_UNSEEN, MOST_REFITS = 2000, 8

Trial = tuple[Ints, Measure]  # edges to delete, and what scores them


def scored_in_folds(scorer: Scorer, sources: Ids, targets: Ids, runner: Runner) -> Pairs:
    """Some of the given links, each scored in a graph from which its fold is really deleted."""
    graph = scorer.graph
    edges = graph.edge_positions()
    ends = graph.positions[sources], graph.positions[targets]
    edge_of = edge_numbers(graph, edges, sources, targets)
    parts = [Pairs(NO_IDS, NO_IDS, NO_WEIGHTS)]
    for fold, measure in _unseen(scorer, edges, np.unique(edge_of), FOLDS // 4, runner):
        deleted = flags_at(fold, graph.n_edges)
        thinned, rows = with_edges(graph, edges, ~deleted), deleted[edge_of]
        there = [thinned.ids()[end[rows]] for end in ends]
        scores = score_all(
            replace(scorer, graph=thinned, measure=measure), there[0], there[1], runner
        )
        parts.append(Pairs(sources[rows], targets[rows], scores))
    return Pairs.joined(parts)


def _folds(edges: Ints, count: int) -> list[Ints]:
    """Up to TRIAL_EDGES of `edges`, in random groups of one `count`-th of them."""
    chosen, size = np.random.default_rng(0).permutation(edges)[:TRIAL_EDGES], len(edges) // count
    return [chosen[start : start + max(size, 1)] for start in range(0, len(chosen), max(size, 1))]


def _unseen(
    scorer: Scorer, edges: tuple[Ids, Ids, Floats | None], chosen: Ints, count: int, runner: Runner
) -> list[Trial]:
    """Folds, each with a measure that has not learned from it: a model knows its own edges."""
    graph, measure = scorer.graph, scorer.measure
    if not len(chosen) or not measure.has_seen(graph, graph.ids()[edges[0]], graph.ids()[edges[1]]):
        return [(fold, measure) for fold in _folds(chosen, count)]
    # A model notices even a few more edges missing.
    folds = _folds(chosen, max(count, FOLDS * len(chosen) // graph.n_edges))
    trials: list[Trial] = []
    step = max(1, int(UNSEEN_SHARE * graph.n_edges / len(folds[0])))
    for start in range(0, min(len(folds), -(-ENOUGH_UNSEEN // len(folds[0]))), step)[:MOST_REFITS]:
        group = folds[start : start + step]
        rest = with_edges(graph, edges, ~flags_at(np.concatenate(group), graph.n_edges))
        refitted = measure.refitted(rest, runner)
        trials += [(fold, refitted) for fold in group]
    return trials


def listed_in_folds(
    search: Search, sources: Ids, targets: Ids, count: int, runner: Runner
) -> tuple[int, Ints, Floats]:
    """Try the given links in `count` folds. Returns how many, and where those were listed."""
    graph = search.scorer.graph
    edges = graph.edge_positions()
    edge_of = edge_numbers(graph, edges, sources, targets)
    folds = _unseen(search.scorer, edges, np.unique(edge_of), count, runner)
    local = Runner(usable_cores(), runner.progress) if runner.client else runner
    task = _DeleteAndSearch(search, edges, graph.positions[[sources, targets]], edge_of)
    if not (results := list(local.map(task, folds, "Calibrating"))):
        return 0, np.empty(0, np.int64), np.empty(0)
    tried, ranks, scores = zip(*results, strict=True)
    return sum(tried), np.concatenate(ranks), np.concatenate(scores)


@dataclass(frozen=True)
class _DeleteAndSearch(Task[Trial, tuple[int, Ints, Floats]]):
    search: Search
    edges: tuple[Ids, Ids, Floats | None]
    links: Ids  # a row of sources and one of targets, by position
    edge_of: Ints

    def worker(self) -> Callable[[Trial], tuple[int, Ints, Floats]]:
        return self._try

    def _try(self, trial: Trial) -> tuple[int, Ints, Floats]:
        fold, measure = trial
        graph, among = self.search.scorer.graph, self.search.among
        gone = flags_at(fold, graph.n_edges)
        thinned = with_edges(graph, self.edges, ~gone)
        if among is not None:
            among = thinned.ids()[graph.positions[among]]
        starts, ends = thinned.ids()[self.links[:, gone[self.edge_of]]]
        sources, deleted = np.unique(starts), packed(starts, ends)
        scorer = replace(self.search.scorer, graph=thinned, measure=measure)
        search = replace(self.search, scorer=scorer, among=among, n_sources=len(sources))

        def hits() -> Iterator[tuple[Ints, Floats]]:
            for found in Finder(search).pieces(sources):
                back = np.isin(packed(found.each_source(), found.targets), deleted)
                yield found.ranks()[back], found.scores[back]

        ranks, scores = zip(*hits(), strict=True)
        return len(starts), np.concatenate(ranks), np.concatenate(scores)
