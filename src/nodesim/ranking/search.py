"""A search from sources to targets: the one road from a measure to its rows."""

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nodesim.kernels.arrays import (
    NO_FLAGS,
    NO_IDS,
    NO_LINKS,
    NO_NODE,
    NO_WEIGHTS,
    Adjacency,
    Flags,
    Floats,
    Ids,
    Ints,
    IntsOut,
    flags_at,
    offsets_of,
    ranges,
)
from nodesim.kernels.intrinsics import LANES
from nodesim.kernels.selection import START, Rows, Rules, select_from_lists
from nodesim.runtime.runner import LEAST_WORK, Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.scorer import Scorer, Searcher, SearchKernel

PIECE = 2**19  # rows at a time: 6 MB stays in the cache; at an eighth, Python took 20% of a sweep
FEW_SOURCES = 16  # up to this many, neither an estimate of the work nor an index pays
MANY_TARGETS = 1000  # scoring each takes about as long as a node's whole row
SMALL_GRAPH = 1000  # entries; the same
CHUNKS_A_THREAD = 4  # the estimates are rough; this keeps all threads busy to the end
SOURCE_WORK = 40  # what a source costs before its first path
ROW_WORK = 20  # a listed row takes as long as this many two-hop paths


class Threshold(NamedTuple):
    """The worst pair that may be listed."""

    score: float
    better: int = NO_NODE
    other: int = NO_NODE


class Found(NamedTuple):
    """The targets of some sources, end to end. The arrays last only until the next piece."""

    sources: Ids
    counts: Ints
    targets: Ids
    scores: Floats

    def each_source(self) -> Ids:
        return np.repeat(self.sources, self.counts)

    def ranks(self) -> Ints:
        return ranges(np.ones_like(self.counts), self.counts)


@dataclass(frozen=True)
class Search:
    scorer: Scorer
    n_sources: int
    among: Ids | None = None
    k: int | None = None  # the most targets for one source
    ranked: bool = False
    min_score: float | None = None
    unlinked: bool = False
    with_self: bool = False
    mirrored: Flags = field(default_factory=lambda: NO_FLAGS)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "searcher"}

    @property
    def n_targets(self) -> int:
        return len(self.scorer.targets() if self.among is None else self.among)

    @property
    def room(self) -> int:
        return self.n_targets if self.k is None else min(self.k, self.n_targets)

    @property
    def threshold(self) -> Threshold:
        lowest = -math.inf if self.scorer.measure.signed else sys.float_info.min
        return Threshold(lowest if self.min_score is None else max(lowest, self.min_score))

    @cached_property
    def searcher(self) -> Searcher:
        overall = self.k is not None and not self.ranked  # its threshold rises, however large k is
        selective = overall or self.room < self.n_targets or self.min_score is not None
        pruning = selective and self.n_sources > FEW_SOURCES
        if self.scorer.measure.lists_candidates:  # a list must not depend on who else is asked
            pruning = self.k is not None or self.min_score is not None or self.unlinked
        elif self._has_few_rows():
            return _Sifter(self.scorer, self.among, pruning)
        elif self._has_few_pairs():
            return Searcher(self.scorer, self.among, pruning)
        return self.scorer.searcher(self.among, pruning)

    def _has_few_rows(self) -> bool:
        """Whether to list whole rows takes less than either way of keeping to `among`."""
        many_targets = self.among is not None and len(self.among) > MANY_TARGETS
        return many_targets and self.n_sources <= FEW_SOURCES and not self.scorer.measure.dense

    def _has_few_pairs(self) -> bool:
        """Whether to score each pair takes less than to cut the graph's lists down to `among`."""
        scorer, entries = self.scorer, len(self.scorer.graph.outgoing.ids)
        if self.among is None or scorer.other is not None or scorer.shares_rows:
            return False
        return self.n_sources * len(self.among) * scorer.pair_cost() < 5 * entries - LEAST_WORK

    def spans(
        self, sources: Ids, runner: Runner, row_work: float, extra: float = 0, coarseness: float = 1
    ) -> list[slice]:
        """Cut `sources` by the work of the search, of each row listed, and `extra` for each."""
        if not self.room or not len(sources):
            return [slice(0)]
        searcher, graph = self.searcher, self.scorer.target_graph
        work: Floats | float = float(self.room)
        if len(sources) > FEW_SOURCES and len(graph.outgoing.ids) + graph.n_nodes > SMALL_GRAPH:
            work = searcher.cost(sources, self.room)
            self.scorer.refuse_long(np.mean(work) * len(sources), runner)
        work = work + row_work * np.minimum(work, self.room) + (SOURCE_WORK + extra)
        return runner.spans(len(sources), work / coarseness, CHUNKS_A_THREAD, searcher.lanes)

    def chunks(self, sources: Ids, runner: Runner, row_work: float = ROW_WORK) -> list[Ids]:
        return [sources[span] for span in self.spans(sources, runner, row_work)]


class Finder:
    """One thread's way to run a search."""

    def __init__(self, search: Search, piece: int | None = None) -> None:
        self.search, self.threshold = search, search.threshold
        if not search.room or not search.n_sources:
            return
        scorer = search.scorer
        mirrored = search.mirrored
        self._rules = Rules(
            search.room,
            search.ranked,
            search.with_self or scorer.other is not None,
            scorer.graph.outgoing if search.unlinked else NO_LINKS,
            mirrored,
            bool(len(mirrored))
            and np.count_nonzero(mirrored) == search.n_targets == search.n_sources,
            *self.threshold,
        )
        self._kernel = search.searcher.kernel()
        size = search.room + LANES + 1 + min(piece or PIECE, (search.room + 1) * search.n_sources)
        excluded = np.zeros(scorer.target_graph.n_nodes, np.uint32)
        self._rows = Rows(
            np.empty(size, np.uint32), np.empty(size), excluded, np.empty(1), np.zeros(4, np.int64)
        )

    def pieces(self, sources: Ids) -> Iterator[Found]:
        """At least one piece. `self.threshold` may be raised between pieces."""
        if not len(sources):
            yield Found(sources, np.empty(0, np.int64), NO_IDS, NO_WEIGHTS)
            return
        counts, rows = np.empty(len(sources), np.int64), self._rows
        while len(sources):
            rows.state[START] = 0
            done = self._kernel(Rules(*self._rules[:-3], *self.threshold), rows, sources, counts)
            used = rows.state[START]
            yield Found(sources[:done], counts[:done], rows.targets[:used], rows.scores[:used])
            sources, counts = sources[done:], counts[done:]


class _Sifter(Searcher):
    """Lists each source's whole row, and selects from those of its targets that are `among`."""

    def kernel(self) -> SearchKernel:
        finder = Finder(Search(self.scorer, 1, with_self=True), piece=1)
        allowed = flags_at(self.targets, self.scorer.graph.n_nodes)

        def search(rules: Rules, rows: Rows, sources: Ids, counts: IntsOut) -> int:
            (row,) = finder.pieces(sources[:1])
            lists = Adjacency(offsets_of(row.counts), row.targets, row.scores)
            return select_from_lists(lists, allowed, rules, rows, row.sources, counts)

        return search


@dataclass(frozen=True)
class CopyRows(Task[Ids, list[Found]]):
    """A search's rows, to keep."""

    search: Search

    def worker(self) -> Callable[[Ids], list[Found]]:
        finder = Finder(self.search)
        return lambda sources: [
            found._replace(targets=found.targets.copy(), scores=found.scores.copy())
            for found in finder.pieces(sources)
        ]
