"""Counting all unlinked pairs by score, in memory linear in the graph.

Pairs that score 0 are never listed: they are what is left when the others are counted.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nodesim.arrays import Floats, Ids, Ints, flags_at, offsets_of, packed, ranges
from nodesim.errors import TooLargeError
from nodesim.kernels import attachment
from nodesim.kernels.tally import Bins, count_rivals, tally
from nodesim.schedule import Runner, Task
from nodesim.scoring.engines import AttachmentEngine
from nodesim.scoring.pairs import score_all
from nodesim.scoring.scorer import Scorer
from nodesim.scoring.search import Finder, Search

GUIDE_BITS = 16  # 256 kB of guide stays in the second-level cache
MOST_ENTROPY_PAIRS = 2_500_000_000  # 50,000 nodes
BINS_A_CHUNK = 200_000  # with more bins than this, chunks grow, as each returns all its bins


class Probes(NamedTuple):
    """Pairs whose standing in their source's row is wanted, sorted by source."""

    sources: Ids
    bins: Ids


class Counts(NamedTuple):
    totals: Ints  # by bin
    above: Ints  # for each probe, the pairs of its source in a higher bin
    level: Ints  # and in its own

    def minus(self, other: "Counts") -> "Counts":
        return Counts(*(ours - theirs for ours, theirs in zip(self, other, strict=True)))


def bins_of(edges: Floats, scores: Floats | Ints) -> Ids:
    return np.searchsorted(edges, scores, side="right").astype(np.uint32)


def links_of(scorer: Scorer, sources: Ids, among: Ids | None = None) -> tuple[Ids, Ids]:
    """The arcs that leave `sources`, for a target `among` those given."""
    lists = scorer.graph.outgoing
    lengths = lists.degrees()[sources]
    starts, ends = np.repeat(sources, lengths), lists.ids[ranges(lists.offsets[sources], lengths)]
    if among is None:
        return starts, ends
    kept = flags_at(among, scorer.graph.n_nodes)[ends]
    return starts[kept], ends[kept]


def count_listed(sources: Ids, bins: Ids, n_bins: int, probes: Probes) -> Counts:
    """The counts of pairs that are given one by one."""
    keys = np.sort(packed(sources, bins))
    own = packed(probes.sources, probes.bins)
    low, high, stop = (keys.searchsorted(key) for key in (own, own + 1, (own | 0xFFFFFFFF) + 1))
    return Counts(np.bincount(bins, minlength=n_bins), stop - high, high - low)


def count_unlinked(
    scorer: Scorer,
    sources: Ids,
    edges: Floats,
    runner: Runner,
    probes: Probes,
) -> Counts:
    """Count each unlinked (source, target) between `edges`. `sources` are sorted."""
    search = Search(scorer, len(sources), unlinked=True)
    if scorer.measure.family == "attachment":
        return _by_sizes(search, sources, edges, probes, runner)
    spans = search.spans(sources, runner, 4, coarseness=max(1, len(edges) / BINS_A_CHUNK))
    chunks = [
        (sources[span], Probes(*(column[_span(probes, sources[span])] for column in probes)))
        for span in spans
    ]
    totals, above, level = np.zeros(len(edges) + 1, np.int64), [], []
    for part in runner.map(Tallying(search, _guided(edges)), chunks, "Counting"):
        totals += part.totals
        above.append(part.above)
        level.append(part.level)
    return Counts(totals, np.concatenate(above), np.concatenate(level))


def refuse_quadratic(scorer: Scorer, n_sources: int, instead: str) -> None:
    pairs = n_sources * len(scorer.targets())
    if scorer.measure.family == "entropy" and pairs > MOST_ENTROPY_PAIRS:
        raise TooLargeError(
            f"relative_entropy would have to compare {pairs:,} pairs, and the limit is "
            f"{MOST_ENTROPY_PAIRS:,}; {instead}"
        )


@dataclass(frozen=True)
class Tallying(Task[tuple[Ids, Probes], Counts]):
    search: Search
    bins: Bins

    def worker(self) -> Callable[[tuple[Ids, Probes]], Counts]:
        finder, zero = Finder(self.search), int(bins_of(self.bins.edges, np.zeros(1))[0])
        candidates = _unlinked_counts(self.search)

        def count(chunk: tuple[Ids, Probes]) -> Counts:
            sources, probes = chunk
            totals = np.zeros(len(self.bins.edges) + 1, np.int64)
            above, level = np.zeros((2, len(probes.bins)), np.int64)
            for found in finder.pieces(sources):
                bins, span = np.empty(len(found.scores), np.uint32), _span(probes, found.sources)
                tally(self.bins, found.scores, found.scores.view(np.int64), bins, totals)
                owners, own = found.sources.searchsorted(probes.sources[span]), probes.bins[span]
                count_rivals(bins, offsets_of(found.counts), owners, own, above[span], level[span])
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


def _span(probes: Probes, sources: Ids) -> slice:
    if not len(sources):
        return slice(0)
    return slice(*probes.sources.searchsorted([sources[0], sources[-1] + 1]))


def _guided(edges: Floats) -> Bins:
    bits = edges[edges > 1e-300].view(np.int64)
    base, last = (int(bits[0]), int(bits[-1])) if len(bits) else (0, 0)
    shift = max(0, (last - base).bit_length() - GUIDE_BITS)
    steps = base + (np.arange(((last - base) >> shift) + 2) << shift)
    guide = bins_of(edges, steps.view(np.float64))
    guide[0], guide[-1] = 0, len(edges)
    return Bins(edges, guide, base, shift)


def _by_sizes(
    search: Search, sources: Ids, edges: Floats, probes: Probes, runner: Runner
) -> Counts:
    """Preferential attachment: count all pairs from the sorted sizes, and take the linked out."""
    scorer, engine = search.scorer, search.engine
    assert isinstance(engine, AttachmentEngine)
    sizes, repeats = np.unique(engine.sized.source_sizes[sources], return_counts=True)
    below = np.empty(len(edges), np.int64)
    spans = runner.spans(len(edges), 2.0 * (len(sizes) + len(engine.sized.run_sizes)))
    for span in runner.track(spans, len(spans), "Counting"):
        attachment.count_below(engine.sized, sizes, repeats, edges[span], below[span])
    totals = np.diff(below, prepend=0, append=len(sources) * search.n_targets)

    bounds = np.concatenate([[-np.inf], edges, [np.inf]])
    lower, up_to = np.empty((2, len(probes.bins)), np.int64)
    attachment.count_each_below(engine.sized, probes.sources, bounds[probes.bins], lower)
    attachment.count_each_below(engine.sized, probes.sources, bounds[probes.bins + 1], up_to)

    starts, ends = links_of(scorer, sources)
    both = sources[: 0 if scorer.crosses else None]
    starts, ends = np.append(starts, both), np.append(ends, both)
    bins = bins_of(edges, score_all(scorer, starts, ends, runner))
    everything = Counts(totals, search.n_targets - up_to, up_to - lower)
    return everything.minus(count_listed(starts, bins, len(totals), probes))
