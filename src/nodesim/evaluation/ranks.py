"""Ranking positives among negatives, for one measure on one training graph."""

from collections.abc import Sequence

import numpy as np

from nodesim.errors import ArgumentError
from nodesim.evaluation.metrics import Outcome, list_metrics, tie_boundaries
from nodesim.graph.frozen import Graph
from nodesim.kernels.arrays import Ids, are_in, flags_at, packed, unpacked
from nodesim.ranking.histogram import count_unlinked
from nodesim.ranking.search import CopyRows, Search
from nodesim.runtime.runner import Runner
from nodesim.scoring.counts import Positives, bins_of, count_listed
from nodesim.scoring.pairs import score_all
from nodesim.scoring.scorer import Scorer

Ends = tuple[Ids, Ids]


def asked_about(graph: Graph, positives: Ends, sources: Ids) -> Ends:
    """The positives of `sources`, sorted by source.

    An undirected pair counts from both its ends. That doubles every count, and so leaves every
    metric as it is.
    """
    starts, ends = positives
    if not graph.directed:
        starts, ends = np.append(starts, ends), np.append(ends, starts)
    asked = np.flatnonzero(flags_at(sources, graph.n_nodes)[starts])
    if not len(asked):
        raise ArgumentError("none of the sampled nodes has a hidden edge; take a larger sample")
    asked = asked[np.argsort(starts[asked], kind="stable")]
    return starts[asked], ends[asked]


def in_lists(scorer: Scorer, positives: Ends, ks: Sequence[int], runner: Runner) -> list[float]:
    """The metrics of each source's best unlinked targets."""
    sources, wanted = np.unique(positives[0], return_counts=True)
    search = Search(scorer, len(sources), k=max(ks), ranked=True, unlinked=True)
    hidden, owners, ranks = np.sort(packed(*positives)), [], []
    for pieces in runner.map(CopyRows(search), search.chunks(sources, runner), "Listing"):
        for found in pieces:
            listed = packed(found.each_source(), found.targets)
            hit = are_in(listed, hidden)
            owners.append(sources.searchsorted(unpacked(listed[hit])[0]))
            ranks.append(found.ranks()[hit])
    return list_metrics(wanted, np.concatenate(owners), np.concatenate(ranks), ks)


def among_all(scorer: Scorer, positives: Ends, sources: Ids, runner: Runner) -> Outcome:
    """Rank what is `asked_about` the sorted `sources` among all of their other unlinked pairs."""
    scores = score_all(scorer, *positives, runner)
    boundaries = tie_boundaries(scores)
    hidden_at = Positives(*positives, bins_of(boundaries, scores))
    hidden = count_listed(hidden_at.sources, hidden_at.bins, len(boundaries) + 1, hidden_at)
    others = count_unlinked(scorer, sources, boundaries, runner, hidden_at).minus(hidden)
    if not others.totals.any():
        raise ArgumentError("every unlinked pair is a hidden edge, so there is nothing to rank")
    return Outcome(hidden.totals[::-1], others.totals[::-1], 1 + others.above + others.level / 2)


def among_given(scorer: Scorer, positives: Ends, negatives: Ends, runner: Runner) -> Outcome:
    """Rank each positive once against the whole list of negatives, or against its own row."""
    scores = score_all(scorer, *positives, runner)
    boundaries, real = tie_boundaries(scores), negatives[0] != negatives[1]
    own, theirs = bins_of(boundaries, scores), np.full(real.shape, -1)
    theirs[real] = bins_of(
        boundaries, score_all(scorer, negatives[0][real], negatives[1][real], runner)
    )
    found, wrong = (np.bincount(it, minlength=len(boundaries) + 1) for it in (own, theirs[real]))
    if theirs.ndim == 2:
        above, level = (theirs > own[:, None]).sum(axis=1), (theirs == own[:, None]).sum(axis=1)
    else:
        above, level = (wrong.sum() - np.cumsum(wrong))[own], wrong[own]
    return Outcome(found[::-1], wrong[::-1], 1 + above + level / 2)
