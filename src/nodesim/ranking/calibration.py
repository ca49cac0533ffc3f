"""Calibrated probabilities.

If links are missing at random, a missing link looks like an existing edge that has been deleted,
and there are missing / (1 − missing) of them for each edge. So the share of true links in some
part of a list is that ratio times the deleted edges that would land there, over its rows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import Unkeyed, index
from nodesim.kernels.arrays import (
    Floats,
    Ids,
    Ints,
    totals_by,
)
from nodesim.ranking.histogram import refuse_quadratic
from nodesim.ranking.overall import Pairs, all_pairs, best_pairs
from nodesim.ranking.search import FEW_SOURCES, Finder, Search
from nodesim.ranking.shares import monotone
from nodesim.ranking.trials import FOLDS, listed_in_folds, scored_in_folds
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.counts import bins_of
from nodesim.scoring.pairs import links_of, score_all
from nodesim.scoring.scorer import Scorer

ENOUGH_EDGES = 500  # to learn from; with fewer, sources go by the nodes of about their degree
DEGREE_STEPS = np.unique(np.ceil(1.5 ** np.arange(1, 55)))
LEAST_CLASS = 0.02  # of the edges, so that a few folds can try enough of them
CLASS_EDGES, CLASS_NODES = 1000, 300  # that are tried and listed for a class
EDGES_A_BAND, SCORE_BANDS = 25, 48
LEAST_LIST = 200  # a shorter list is calibrated as the start of one this long
OWN_RANKS = np.unique(np.ceil(1.5 ** np.arange(1, 60)))  # bands 1, 2, 3, 4–5, 6–7, 8–11, ...
OVERALL_RANKS = np.unique(np.ceil(5 * 1.15 ** np.arange(200))).astype(np.int64)


@dataclass(frozen=True)
class Calibrated:
    rank_boundaries: Floats
    score_boundaries: Floats
    shares: NDArray[np.float64]  # by band of rank and band of score

    def __call__(self, sources: Ids, scores: Floats, ranks: Ints) -> Floats:
        return self.shares[
            bins_of(self.rank_boundaries, ranks), bins_of(self.score_boundaries, scores)
        ]


@dataclass(frozen=True)
class ByClass:
    """A calibration for each class of degree. Ids follow degree, so a class is a range of them."""

    first_ids: Floats
    classes: dict[int, Calibrated]

    def __call__(self, sources: Ids, scores: Floats, ranks: Ints) -> Floats:
        shares, class_of = np.empty(len(scores)), bins_of(self.first_ids, sources)
        for number, calibration in self.classes.items():
            rows = class_of == number
            shares[rows] = calibration(sources[rows], scores[rows], ranks[rows])
        return shares


def calibrated(
    search: Search, sources: Ids, missing: float, runner: Runner
) -> Calibrated | ByClass:
    scorer, odds = search.scorer, missing / (1 - missing)
    refuse_quadratic(scorer, len(scorer.sources()), "calibrate another measure, such as ra")
    if search.ranked and (len(sources) <= FEW_SOURCES or _lack_edges(scorer.graph, sources)):
        return _by_class(search, sources, odds, runner)
    links = links_of(scorer, sources, search.among)
    if search.ranked:
        return _by_own_rank(search, sources, links, odds * len(links[0]), FOLDS, runner)
    if scorer.measure.drops_edge and not scorer.shares_rows:
        deleted = Pairs(*links, score_all(scorer, *links, runner, drop_edge=True))
    else:
        deleted = scored_in_folds(scorer, *links, runner)
    odds *= len(links[0]) / max(len(deleted.scores), 1)
    return _by_overall_rank(search, sources, deleted, odds, runner)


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
        monotone(links[:, None], rows[:, None]),
    )


def _ids_with_an_edge_less(graph: Graph) -> Ids:
    """Where each node would then stand by the tie rule."""
    standing = graph.positions - (graph.degrees() << 32)
    return standing.searchsorted(standing + (1 << 32)).astype(np.uint32)


def _lack_edges(graph: Graph, sources: Ids) -> bool:
    offsets = graph.outgoing.offsets
    return (offsets[sources + 1] - offsets[sources]).sum() < ENOUGH_EDGES


def _by_class(search: Search, sources: Ids, odds: float, runner: Runner) -> ByClass:
    """The classes are kept with the graph, unless they are only for the targets of this query."""
    graph, unbound = search.scorer.graph, replace(search.scorer, graph=None)  # type: ignore[arg-type]
    kept: Any = index if search.among is None else lambda build: build
    cut, calibrate = kept(_classes), kept(_of_class)
    given = Unkeyed((search, runner))
    degrees, first_ids = cut(graph, unbound.side, given)
    return ByClass(
        first_ids,
        {
            number: calibrate(graph, unbound, search.k, odds, degrees[number : number + 2], given)
            for number in {*bins_of(first_ids, sources).tolist()}
        },
    )


def _classes(graph: Graph, side: str | None, given: Unkeyed) -> tuple[tuple[float, ...], Floats]:
    """The degrees between classes, from the highest down, and the id at which each next starts."""
    search, degrees = given.value[0], graph.degrees()
    starts = links_of(search.scorer, graph.ids(side), search.among)[0]
    counts = np.bincount(bins_of(DEGREE_STEPS, degrees - 1)[starts], minlength=len(DEGREE_STEPS))
    least, held, left = max(ENOUGH_EDGES, LEAST_CLASS * len(starts)), 0, len(starts)
    cuts: list[float] = []
    for degree, count in zip(DEGREE_STEPS, counts, strict=False):
        held, left = held + count, left - count
        if min(held, left) >= least:
            cuts, held = [degree, *cuts], 0
    first_ids = np.array([np.count_nonzero(degrees >= degree) for degree in cuts], np.float64)
    return (math.inf, *cuts, 0), first_ids


def _of_class(
    graph: Graph, unbound: Scorer, k: int, odds: float, degrees: tuple[float, float], given: Unkeyed
) -> Calibrated:
    """Without one of its edges, a node stands for those that have one edge less."""
    (search, runner), (high, low) = given.value, degrees
    random, everyone = np.random.default_rng(0), search.scorer.sources()
    own = graph.degrees()[everyone]
    members, richer = (everyone[(low <= it) & (it < high)] for it in (own, own - 1))
    listed = np.sort(random.permutation(members)[:CLASS_NODES])
    starts, ends = links_of(search.scorer, richer, search.among)
    tried = random.permutation(len(starts))[:CLASS_EDGES]
    absent = odds * len(starts) * len(listed) / len(members)
    folds = max(1, math.ceil(FOLDS * len(tried) / max(graph.degrees()[richer].sum(), 1)))
    return _by_own_rank(search, listed, (starts[tried], ends[tried]), absent, folds, runner)


def _by_own_rank(
    search: Search, sources: Ids, links: tuple[Ids, Ids], absent: float, folds: int, runner: Runner
) -> Calibrated:
    """Deleting an edge changes the other scores in a node's own list too. So it is tried."""
    search = replace(search, n_sources=len(sources), min_score=None)
    tried, ranks, scores = listed_in_folds(search, *links, folds, runner)
    banding = CountBands(search, OWN_RANKS[search.room >= OWN_RANKS], _bands(scores))
    pairs = np.sum(list(runner.map(banding, search.chunks(sources, runner), "Calibrating")), axis=0)
    found = absent / max(tried, 1) * banding.count(ranks, scores)
    return Calibrated(banding.rank_boundaries, banding.score_boundaries, monotone(found, pairs))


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


def _bands(scores: Floats) -> Floats:
    """Boundaries between bands that hold about equally many of `scores`."""
    step = max(min(EDGES_A_BAND, 1 + len(scores) // 10), len(scores) // SCORE_BANDS)
    edges = np.unique(np.sort(scores)[::step])
    return edges - 1e-12 * np.abs(edges)  # below any rounding error in an equal score
