"""Ranking positives among negatives, for one measure on one training graph."""

import numpy as np

from nodesim.arrays import Ids, flags_at
from nodesim.errors import ArgumentError
from nodesim.evaluation.metrics import Outcome, tie_edges
from nodesim.schedule import Runner
from nodesim.scoring.census import Probes, bins_of, count_listed, count_unlinked
from nodesim.scoring.pairs import score_all
from nodesim.scoring.scorer import Scorer

Ends = tuple[Ids, Ids]


def among_all(scorer: Scorer, positives: Ends, sources: Ids, runner: Runner) -> Outcome:
    """Rank the positives of the sorted `sources` among all of their other unlinked pairs.

    An undirected pair counts from both its ends. That doubles every count, and so leaves every
    metric as it is.
    """
    starts, ends = positives
    if not scorer.graph.directed:
        starts, ends = np.append(starts, ends), np.append(ends, starts)
    asked = np.flatnonzero(flags_at(sources, scorer.graph.n_nodes)[starts])
    if not len(asked):
        raise ArgumentError("none of the sampled nodes has a hidden edge; take a larger sample")
    asked = asked[np.argsort(starts[asked], kind="stable")]
    scores = score_all(scorer, starts[asked], ends[asked], runner)
    edges = tie_edges(scores)
    probes = Probes(starts[asked], bins_of(edges, scores))
    hidden = count_listed(*probes, len(edges) + 1, probes)
    others = count_unlinked(scorer, sources, edges, runner, probes).minus(hidden)
    if not others.totals.any():
        raise ArgumentError("every unlinked pair is a hidden edge, so there is nothing to rank")
    return Outcome(hidden.totals[::-1], others.totals[::-1], 1 + others.above + others.level / 2)


def among_given(scorer: Scorer, positives: Ends, negatives: Ends, runner: Runner) -> Outcome:
    """Rank each positive once against the whole list of negatives."""
    scores = score_all(scorer, *positives, runner)
    edges = tie_edges(scores)
    own, theirs = bins_of(edges, scores), bins_of(edges, score_all(scorer, *negatives, runner))
    found, wrong = (np.bincount(bins, minlength=len(edges) + 1) for bins in (own, theirs))
    above = len(theirs) - np.cumsum(wrong)
    return Outcome(found[::-1], wrong[::-1], 1 + above[own] + wrong[own] / 2)
