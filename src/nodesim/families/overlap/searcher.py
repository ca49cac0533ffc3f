"""The overlap search: which kernel a graph gets, with which indexes, and at what cost."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nodesim.families.overlap import candidates, hub_index, subsets, sweep_index, top_k
from nodesim.families.overlap.hub_skipping import Hubs
from nodesim.families.overlap.subsets import Subsets, index_subsets
from nodesim.families.overlap.sweep import MOST_COUNT, Sweep
from nodesim.families.overlap.terms import factors, lists_and_norms
from nodesim.families.overlap.two_hops import Walk
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import NO_FLAGS, Flags, Floats, Ids, flags_at
from nodesim.kernels.intrinsics import LANES, WIDE
from nodesim.kernels.sorted_lists import matvec
from nodesim.scoring.patterns import end_strengths, lists_of
from nodesim.scoring.scorer import Searcher, SearchKernel, by_turns

NARROW_FROM = 50_000  # entries; a smaller graph takes milliseconds, and one kernel serves it
FEW_PATHS = 50_000  # take under a millisecond without any shortcut
SUBSET_COST = 200  # in paths, for each of a source's subsets
SCORING_COST = 20  # in paths, to score a target from its own list
SHORT_LISTS = 32  # up to this length, the longest list is a good enough guess for all


class OverlapSearcher(Searcher):
    def __init__(self, scorer: Any, among: Ids | None, pruning: bool) -> None:
        super().__init__(scorer, among, pruning)
        graph, walk = scorer.graph, _walk(scorer)
        self.walk = walk._replace(second=self.to_targets(walk.second))
        entries, direction = len(walk.first.ids), scorer.direction
        narrow = entries > NARROW_FROM and scorer.counting
        fits = narrow and _most_shared(graph, direction) <= MOST_COUNT
        self.kind = np.dtype(np.uint16 if fits else float)
        self.hubs, self.sweep = hub_index.NO_HUBS, sweep_index.plain_sweep(graph.n_nodes, self.kind)
        self.plain = entries <= FEW_PATHS and _path_count(graph, direction) <= FEW_PATHS
        self.grouped = NO_FLAGS
        if pruning and not self.plain and among is None and not graph.weighted:
            self.grouped = _in_groups(graph, direction, scorer.side)
        if pruning and not self.plain:
            self.hubs, self.sweep = (
                _shortcuts(graph, replace(scorer, graph=None), self.kind)
                if among is None
                else _build_shortcuts(scorer, self.walk, self.kind)
            )

    def kernel(self) -> SearchKernel:
        count, block = self.scorer.graph.n_nodes, candidates.BLOCK + 2 * WIDE
        ends = len(self.walk.second.ids) if self.plain else count
        scratch = candidates.Scratch(
            np.empty(ends + 2 * candidates.FIRST_BLOCK, np.uint32),
            np.empty(block, np.uint32),
            np.ones(block),
            np.ones(block),
            np.ones(block),
            np.empty(LANES),
            np.empty(hub_index.WORD),
            np.empty(hub_index.WORD),
        )
        accumulator = sweep_index.new_accumulator(count, self.kind)
        if self.plain:
            return partial(top_k.plain_search, self.walk, None, None, accumulator, scratch)
        search = top_k.SEARCHES[self.kind]
        usual = partial(search, self.walk, self.hubs, self.sweep, accumulator, scratch)
        if not len(self.grouped):
            return usual
        listed = _subsets(self.scorer.graph, replace(self.scorer, graph=None))
        return by_turns(self.grouped, partial(subsets.search, self.walk, listed), usual)

    def cost(self, sources: Ids, k: int) -> Floats | float:
        lengths = self.walk.second.degrees().astype(np.float64)
        if (longest := lengths.max(initial=0)) <= SHORT_LISTS:
            return longest * len(self.walk.first.ids) / max(len(lengths), 1)
        # A hub's list is mostly left early. A fixed share of it would make a star look quadratic.
        skipped = np.flatnonzero(np.diff(self.hubs.first_runs))
        lengths[skipped] = np.minimum(lengths[skipped], k + 2 * np.sqrt(lengths[skipped]))
        return matvec(self.walk.first, lengths, sources)


def _walk(scorer: Any) -> Walk:
    graph, direction, measure = scorer.graph, scorer.direction, scorer.measure
    lists, norms = lists_and_norms(graph, direction, scorer.dot)
    terms = factors(graph, direction, measure.term)
    return Walk(*lists, terms, *norms, measure.normalisation, scorer.dot)


@index
def _shortcuts(graph: Graph, unbound: Any, kind: np.dtype) -> tuple[Hubs, Sweep]:
    """The scorer comes without its graph, as a key must not keep the graph alive."""
    scorer = replace(unbound, graph=graph)
    return _build_shortcuts(scorer, _walk(scorer), kind)


def _build_shortcuts(scorer: Any, walk: Walk, kind: np.dtype) -> tuple[Hubs, Sweep]:
    return hub_index.index_hubs(scorer, walk), sweep_index.index_sweep(walk, kind)


@index
def _in_groups(graph: Graph, direction: str, side: str | None) -> Flags:
    """The nodes that gain by `subsets`; empty unless most of `side` are such nodes."""
    first, second, last = lists_of(graph, direction)
    degrees, sources = first.degrees(), graph.ids(side)
    small = sources[(degrees[sources] > 1) & (degrees[sources] <= subsets.SMALL)]
    if 2 * len(small) <= len(sources) or second.degrees().max() < SUBSET_COST:
        return NO_FLAGS
    everyone, lengths = np.arange(graph.n_nodes, dtype=np.uint32), second.degrees()
    large = matvec(second, (last.degrees() > subsets.SMALL).astype(np.float64), everyone)
    # The longest list is mostly left early. It is the others that take the time.
    longest = lengths[first.ids[first.offsets[small]]]
    others = matvec(first, lengths - SCORING_COST * large, small) - longest
    chosen = small[others > SUBSET_COST * 2.0 ** degrees[small]]
    return flags_at(chosen, graph.n_nodes) if 2 * len(chosen) > len(sources) else NO_FLAGS


@index
def _subsets(graph: Graph, unbound: Any) -> Subsets:
    return index_subsets(_walk(replace(unbound, graph=graph)))


@index
def _most_shared(graph: Graph, direction: str) -> float:
    return end_strengths(graph, direction)[0].max()


@index
def _path_count(graph: Graph, direction: str) -> int:
    first, second, _ = lists_of(graph, direction)
    return second.degrees()[first.ids].sum()
