"""Counting all unlinked pairs by score, in memory linear in the graph.

Pairs that score 0 are never listed: they are what is left when the others are counted.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nodesim.errors import TooLargeError
from nodesim.kernels.arrays import Floats, Ids, Ints, offsets_of
from nodesim.kernels.tally import Bins, count_negatives, tally
from nodesim.ranking.search import Finder, Search
from nodesim.runtime.runner import Runner
from nodesim.runtime.tasks import Task
from nodesim.scoring.counts import Counts, Positives, bins_of
from nodesim.scoring.scorer import Scorer

GUIDE_BITS = 16  # 256 kB of guide stays in the second-level cache
BINS_A_CHUNK = 200_000  # with more bins than this, chunks grow, as each returns all its bins


def count_unlinked(
    scorer: Scorer,
    sources: Ids,
    boundaries: Floats,
    runner: Runner,
    positives: Positives,
) -> Counts:
    """Count each unlinked (source, target) between `boundaries`. `sources` are sorted."""
    if (counts := scorer.histogram(sources, boundaries, positives, runner)) is not None:
        return counts
    search = Search(scorer, len(sources), unlinked=True)
    spans = search.spans(sources, runner, 4, coarseness=max(1, len(boundaries) / BINS_A_CHUNK))
    chunks = [(sources[span], positives.of(sources[span])) for span in spans]
    totals, above, level = np.zeros(len(boundaries) + 1, np.int64), [], []
    for part in runner.map(CountRows(search, _guided(boundaries)), chunks, "Counting"):
        totals += part.totals
        above.append(part.above)
        level.append(part.level)
    return Counts(totals, np.concatenate(above), np.concatenate(level))


def refuse_quadratic(scorer: Scorer, n_sources: int, instead: str) -> None:
    if (pairs := n_sources * len(scorer.targets())) > scorer.measure.most_pairs:
        raise TooLargeError(
            f"{scorer.measure.name} would have to compare {pairs:,} pairs, and the limit is "
            f"{scorer.measure.most_pairs:,}; {instead}"
        )


@dataclass(frozen=True)
class CountRows(Task[tuple[Ids, Positives], Counts]):
    search: Search
    bins: Bins

    def worker(self) -> Callable[[tuple[Ids, Positives]], Counts]:
        finder, zero = Finder(self.search), int(bins_of(self.bins.boundaries, np.zeros(1))[0])
        candidates = _unlinked_counts(self.search)

        def count(chunk: tuple[Ids, Positives]) -> Counts:
            sources, positives = chunk
            totals = np.zeros(len(self.bins.boundaries) + 1, np.int64)
            above, level = np.zeros((2, len(positives.bins)), np.int64)
            for found in finder.pieces(sources):
                bins, span = np.empty(len(found.scores), np.uint32), positives.span(found.sources)
                tally(self.bins, found.scores, found.scores.view(np.int64), bins, totals)
                owners, own = (
                    found.sources.searchsorted(positives.sources[span]),
                    positives.bins[span],
                )
                count_negatives(
                    bins, offsets_of(found.counts), owners, own, above[span], level[span]
                )
                zeros = candidates(found.sources) - found.counts
                totals[zero] += zeros.sum()
                level[span] += zeros[owners] * (own == zero)  # no listed score is below 0 then
            return Counts(totals, above, level)

        return count


def _unlinked_counts(search: Search) -> Callable[[Ids], Ints]:
    """How many targets each source has that are neither itself nor linked to it."""
    others = search.n_targets - (not search.scorer.crosses)
    offsets = search.scorer.graph.outgoing.offsets
    return lambda nodes: others - (offsets[nodes + 1] - offsets[nodes])


def _guided(boundaries: Floats) -> Bins:
    bits = boundaries[boundaries > 1e-300].view(np.int64)
    base, last = (int(bits[0]), int(bits[-1])) if len(bits) else (0, 0)
    shift = max(0, (last - base).bit_length() - GUIDE_BITS)
    steps = base + (np.arange(((last - base) >> shift) + 2) << shift)
    guide = bins_of(boundaries, steps.view(np.float64))
    guide[0], guide[-1] = 0, len(boundaries)
    return Bins(boundaries, guide, base, shift)
