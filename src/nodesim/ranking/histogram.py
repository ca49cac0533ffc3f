"""Counting all unlinked pairs by score, in memory linear in the graph.

Pairs that score 0 are never listed: they are what is left when the others are counted.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nodesim.errors import TooLargeError
from nodesim.kernels.arrays import Floats, Ids, Ints, offsets_of, ranges
from nodesim.kernels.tally import Bins, bins_by_guide, guided, tally
from nodesim.ranking.search import Finder, Search
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.counts import Binning, Counts, bins_of
from nodesim.scoring.scorer import Scorer

BINS_A_CHUNK = 50_000  # with more bins than this, chunks grow, as each returns all its bins


class Scored(NamedTuple):
    """The scores of some sources' unlinked targets, end to end. Any others score 0."""

    counts: Ints
    scores: Floats
    repeats: Ids  # how many targets have each score


# Gives the rows of some sources, a piece at a time and in each piece for every measure.
Lister = Callable[[Ids], Iterable[Sequence[Scored]]]


def count_unlinked(
    scorers: Sequence[Scorer], sources: Ids, binnings: Sequence[Binning], runner: Runner
) -> list[Counts]:
    """Count each unlinked pair of the sorted `sources`, by each measure of one family."""
    if (joint := scorers[0].joint_histograms(scorers, sources, binnings, runner)) is not None:
        return joint
    return [
        scorer.histogram(sources, *binning, runner) or _searched(scorer, sources, binning, runner)
        for scorer, binning in zip(scorers, binnings, strict=True)
    ]


def refuse_quadratic(scorer: Scorer, n_sources: int, instead: str) -> None:
    if (pairs := n_sources * len(scorer.targets())) > scorer.measure.most_pairs:
        raise TooLargeError(
            f"{scorer.measure.name} would have to compare {pairs:,} pairs, and the limit is "
            f"{scorer.measure.most_pairs:,}; {instead}"
        )


def coarseness(binnings: Sequence[Binning]) -> float:
    return max(1, len(binnings[0].boundaries) / BINS_A_CHUNK)


def _searched(scorer: Scorer, sources: Ids, binning: Binning, runner: Runner) -> Counts:
    search = Search(scorer, len(sources), unlinked=True)
    spans = search.spans(sources, runner, 4, coarseness=coarseness([binning]))
    return count_rows(scorer, _WholeRows(search), sources, spans, [binning], runner)[0]


@dataclass(frozen=True)
class _WholeRows:
    search: Search

    def __call__(self) -> Lister:
        finder = Finder(self.search)
        return lambda sources: (
            [Scored(found.counts, found.scores, np.ones(len(found.scores), np.uint32))]
            for found in finder.pieces(sources)
        )


def count_rows(
    scorer: Scorer,
    new_lister: Callable[[], Lister],
    sources: Ids,
    spans: list[slice],
    binnings: Sequence[Binning],
    runner: Runner,
) -> list[Counts]:
    """Count what a lister gives for each span of `sources`, which may be in any order."""
    firsts = offsets_of(np.bincount(binnings[0].positives.sources, minlength=scorer.graph.n_nodes))
    wanted = np.diff(firsts)[sources]
    places = [ranges(firsts[sources[span]], wanted[span]) for span in spans]
    chunks = [
        (sources[span], wanted[span], [it.positives.bins[own] for it in binnings])
        for span, own in zip(spans, places, strict=True)
    ]
    task = _CountRows(scorer, new_lister, [guided(it.boundaries) for it in binnings])
    wholes = [Counts.zeros(bins.count_of_bins, firsts[-1]) for bins in task.bins]
    for own, parts in zip(places, runner.map(task, chunks, "Counting"), strict=True):
        for whole, part in zip(wholes, parts, strict=True):
            whole.totals[:] += part.totals
            whole.above[own], whole.level[own] = part.above, part.level
    return wholes


@dataclass(frozen=True)
class _CountRows(Task[tuple[Ids, Ints, list[Ids]], list[Counts]]):
    """A chunk is some sources, how many positives each has, and their bins by each measure."""

    scorer: Scorer
    new_lister: Callable[[], Lister]
    bins: list[Bins]

    def worker(self) -> Callable[[tuple[Ids, Ints, list[Ids]]], list[Counts]]:
        lister, offsets = self.new_lister(), self.scorer.graph.outgoing.offsets
        others = len(self.scorer.targets()) - (not self.scorer.crosses)
        zeros = [int(bins_of(bins.boundaries, np.zeros(1))[0]) for bins in self.bins]

        def count(chunk: tuple[Ids, Ints, list[Ids]]) -> list[Counts]:
            sources, wanted, own_bins = chunk
            unlinked, firsts = (
                others - (offsets[sources + 1] - offsets[sources]),
                offsets_of(wanted),
            )
            parts, done = [Counts.zeros(bins.count_of_bins, firsts[-1]) for bins in self.bins], 0
            for piece in lister(sources):
                for rows, bins, zero, own, part in zip(
                    piece, self.bins, zeros, own_bins, parts, strict=True
                ):
                    listed = rows.counts, bins_by_guide(bins, rows.scores), rows.repeats
                    tally(*listed, unlinked[done:], zero, firsts[done:], own, *part)
                done += len(piece[0].counts)
            return parts

        return count
