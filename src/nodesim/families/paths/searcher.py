"""The search by three hops: a source walks them, shares a sweep, or adds up its hubs' rows."""

import functools
from functools import partial
from typing import Any

import numpy as np

from nodesim.families.paths import screening, three_hops, threshold
from nodesim.families.paths.screening import SCREENED, Screen
from nodesim.families.paths.three_hops import Paths
from nodesim.families.paths.threshold import HubRows, hub_rows
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import NO_FLAGS, Flags, Floats, Ids, IntsOut, aligned_zeros, flags_at
from nodesim.kernels.intrinsics import ROW_BYTES
from nodesim.kernels.selection import Rows, Rules
from nodesim.kernels.sorted_lists import matvec
from nodesim.scoring.patterns import strengths
from nodesim.scoring.scorer import Searcher, SearchKernel, by_turns

LEAST_ENTRIES = 20_000  # below this, the screen is not worth compiling
MOST_K = 100
WIDEST_WEIGHTS = 1e4  # the ratio of weights within which single precision cannot underflow
# What an entry of a sweep costs one lane, in paths: if the table fits in CACHED bytes, and if not.
SWEEP_SHARE, MISS_PENALTY, CACHED = 0.06, 3, 2**23
ROW_RATIO = 16  # a node gets a row if its neighbours have at most this many edges on average
ROW_COST = 300  # in paths, times the square of the source's degree
BATCHES = 16  # in a chunk, so that few sweeps have idle lanes


class PathSearcher(Searcher):
    def __init__(self, scorer: Any, among: Ids | None, pruning: bool) -> None:
        super().__init__(scorer, among, pruning)
        graph, paths = scorer.graph, scorer.paths()
        self.paths = paths._replace(final=self.to_targets(paths.final))
        entries, self.swept = len(graph.outgoing.ids), NO_FLAGS
        self.sweep_cost = SWEEP_SHARE * (entries / (1 + graph.bipartite) + 6 * graph.n_nodes)
        self.sweep_cost *= MISS_PENALTY if ROW_BYTES * graph.n_nodes > CACHED else 1
        self.by_rows, large = NO_FLAGS, pruning and entries >= LEAST_ENTRIES
        if large and among is None:
            self.by_rows = _next_to_rows(graph, scorer.side)
        if large and _is_tame(paths):
            two, three = path_counts(graph)
            swept = three > self.sweep_cost + 3 * two
            if swept.any():
                self.swept, self.lanes = swept, BATCHES * SCREENED

    def cost(self, sources: Ids, k: int) -> Floats:
        two, three = (counts[sources] for counts in path_counts(self.scorer.graph))
        if k <= MOST_K and len(self.swept):
            three = np.minimum(three, self.sweep_cost + 3 * two)
        if len(self.by_rows):
            by_rows = ROW_COST * strengths(self.scorer.graph, "outgoing", False)[sources] ** 2
            return np.where(self.by_rows[sources], by_rows, three)
        return three

    def kernel(self) -> SearchKernel:
        usual, scorer = self._walk_or_sweep(), self.scorer
        if not len(self.by_rows):
            return usual
        hubs = _hub_rows(scorer.graph, scorer.measure, scorer.side)
        special = partial(
            threshold.search, self.paths, hubs, np.zeros(len(self.by_rows), np.uint32)
        )
        # The rows are wrong for linked targets, but a leaf's one neighbour always scores 0.
        leaves = self.by_rows & (scorer.graph.outgoing.degrees() == 1)
        searches = [by_turns(chosen, special, usual) for chosen in (leaves, self.by_rows)]
        return lambda rules, *rest: searches[len(rules.links.offsets) > 0](rules, *rest)

    def _walk_or_sweep(self) -> SearchKernel:
        scratch = self.scorer.scratch()
        walk = partial(three_hops.search, self.paths, scratch)
        screen = functools.cache(self._screen)

        def search(rules: Rules, rows: Rows, sources: Ids, counts: IntsOut) -> int:
            if rules.k > MOST_K or len(rules.mirrored) or not len(self.swept):
                return walk(rules, rows, sources, counts)
            heavy, done = np.flatnonzero(self.swept[sources]), 0
            for place, at in enumerate(heavy.tolist()):
                if (lane := place % SCREENED) == 0:
                    batch = sources[heavy[place : place + SCREENED]]
                    screening.screen(self.paths, scratch, screen(), rules.k, batch)
                if done < at:
                    done += walk(rules, rows, sources[done:at], counts[done:])
                    if done < at:
                        return done
                arguments = self.paths, scratch, screen(), rules, rows, lane, int(sources[at])
                counts[at] = screening.score_kept(*arguments)
                if counts[at] < 0:
                    return at
                done += 1
            return done + walk(rules, rows, sources[done:], counts[done:])

        return search

    def _screen(self) -> Screen:
        graph, room = self.scorer.graph, SCREENED * len(self.targets)
        return Screen(
            np.sort(self.targets),
            1 + (graph.incoming.degrees().max() + 8) * 2.0**-21,
            aligned_zeros(SCREENED * graph.n_nodes, np.float32),
            np.zeros(graph.n_nodes, np.uint32),
            np.zeros(SCREENED, np.float32),
            np.zeros(SCREENED, np.float32),
            np.zeros(SCREENED * MOST_K, np.float32),
            np.empty(room, np.uint32),
            np.empty(room, np.float32),
            np.zeros(SCREENED, np.int64),
        )


def _has_row(graph: Graph) -> Flags:
    return path_counts(graph)[0] <= ROW_RATIO * graph.outgoing.degrees()


@index
def _next_to_rows(graph: Graph, side: str | None) -> Flags:
    """The nodes that gain by adding up their neighbours' rows; empty if too few of `side` do."""
    lists, everyone = graph.outgoing, np.arange(graph.n_nodes, dtype=np.uint32)
    three, sources = path_counts(graph)[1], graph.ids(side)
    lacking = matvec(lists, (~_has_row(graph)).astype(np.float64), everyone)
    chosen = (lacking == 0) & (three > ROW_COST * lists.degrees() ** 2)
    return chosen if 2 * three[sources][chosen[sources]].sum() > three[sources].sum() else NO_FLAGS


@index
def _hub_rows(graph: Graph, measure: Any, side: str | None) -> HubRows:
    lists, sources = (
        graph.outgoing,
        _next_to_rows(graph, side) & flags_at(graph.ids(side), graph.n_nodes),
    )
    return hub_rows(
        measure.paths(graph), flags_at(lists.ids[sources[lists.owners()]], graph.n_nodes)
    )


def _is_tame(paths: Paths) -> bool:
    """Whether all weights and factors lie in a range that single precision holds with ease."""
    weights, factors = paths.outgoing.weights, paths.factors[paths.factors > 0]
    narrow = all(not len(it) or it.max() <= WIDEST_WEIGHTS * it.min() for it in (weights, factors))
    moderate = not len(weights) or 1e-6 < weights.max() < 1e9
    return narrow and moderate and paths.target_factors.min() > 1e-6


@index
def path_counts(graph: Graph) -> tuple[Floats, Floats]:
    """The steps of each node's first two hops, and about those of its third."""
    lists, everyone = graph.outgoing, np.arange(graph.n_nodes, dtype=np.uint32)
    two = matvec(lists, strengths(graph, "outgoing", weighted=False), everyone)
    # Paths merge at y, the more so the more of the graph they cover.
    cover = matvec(lists, two, everyone) / max(len(lists.ids), 1)
    return two, len(lists.ids) * cover / (1 + 2 * cover) + two
