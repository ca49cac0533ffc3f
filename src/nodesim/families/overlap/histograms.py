"""The unlinked pairs of an unweighted graph, counted by several overlap measures in one walk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nodesim.families.overlap import grouping
from nodesim.families.overlap.formulas import normalise_pairs
from nodesim.families.overlap.grouping import COUNTS, FIRST_SLOT, SLOT, Groups, Scratch, Walk
from nodesim.families.overlap.terms import factors
from nodesim.kernels.arrays import NO_NODE, NO_WEIGHTS, Floats, Ids, packed, unpacked
from nodesim.kernels.intrinsics import WIDE
from nodesim.kernels.sorted_lists import matvec
from nodesim.ranking.histogram import Lister, Scored, coarseness, count_rows
from nodesim.runtime.runner import Runner
from nodesim.scoring.counts import Binning, Counts
from nodesim.scoring.patterns import end_strengths, lists_of

PIECE = 2**17  # groups at a time, which stay in the cache
SOURCE_WORK = 100  # in paths


def histograms(
    scorers: Sequence[Any], sources: Ids, binnings: Sequence[Binning], runner: Runner
) -> list[Counts] | None:
    graph, direction = scorers[0].graph, scorers[0].direction
    terms = list(dict.fromkeys(it.measure.term for it in scorers if not it.counting))
    first, second, _ = lists_of(graph, direction)
    if graph.weighted or graph.bipartite or len(terms) > 2 or not len(first.ids):
        return None
    weighing = np.zeros((graph.n_nodes, 2))
    for place, term in enumerate(terms):
        weighing[:, place] = factors(graph, direction, term)
    source_norms, target_norms = end_strengths(graph, direction)
    norms, norm_of = NO_WEIGHTS, np.zeros(graph.n_nodes, np.uint32)
    if any(it.counting for it in scorers):
        norms = np.unique(target_norms)
        norm_of = norms.searchsorted(target_norms).astype(np.uint32)
    walk = Walk(first, second, graph.outgoing, weighing.ravel(), norm_of, norms)

    # Ids follow degree, so a list starts with its greatest hub. That is the base.
    bases = first.ids.take(first.offsets[sources], mode="clip")
    bases, sources = (it.copy() for it in unpacked(np.sort(packed(bases, sources))))
    lengths = second.degrees().astype(np.float64)
    work = np.maximum(matvec(first, lengths, sources) - lengths[bases], 0) + SOURCE_WORK
    spans = runner.spans(len(sources), work / coarseness(binnings), 4)
    rules = [
        (it.measure.normalisation, None if it.counting else terms.index(it.measure.term))
        for it in scorers
    ]
    return count_rows(
        scorers[0], _Grouped(walk, source_norms, rules), sources, spans, binnings, runner
    )


@dataclass(frozen=True)
class _Grouped:
    walk: Walk
    source_norms: Floats
    rules: list[tuple[int, int | None]]  # each measure's normalisation, and which sum it takes

    def __call__(self) -> Lister:
        count, norms = len(self.source_norms), len(self.walk.norms) + 1
        scratch = Scratch(
            np.zeros(count, np.uint32),
            np.full(count, NO_NODE, np.uint32),
            np.empty(count + 1, np.uint32),
            np.zeros(SLOT * count),
            np.empty(count, np.int64),
            np.zeros(COUNTS * norms + WIDE, np.uint32),
            np.empty(count, np.uint32),
            np.empty(2 * norms + 2, np.uint32),
            np.array([FIRST_SLOT, NO_NODE, 0, 0, 0]),
        )
        room = PIECE + 2 * (count + 1)
        sums, counts = (
            Groups(
                np.empty(count, np.int64), np.empty(room), np.empty(room), np.empty(room, np.uint32)
            )
            for _ in range(2)
        )

        def pieces(sources: Ids) -> Iterator[list[Scored]]:
            while len(sources):
                done = grouping.group_targets(self.walk, scratch, sources, sums, counts)
                own = np.repeat(self.source_norms[sources[:done]], counts.lengths[:done])
                yield [
                    _by_count(counts, done, normalisation, own)
                    if which is None
                    else _by_sum(sums, done, which)
                    for normalisation, which in self.rules
                ]
                sources = sources[done:]

        return pieces


def _by_sum(sums: Groups, rows: int, which: int) -> Scored:
    used = sums.lengths[:rows].sum()
    return Scored(sums.lengths[:rows], (sums.firsts, sums.seconds)[which][:used], sums.sizes)


def _by_count(counts: Groups, rows: int, normalisation: int, source_norms: Floats) -> Scored:
    scores = np.empty(len(source_norms))
    normalise_pairs(normalisation, counts.firsts, source_norms, counts.seconds, scores)
    return Scored(counts.lengths[:rows], scores, counts.sizes)
