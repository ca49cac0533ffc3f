"""Ranking positives among negatives, for one measure on one training graph."""

import numpy as np

from nodesim.errors import ArgumentError
from nodesim.evaluation.metrics import Outcome, tie_boundaries
from nodesim.kernels.arrays import Ids, flags_at
from nodesim.ranking.histogram import count_unlinked
from nodesim.runtime.runner import Runner
from nodesim.scoring.counts import Positives, bins_of, count_listed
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
    boundaries = tie_boundaries(scores)
    hidden_at = Positives(starts[asked], bins_of(boundaries, scores))
    hidden = count_listed(*hidden_at, len(boundaries) + 1, hidden_at)
    others = count_unlinked(scorer, sources, boundaries, runner, hidden_at).minus(hidden)
    if not others.totals.any():
        raise ArgumentError("every unlinked pair is a hidden edge, so there is nothing to rank")
    return Outcome(hidden.totals[::-1], others.totals[::-1], 1 + others.above + others.level / 2)


def among_given(scorer: Scorer, positives: Ends, negatives: Ends, runner: Runner) -> Outcome:
    """Rank each positive once against the whole list of negatives."""
    scores = score_all(scorer, *positives, runner)
    boundaries = tie_boundaries(scores)
    own, theirs = (
        bins_of(boundaries, scores),
        bins_of(boundaries, score_all(scorer, *negatives, runner)),
    )
    found, wrong = (np.bincount(bins, minlength=len(boundaries) + 1) for bins in (own, theirs))
    above = len(theirs) - np.cumsum(wrong)
    return Outcome(found[::-1], wrong[::-1], 1 + above[own] + wrong[own] / 2)
