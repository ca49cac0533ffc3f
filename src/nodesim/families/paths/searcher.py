"""The search by three hops: each source either walks them, or shares a sweep with others."""

import functools
from functools import partial
from typing import Any

import numpy as np

from nodesim.families.paths import screening, three_hops
from nodesim.families.paths.screening import SCREENED, Screen
from nodesim.families.paths.three_hops import Paths
from nodesim.graph.frozen import Graph
from nodesim.graph.indexes import index
from nodesim.kernels.arrays import NO_FLAGS, Floats, Ids, IntsOut, aligned_zeros
from nodesim.kernels.intrinsics import ROW_BYTES
from nodesim.kernels.selection import Rows, Rules
from nodesim.kernels.sorted_lists import matvec
from nodesim.scoring.patterns import strengths
from nodesim.scoring.scorer import Searcher, SearchKernel

LEAST_ENTRIES = 20_000  # below this, the screen is not worth compiling
MOST_K = 100
WIDEST_WEIGHTS = 1e4  # the ratio of weights within which single precision cannot underflow
# What an entry of a sweep costs one lane, in paths: if the table fits in CACHED bytes, and if not.
SWEEP_SHARE, MISS_PENALTY, CACHED = 0.06, 3, 2**23
BATCHES = 16  # in a chunk, so that few sweeps have idle lanes


class PathSearcher(Searcher):
    def __init__(self, scorer: Any, among: Ids | None, pruning: bool) -> None:
        super().__init__(scorer, among, pruning)
        graph, paths = scorer.graph, scorer.paths()
        self.paths = paths._replace(final=self.to_targets(paths.final))
        entries, self.swept = len(graph.outgoing.ids), NO_FLAGS
        self.sweep_cost = SWEEP_SHARE * (entries / (1 + graph.bipartite) + 6 * graph.n_nodes)
        self.sweep_cost *= MISS_PENALTY if ROW_BYTES * graph.n_nodes > CACHED else 1
        if pruning and entries >= LEAST_ENTRIES and _is_tame(paths):
            two, three = path_counts(graph)
            swept = three > self.sweep_cost + 3 * two
            if swept.any():
                self.swept, self.lanes = swept, BATCHES * SCREENED

    def cost(self, sources: Ids, k: int) -> Floats:
        two, three = (counts[sources] for counts in path_counts(self.scorer.graph))
        if k > MOST_K or not len(self.swept):
            return three
        return np.minimum(three, self.sweep_cost + 3 * two)

    def kernel(self) -> SearchKernel:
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
