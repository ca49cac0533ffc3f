"""Calibrated probabilities.

If links are missing at random, a missing link looks like an existing edge that has been deleted,
and there are missing / (1 − missing) of them for each edge. So the share of true links in some
part of a list is that ratio times the deleted edges that would land there, over its rows.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nodesim.graph.assemble import with_edges
from nodesim.graph.frozen import Graph
from nodesim.kernels.arrays import (
    NO_IDS,
    NO_WEIGHTS,
    Floats,
    Ids,
    Ints,
    flags_at,
    packed,
    totals_by,
)
from nodesim.ranking.histogram import refuse_quadratic
from nodesim.ranking.overall import Pairs, all_pairs, best_pairs
from nodesim.ranking.search import Finder, Search
from nodesim.runtime.bulk import usable_cores
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.counts import bins_of
from nodesim.scoring.measure import Measure
from nodesim.scoring.pairs import edge_numbers, links_of, score_all
from nodesim.scoring.scorer import Scorer

ENOUGH_EDGES = 500  # to learn from; many more would mix a few hubs with quite other nodes
EDGES_A_BAND, SCORE_BANDS = 25, 48
LEAST_LIST = 200  # a shorter list is calibrated as the start of one this long
FOLDS = 100  # deleting 1% of the edges at once hardly changes the lists
TRIAL_EDGES = 30_000  # deleted in all: the mean was then within 6% on two social graphs
OWN_RANKS = np.unique(np.ceil(1.5 ** np.arange(1, 60)))  # bands 1, 2, 3, 4–5, 6–7, 8–11, ...
OVERALL_RANKS = np.unique(np.ceil(5 * 1.15 ** np.arange(200))).astype(np.int64)
SMOOTHING_ROUNDS = 20
LEAST_POOL = 20  # pairs; the share among fewer is mostly chance
UNSEEN_SHARE = 0.05  # of the edges, kept from a refitted model; without more, its scores sink
ENOUGH_UNSEEN, MOST_REFITS = 2000, 8

Trial = tuple[Ints, Measure]  # edges to delete, and what scores them


@dataclass(frozen=True)
class Calibrated:
    rank_boundaries: Floats
    score_boundaries: Floats
    shares: NDArray[np.float64]  # by band of rank and band of score

    def __call__(self, scores: Floats, ranks: Ints) -> Floats:
        return self.shares[
            bins_of(self.rank_boundaries, ranks), bins_of(self.score_boundaries, scores)
        ]


def calibrated(search: Search, sources: Ids, missing: float, runner: Runner) -> Calibrated:
    scorer, odds = search.scorer, missing / (1 - missing)
    refuse_quadratic(scorer, len(scorer.sources()), "calibrate another measure, such as ra")
    if search.ranked:
        sources = _with_their_like(scorer, sources)
        lists = replace(search, n_sources=len(sources), min_score=None)
        absent = odds * len(links_of(scorer, sources, search.among)[0])
        return _by_own_rank(lists, sources, absent, runner)
    links = links_of(scorer, sources, search.among)
    if scorer.measure.drops_edge and not scorer.shares_rows:
        deleted = Pairs(*links, score_all(scorer, *links, runner, drop_edge=True))
    else:
        deleted = _scored_in_folds(scorer, *links, runner)
    odds *= len(links[0]) / max(len(deleted.scores), 1)
    return _by_overall_rank(search, sources, deleted, odds, runner)


def _scored_in_folds(scorer: Scorer, sources: Ids, targets: Ids, runner: Runner) -> Pairs:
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
    folds = _folds(chosen, FOLDS)  # a model notices even a few more edges missing
    trials: list[Trial] = []
    step = max(1, int(UNSEEN_SHARE * graph.n_edges / len(folds[0])))
    for start in range(0, min(len(folds), -(-ENOUGH_UNSEEN // len(folds[0]))), step)[:MOST_REFITS]:
        group = folds[start : start + step]
        rest = with_edges(graph, edges, ~flags_at(np.concatenate(group), graph.n_edges))
        refitted = measure.refitted(rest, runner)
        trials += [(fold, refitted) for fold in group]
    return trials


def _with_their_like(scorer: Scorer, sources: Ids) -> Ids:
    """Sources with too few edges to learn from are joined by the nodes nearest in degree."""
    degrees, everyone = scorer.graph.outgoing.degrees(), scorer.sources().astype(np.int64)
    if not len(sources) or degrees[sources].sum() >= ENOUGH_EDGES:
        return sources
    chosen = np.sort(sources).astype(np.int64)
    after = np.searchsorted(chosen, everyone)
    gaps = np.minimum(*(abs(chosen.take(after - step, mode="clip") - everyone) for step in (0, 1)))
    nearest = everyone[np.argsort(gaps, kind="stable")]
    enough = np.searchsorted(np.cumsum(degrees[nearest]), ENOUGH_EDGES) + 1
    return nearest[:enough].astype(np.uint32)


def _by_overall_rank(
    search: Search, sources: Ids, deleted: Pairs, odds: float, runner: Runner
) -> Calibrated:
    """The score alone is not enough: of a great many ties, a list shows the best connected."""
    if search.k is None:
        batches = all_pairs(search, sources, runner, spill=True)
    else:
        top = max(search.k, LEAST_LIST)
        batches = best_pairs(replace(search, k=top), sources, top, runner)
    cuts, total = [], 0
    for pairs in batches:
        ranks = OVERALL_RANKS[
            (total < OVERALL_RANKS) & (total + len(pairs.scores) >= OVERALL_RANKS)
        ]
        cuts.append(pairs.at(ranks - total - 1))
        total += len(pairs.scores)
    ranks = np.append(OVERALL_RANKS[total >= OVERALL_RANKS], total)
    last_rows = Pairs.joined([*cuts, pairs.at(slice(-1, None))])

    if len(mirrored := search.mirrored):  # such a pair is listed once
        deleted = deleted.at(
            ~(
                mirrored[deleted.sources]
                & mirrored[deleted.targets]
                & (deleted.sources > deleted.targets)
            )
        )
    ids = _ids_with_an_edge_less(search.scorer.graph)
    deleted = Pairs(ids[deleted.sources], ids[deleted.targets], deleted.scores)
    is_cut = Pairs.joined([deleted, last_rows]).order() >= len(deleted.scores)
    links = odds * np.bincount(np.cumsum(is_cut)[~is_cut], minlength=len(ranks))[: len(ranks)]
    rows = np.diff(ranks, prepend=0)
    return Calibrated(
        np.add(ranks[:-1], 1, dtype=np.float64),
        np.empty(0),
        _monotone(links[:, None], rows[:, None]),
    )


def _ids_with_an_edge_less(graph: Graph) -> Ids:
    """Where each node would then stand by the tie rule."""
    standing = graph.positions - (graph.degrees() << 32)
    return standing.searchsorted(standing + (1 << 32)).astype(np.uint32)


def _by_own_rank(search: Search, sources: Ids, absent: float, runner: Runner) -> Calibrated:
    """Deleting an edge changes the other scores in a node's own list too. So it is tried."""
    tried, ranks, scores = _trials(search, sources, runner)
    banding = CountBands(search, OWN_RANKS[search.room >= OWN_RANKS], _bands(scores))
    pairs = np.sum(list(runner.map(banding, search.chunks(sources, runner), "Calibrating")), axis=0)
    links = absent / max(tried, 1) * banding.count(ranks, scores)
    return Calibrated(banding.rank_boundaries, banding.score_boundaries, _monotone(links, pairs))


@dataclass(frozen=True)
class CountBands(Task[Ids, NDArray[np.float64]]):
    search: Search
    rank_boundaries: Floats
    score_boundaries: Floats

    def count(self, ranks: Ints, scores: Floats) -> NDArray[np.float64]:
        shape = len(self.rank_boundaries) + 1, len(self.score_boundaries) + 1
        cells = bins_of(self.rank_boundaries, ranks) * shape[1] + bins_of(
            self.score_boundaries, scores
        )
        return totals_by(cells, np.ones(len(cells)), math.prod(shape)).reshape(shape)

    def worker(self) -> Callable[[Ids], NDArray[np.float64]]:
        finder = Finder(self.search)
        return lambda sources: np.sum(
            [self.count(found.ranks(), found.scores) for found in finder.pieces(sources)], axis=0
        )


def _trials(search: Search, sources: Ids, runner: Runner) -> tuple[int, Ints, Floats]:
    """Delete a few edges at a time. Returns how many, and the rank and score of those listed."""
    graph = search.scorer.graph
    edges = graph.edge_positions()
    is_source = flags_at(graph.positions[sources], graph.n_nodes)
    touching = np.flatnonzero(is_source[edges[0]] | is_source[edges[1]])
    folds = _unseen(search.scorer, edges, touching, FOLDS, runner)
    local = Runner(usable_cores(), runner.progress) if runner.client else runner
    results = list(local.map(DeleteAndSearch(search, edges, is_source), folds, "Calibrating"))
    if not results:
        return 0, np.empty(0, np.int64), np.empty(0)
    tried, ranks, scores = zip(*results, strict=True)
    return sum(tried), np.concatenate(ranks), np.concatenate(scores)


@dataclass(frozen=True)
class DeleteAndSearch(Task[Trial, tuple[int, Ints, Floats]]):
    search: Search
    edges: tuple[Ids, Ids, Floats | None]
    is_source: NDArray[np.bool_]  # by place

    def worker(self) -> Callable[[Trial], tuple[int, Ints, Floats]]:
        return self._try

    def _try(self, trial: Trial) -> tuple[int, Ints, Floats]:
        fold, measure = trial
        graph, among = self.search.scorer.graph, self.search.among
        thinned = with_edges(graph, self.edges, ~flags_at(fold, len(self.edges[0])))
        starts, ends = self.edges[0][fold], self.edges[1][fold]
        if not graph.directed:
            starts, ends = np.append(starts, ends), np.append(ends, starts)
        asked = self.is_source[starts]
        if among is not None:
            asked &= flags_at(graph.positions[among], graph.n_nodes)[ends]
            among = thinned.ids()[graph.positions[among]]
        starts, ends = thinned.ids()[starts[asked]], thinned.ids()[ends[asked]]
        sources, deleted = np.unique(starts), packed(starts, ends)
        scorer = replace(self.search.scorer, graph=thinned, measure=measure)
        search = replace(self.search, scorer=scorer, among=among, n_sources=len(sources))

        def hits() -> Iterator[tuple[Ints, Floats]]:
            for found in Finder(search).pieces(sources):
                back = np.isin(packed(found.each_source(), found.targets), deleted)
                yield found.ranks()[back], found.scores[back]

        ranks, scores = zip(*hits(), strict=True)
        return len(starts), np.concatenate(ranks), np.concatenate(scores)


def _bands(scores: Floats) -> Floats:
    """Boundaries between bands that hold about equally many of `scores`."""
    step = max(min(EDGES_A_BAND, 1 + len(scores) // 10), len(scores) // SCORE_BANDS)
    edges = np.unique(np.sort(scores)[::step])
    return edges - 1e-12 * np.abs(edges)  # below any rounding error in an equal score


def _monotone(links: NDArray, pairs: NDArray) -> NDArray[np.float64]:
    """The shares links / pairs, made to rise along each row and to fall down each column."""
    from scipy.optimize import isotonic_regression

    def fit(rows: NDArray, weights: NDArray, rising: bool) -> NDArray:
        fits = zip(rows, weights, strict=True)
        return np.array([isotonic_regression(y, weights=w, increasing=rising).x for y, w in fits])

    weights = pairs + 0.01  # a band without pairs hands its links to its neighbours
    shares = links / weights
    for _ in range(SMOOTHING_ROUNDS if min(shares.shape) > 1 else 1):
        shares = fit(fit(shares.T, weights.T, False).T, weights, True)
    return _earned(np.minimum.accumulate(shares), pairs)


def _earned(shares: NDArray, pairs: NDArray) -> NDArray[np.float64]:
    """The same shares, with no more certainty than their numbers of pairs support.

    From the top down, shares are pooled until a pool has LEAST_POOL pairs. A pool's links are a
    Poisson count, but no more than its pairs; and by Laplace's rule it never promises 1.
    """
    from scipy.special import pdtr

    levels, level_of = np.unique(-shares, return_inverse=True)
    rows = totals_by(level_of.ravel(), pairs.ravel(), len(levels))
    pool_of, pool, held, left = np.empty(len(levels), np.int64), 0, 0.0, rows.sum()
    for level, count in enumerate(rows):
        if held >= LEAST_POOL and left >= LEAST_POOL:
            pool, held = pool + 1, 0.0
        pool_of[level], held, left = pool, held + count, left - count
    links, rows = (totals_by(pool_of, values, pool + 1) for values in (-levels * rows, rows))
    with np.errstate(invalid="ignore", divide="ignore"):
        expected = links * pdtr(rows - 1, links) / pdtr(rows, links) / rows
    earned = np.minimum.accumulate(np.fmin(expected, (rows + 1) / (rows + 2)))
    return earned[pool_of][level_of].reshape(shares.shape)
