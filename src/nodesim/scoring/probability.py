"""From scores to probabilities.

If links are missing at random, a missing link looks like an existing edge that has been deleted,
and there are missing / (1 − missing) of them for each edge. So the share of true links among the
unlinked pairs of some kind is that ratio times the deleted edges of the kind, over those pairs.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nodesim.arrays import Floats, Ids, Ints, flags_at, offsets_of, packed, totals_by
from nodesim.assemble import with_edges
from nodesim.errors import ArgumentError
from nodesim.formulas import SUM
from nodesim.schedule import Runner, Task, usable_cores
from nodesim.scoring.census import bins_of, count_unlinked, links_of, refuse_quadratic
from nodesim.scoring.pairs import score_all
from nodesim.scoring.scorer import Scorer
from nodesim.scoring.search import Finder, Found, Search

ENOUGH_EDGES = 2000  # a choice of sources with fewer is calibrated on the whole graph
EDGES_A_BAND = 25
MOST_BANDS = 2000
BANDS_A_RANK = 48
FOLDS = 100  # deleting 1% of the edges at once hardly changes the lists; 10% lowers hits by 24%
TRIAL_EDGES = 30_000  # deleted in all: enough for the mean to within about 3%
RANK_GROWTH = 1.5  # bands of ranks: 1, 2, 3, 4–5, 6–7, 8–11, ...
SMOOTHING_ROUNDS = 20


@dataclass(frozen=True)
class Proportional:
    scale: float

    def __call__(self, scores: Floats, ranks: Ints) -> Floats:
        return np.minimum(1.0, self.scale * scores)


@dataclass(frozen=True)
class Calibrated:
    rank_edges: Floats
    score_edges: Floats
    shares: NDArray[np.float64]  # by band of rank and band of score

    def __call__(self, scores: Floats, ranks: Ints) -> Floats:
        return self.shares[bins_of(self.rank_edges, ranks * 1.0), bins_of(self.score_edges, scores)]


def proportional(scorer: Scorer, missing: float, runner: Runner) -> Proportional:
    if scorer.measure.family == "entropy":
        raise ArgumentError(
            "relative_entropy can be negative, so no probability is proportional to it; "
            'use probability="calibrated"'
        )
    # An undirected pair is summed from both its ends, and so is an edge counted.
    arcs = int(scorer.graph.outgoing.degrees()[scorer.sources()].sum())
    total = _unlinked_total(scorer, runner)
    return Proportional(arcs * missing / (1 - missing) / total if total > 0 else 0.0)


def _unlinked_total(scorer: Scorer, runner: Runner) -> float:
    """The sum of the scores of all unlinked pairs."""
    sources, measure, graph = scorer.sources(), scorer.measure, scorer.graph
    everything = None
    if measure.family == "attachment":
        a, b = scorer.sizes()
        everything = a[sources].sum() * b[scorer.targets()].sum()
    elif measure.family == "overlap" and measure.step == SUM and not graph.weighted:
        first, second, _ = scorer.lists()
        arriving = (graph.incoming if first is graph.outgoing else graph.outgoing).degrees()
        everything = (scorer.factors() * arriving * second.degrees()).sum()
    if everything is not None:
        starts, ends = links_of(scorer, sources)
        own = sources[: 0 if scorer.crosses else None]
        taken = score_all(scorer, np.append(starts, own), np.append(ends, own), runner).sum()
        if taken < 0.999 * everything:  # otherwise the difference is mostly rounding error
            return float(everything - taken)
    search = Search(scorer, len(sources), unlinked=True)
    sums = runner.map(Summing(search), search.chunks(sources, runner, 2), "Summing")
    return math.fsum(np.concatenate(list(sums)))


@dataclass(frozen=True)
class Summing(Task[Ids, Floats]):
    """A sum for each source, so that the total does not depend on where chunks are cut."""

    search: Search

    def worker(self) -> Callable[[Ids], Floats]:
        finder = Finder(self.search)

        def add_up(found: Found) -> Floats:
            return np.add.reduceat(found.scores, offsets_of(found.counts)[:-1][found.counts > 0])

        return lambda sources: np.concatenate([add_up(found) for found in finder.pieces(sources)])


def calibrated(search: Search, sources: Ids, missing: float, runner: Runner) -> Calibrated:
    scorer = search.scorer
    refuse_quadratic(scorer, len(scorer.sources()), "calibrate another measure, such as ra")
    starts, ends = links_of(scorer, sources, search.among)
    if len(starts) < ENOUGH_EDGES:
        sources = scorer.sources()
        starts, ends = links_of(scorer, sources, search.among)
    odds = missing / (1 - missing)
    if not search.ranked:
        scores = score_all(scorer, starts, ends, runner, drop_edge=True)
        edges = _bands(scores[scores >= replace(search, min_score=None).floor.score], MOST_BANDS)
        pairs = count_unlinked(scorer, np.sort(sources), edges, runner, among=search.among).totals
        links = odds * np.bincount(bins_of(edges, scores), minlength=len(pairs))
        return Calibrated(np.empty(0), edges, _monotone(links[None], pairs[None]))

    # In a node's own list the rank matters too, and deleting an edge changes its rivals' scores.
    lists = replace(search, n_sources=len(sources), min_score=None)
    tried, ranks, scores = _trials(lists, sources, runner)
    steps = math.ceil(math.log(lists.room + 1, RANK_GROWTH))
    rank_edges = np.unique(np.ceil(RANK_GROWTH ** np.arange(1, steps)))
    banding = Banding(lists, rank_edges, _bands(scores, BANDS_A_RANK))
    pairs = sum(runner.map(banding, lists.chunks(sources, runner), "Calibrating"))
    links = odds * len(starts) / max(tried, 1) * banding.count(ranks, scores)
    return Calibrated(rank_edges, banding.score_edges, _monotone(links, np.asarray(pairs)))


@dataclass(frozen=True)
class Banding(Task[Ids, NDArray[np.float64]]):
    search: Search
    rank_edges: Floats
    score_edges: Floats

    def count(self, ranks: Ints, scores: Floats) -> NDArray[np.float64]:
        shape = len(self.rank_edges) + 1, len(self.score_edges) + 1
        cells = bins_of(self.rank_edges, ranks * 1.0) * shape[1] + bins_of(self.score_edges, scores)
        return totals_by(cells, np.ones(len(cells)), math.prod(shape)).reshape(shape)

    def worker(self) -> Callable[[Ids], NDArray[np.float64]]:
        finder = Finder(self.search)
        return lambda sources: np.sum(
            [self.count(found.ranks(), found.scores) for found in finder.pieces(sources)], axis=0
        )


def _trials(search: Search, sources: Ids, runner: Runner) -> tuple[int, Ints, Floats]:
    """Delete a few edges at a time. Returns how many, and the rank and score of those listed."""
    graph = search.scorer.graph
    edges = graph.edge_places()
    is_source = flags_at(graph.places[sources], graph.n_nodes)
    touching = np.flatnonzero(is_source[edges[0]] | is_source[edges[1]])
    chosen = np.random.default_rng(0).permutation(touching)[:TRIAL_EDGES]
    size = max(1, len(touching) // FOLDS)
    folds = [chosen[start : start + size] for start in range(0, len(chosen), size)]
    local = Runner(usable_cores(), runner.progress) if runner.client else runner
    results = list(local.map(Deleting(search, edges, is_source), folds, "Calibrating"))
    if not results:
        return 0, np.empty(0, np.int64), np.empty(0)
    tried, ranks, scores = zip(*results, strict=True)
    return sum(tried), np.concatenate(ranks), np.concatenate(scores)


@dataclass(frozen=True)
class Deleting(Task[Ints, tuple[int, Ints, Floats]]):
    search: Search
    edges: tuple[Ids, Ids, Floats | None]
    is_source: NDArray[np.bool_]  # by place

    def worker(self) -> Callable[[Ints], tuple[int, Ints, Floats]]:
        return self._try

    def _try(self, fold: Ints) -> tuple[int, Ints, Floats]:
        graph, among = self.search.scorer.graph, self.search.among
        thinned = with_edges(graph, self.edges, ~flags_at(fold, len(self.edges[0])))
        starts, ends = self.edges[0][fold], self.edges[1][fold]
        if not graph.directed:
            starts, ends = np.append(starts, ends), np.append(ends, starts)
        asked = self.is_source[starts]
        if among is not None:
            asked &= flags_at(graph.places[among], graph.n_nodes)[ends]
            among = thinned.numbers()[graph.places[among]]
        starts, ends = thinned.numbers()[starts[asked]], thinned.numbers()[ends[asked]]
        sources, deleted = np.unique(starts), packed(starts, ends)
        scorer = replace(self.search.scorer, graph=thinned)
        search = replace(self.search, scorer=scorer, among=among, n_sources=len(sources))

        def hits() -> Iterator[tuple[Ints, Floats]]:
            for found in Finder(search).pieces(sources):
                back = np.isin(packed(found.each_source(), found.targets), deleted)
                yield found.ranks()[back], found.scores[back]

        ranks, scores = zip(*hits(), strict=True)
        return len(starts), np.concatenate(ranks), np.concatenate(scores)


def _bands(scores: Floats, most: int) -> Floats:
    """Edges between bands that hold about equally many of `scores`."""
    step = max(EDGES_A_BAND, len(scores) // most) if len(scores) > 250 else 1 + len(scores) // 10
    edges = np.unique(np.sort(scores)[::step])
    return edges - 1e-12 * np.abs(edges)  # below any rounding error in an equal score


def _monotone(links: NDArray, pairs: NDArray) -> NDArray[np.float64]:
    """The shares links / pairs, made to rise along each row and to fall down each column."""
    from scipy.optimize import isotonic_regression

    def fit(rows: NDArray, weights: NDArray, rising: bool) -> NDArray:
        fits = zip(rows, weights, strict=True)
        return np.array([isotonic_regression(y, weights=w, increasing=rising).x for y, w in fits])

    weights = pairs + 0.01  # a band without pairs hands its links to its neighbours
    shares = fit(links / weights, weights, True)
    if len(shares) > 1:
        for _ in range(SMOOTHING_ROUNDS):
            shares = fit(fit(shares.T, weights.T, False).T, weights, True)
    return np.minimum(np.minimum.accumulate(shares), 1.0)
