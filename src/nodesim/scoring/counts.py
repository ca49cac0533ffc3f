"""Counts of pairs by bin of score."""

from typing import NamedTuple

import numpy as np

from nodesim.kernels.arrays import Floats, Ids, Ints, packed


class Positives(NamedTuple):
    """Pairs whose standing in their source's row is wanted, sorted by source."""

    sources: Ids
    bins: Ids


class Counts(NamedTuple):
    totals: Ints  # by bin
    above: Ints  # for each positive, the pairs of its source in a higher bin
    level: Ints  # and in its own

    def minus(self, other: "Counts") -> "Counts":
        return Counts(*(ours - theirs for ours, theirs in zip(self, other, strict=True)))


def bins_of(boundaries: Floats, scores: Floats | Ints) -> Ids:
    return np.searchsorted(boundaries, scores, side="right").astype(np.uint32)


def count_listed(sources: Ids, bins: Ids, n_bins: int, positives: Positives) -> Counts:
    """The counts of pairs that are given one by one."""
    keys = np.sort(packed(sources, bins))
    own = packed(positives.sources, positives.bins)
    low, high, stop = (keys.searchsorted(key) for key in (own, own + 1, (own | 0xFFFFFFFF) + 1))
    return Counts(np.bincount(bins, minlength=n_bins), stop - high, high - low)
