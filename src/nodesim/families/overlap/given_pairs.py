"""The overlap scores of given pairs, all from one scan, and the shared neighbours behind them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nodesim.families.overlap import intersection
from nodesim.families.overlap.formulas import SUM, Term, normalise_pairs
from nodesim.families.overlap.intersection import SHOWN, Groups, sort_into_buckets
from nodesim.families.overlap.terms import factors, lists_and_norms, scaled
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import NO_WEIGHTS, Floats, Ids, packed, run_starts
from nodesim.kernels.pair_ends import gather
from nodesim.runtime.forking import as_lists
from nodesim.scoring.pairs import drop_own_edges, edge_weights
from nodesim.scoring.patterns import lists_of

SORTING_COST, SMALL_BATCH = 20, 20_000  # nodes that a counting sort passes while a pair is sorted
TERM_ORDER: tuple[Term, ...] = ("dot", "count", "per_strength", "per_log_degree")


class Intersector:
    """One thread's way to score pairs, by overlap scorers that differ only in their measures."""

    def __init__(self, scorers: Sequence[Any]) -> None:
        self.scorers, self.graph, self.direction = scorers, scorers[0].graph, scorers[0].direction
        first, _, last = lists_of(self.graph, self.direction)
        self._ends, count = intersection.Ends(first, last), self.graph.n_nodes
        self._scratch = intersection.Scratch(
            np.zeros(count, np.bool_),
            np.empty(count),
            np.empty(count + 1, np.uint32),
            np.empty(count + 1),
        )

    def scores(self, drop_edge: bool, sources: Ids, targets: Ids) -> list[Floats]:
        terms: list[Term] = ["count" if it.counting else it.measure.term for it in self.scorers]
        totals = self._shared_sums([term for term in TERM_ORDER if term in terms], sources, targets)
        norms: dict[bool, NDArray] = {}
        # One allocation is large enough for huge pages, which spares most page faults.
        columns = list(np.empty((len(self.scorers), len(sources))))
        for place, (scorer, term) in enumerate(zip(self.scorers, terms, strict=True)):
            if (normalisation := scorer.measure.normalisation) == SUM:
                columns[place] = totals[term]
                continue
            if scorer.dot not in norms:
                norms[scorer.dot] = self._norms(scorer, (sources, targets), drop_edge)
            a, b = norms[scorer.dot]
            normalise_pairs(normalisation, totals[term], a, b, columns[place])
        return columns

    def explain(self, sources: Ids, targets: Ids) -> list[pl.Series]:
        scorer, counts = self.scorers[0], np.empty(len(sources), np.uint32)
        names = np.zeros((len(sources), SHOWN), np.uint32)
        intersection.name_shared(
            self._ends,
            factors(self.graph, self.direction, scorer.measure.term),
            scorer.dot,
            self._scratch,
            self._groups(sources, targets),
            counts,
            names.ravel(),
            np.empty(SHOWN),
        )
        return shared_columns(self.graph, counts, names)

    def _groups(self, sources: Ids, targets: Ids) -> Groups:
        return _by_anchor(self.graph, sources, targets, self._ends.first is not self._ends.last)

    def _shared_sums(self, terms: list[Term], sources: Ids, targets: Ids) -> dict[Term, Floats]:
        with_factors = tuple(term for term in terms if term.startswith("per_"))
        table = _factor_table(self.graph, self.direction, with_factors)
        scales = scaled(self.graph, self.direction).scales if "dot" in terms else (NO_WEIGHTS,) * 2
        wanted = intersection.Terms(int("count" in terms), len(with_factors), table, *scales)
        sums, groups = np.zeros(len(sources) * len(terms)), self._groups(sources, targets)
        intersection.add_shared(self._ends, wanted, self._scratch, groups, sums)
        return dict(zip(terms, np.ascontiguousarray(sums.reshape(-1, len(terms)).T), strict=True))

    def _norms(self, scorer: Any, ends: tuple[Ids, Ids], drop_edge: bool) -> NDArray:
        lists, of_nodes = lists_and_norms(self.graph, self.direction, scorer.dot)
        norms = np.empty((2, len(ends[0])))
        for end in (0, 1):
            gather(of_nodes[end], ends[end], norms[end])
        if drop_edge:
            lost = [edge_weights(self.graph.outgoing, *ends)] * 2
            if scorer.dot:
                scales = scaled(self.graph, self.direction).scales
                lost = [lost[end] / scales[end][ends[end]] for end in (0, 1)]
            drop_own_edges(scorer, lists[::2], ends, lost, scorer.dot, list(norms))
        return norms


def shared_columns(graph: Graph, counts: Ids, names: Ids) -> list[pl.Series]:
    """`shared_count`, and `shared` from the rows of `names` that start with those nodes."""
    shown = np.minimum(counts, SHOWN).astype(np.int64)
    labels = graph.labels_of(names[np.arange(SHOWN) < shown[:, None]], "shared")
    return [pl.Series("shared_count", counts.astype(np.int64)), as_lists(labels, shown)]


@index
def _factor_table(graph: Graph, direction: str, terms: tuple[Term, ...]) -> Floats:
    """The terms' factors side by side, so that one cache line has a node's."""
    columns = [factors(graph, direction, term) for term in terms]
    table = np.zeros((graph.n_nodes + 1) * len(columns) + 2)
    for place, column in enumerate(columns):
        table[len(columns) + place : -2 : len(columns)] = column
    return table


def _by_anchor(graph: Graph, sources: Ids, targets: Ids, one_way: bool) -> Groups:
    """With `one_way`, an anchor's list depends on which end it is, so it has two groups."""
    buckets, partners = np.minimum(sources, targets), np.maximum(sources, targets)
    if one_way:
        buckets = 2 * buckets + (targets < sources)
    if len(buckets) * SORTING_COST < graph.n_nodes + SMALL_BATCH:
        order = np.argsort(buckets)
        firsts = np.flatnonzero(run_starts(buckets[order]))
        used, keys = buckets[order[firsts]], packed(partners[order], order)
    else:
        starts, keys = (
            np.zeros((1 + one_way) * graph.n_nodes + 2, np.uint32),
            np.empty(len(buckets), np.uint64),
        )
        sort_into_buckets(buckets, partners, starts, keys)
        used = np.flatnonzero(starts[1:-1] > starts[:-2]).astype(np.uint32)
        firsts = starts.take(used).astype(np.int64)
    bounds = np.concatenate([firsts, [len(keys)]], dtype=np.int64)
    flip = np.uint32(one_way)
    return Groups(used >> flip, used & flip == 1, bounds, keys)
