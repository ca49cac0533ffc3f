"""Ranking positives among negatives, for one measure on one training graph."""

from collections.abc import Iterator, Sequence

import numpy as np

from nodesim.errors import ArgumentError
from nodesim.evaluation.metrics import Outcome, list_metrics, tie_boundaries
from nodesim.graph.frozen import Graph
from nodesim.kernels.arrays import (
    Floats,
    Ids,
    are_in,
    distinct,
    flags_at,
    offsets_of,
    packed,
    unpacked,
)
from nodesim.kernels.tally import bins_by_guide, guided, tally
from nodesim.ranking.histogram import count_unlinked
from nodesim.ranking.search import CopyRows, Search
from nodesim.runtime.runner import Runner
from nodesim.scoring.counts import Binning, Counts, Positives, bins_of
from nodesim.scoring.pairs import score_all
from nodesim.scoring.scorer import Scorer

Ends = tuple[Ids, Ids]


def asked_about(graph: Graph, positives: Ends, sources: Ids) -> Ends:
    """The positives of `sources`, sorted.

    An undirected pair counts from both its ends. That doubles every count, and so leaves every
    metric as it is.
    """
    starts, ends = positives
    if not graph.directed:
        starts, ends = np.append(starts, ends), np.append(ends, starts)
    asked = np.flatnonzero(flags_at(sources, graph.n_nodes)[starts])
    if not len(asked):
        raise ArgumentError("none of the sampled nodes has a hidden edge; take a larger sample")
    starts, ends = unpacked(np.sort(packed(starts[asked], ends[asked])))
    return starts.copy(), ends.copy()


def among_all(
    scorers: Sequence[Scorer], positives: Ends, sources: Ids, ks: Sequence[int], runner: Runner
) -> Iterator[tuple[list[float], Outcome]]:
    """Rank what is `asked_about` the sorted `sources` among all of their other unlinked pairs.

    Gives the metrics and the outcome for each of some measures of one family.
    """
    scores = [score_all(scorer, *positives, runner) for scorer in scorers]
    binnings = [_binning(positives, own) for own in scores]
    counts = count_unlinked(scorers, sources, binnings, runner)
    for scorer, own, (boundaries, binned), every in zip(
        scorers, scores, binnings, counts, strict=True
    ):
        hidden = _among_themselves(binned, len(boundaries) + 1)
        others = every.minus(hidden)
        if not others.totals.any():
            raise ArgumentError("every unlinked pair is a hidden edge, so there is nothing to rank")
        ranks = 1 + others.above + others.level / 2
        outcome = Outcome(hidden.totals[::-1], others.totals[::-1], ranks)
        places = _places_in_lists(scorer, positives, own, every, max(ks), runner)
        yield outcome.metrics(ks) + list_metrics(positives[0], places, ks), outcome


def _binning(positives: Ends, scores: Floats) -> Binning:
    boundaries = tie_boundaries(scores)
    return Binning(boundaries, Positives(*positives, bins_by_guide(guided(boundaries), scores)))


def _among_themselves(positives: Positives, n_bins: int) -> Counts:
    """As `count_listed` would, but without its sorting, which took 15 ms a measure."""
    bins, lengths = positives.bins, np.bincount(positives.sources)
    counts = Counts.zeros(n_bins, len(bins))
    tally(lengths, bins, np.ones_like(bins), lengths, 0, offsets_of(lengths), bins, *counts)
    return counts


def _places_in_lists(
    scorer: Scorer, positives: Ends, scores: Floats, counts: Counts, k: int, runner: Runner
) -> Floats:
    """Each positive's rank in the list that `predict` gives its source; above k if not there.

    The counts tell it unless it is tied, so only the sources of tied positives are searched.
    """
    listable = (scores > 0) | scorer.measure.signed
    places = np.where(listable, counts.above + 1.0, np.inf)
    unsure = ((places <= k) & (counts.level > 1)) | scorer.measure.lists_candidates
    sources, keys = distinct(positives[0][unsure]), packed(*positives)[unsure]
    search = Search(scorer, len(sources), k=k, ranked=True, unlinked=True)
    searched = np.full(len(keys), np.inf)
    for pieces in runner.map(CopyRows(search), search.chunks(sources, runner), "Listing"):
        for found in pieces:
            listed = packed(found.each_source(), found.targets)
            hit = are_in(listed, keys)
            searched[keys.searchsorted(listed[hit])] = found.ranks()[hit]
    places[unsure] = searched
    return places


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
