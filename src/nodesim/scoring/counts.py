"""Counts of pairs by bin of score."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nodesim.kernels.arrays import Floats, Ids, packed


class Positives(NamedTuple):
    """Pairs whose standing in their source's row is wanted, sorted by source."""

    sources: Ids
    targets: Ids
    bins: Ids

    def of(self, sources: Ids) -> "Positives":
        """The rows of some sorted sources."""
        ends = self.sources.searchsorted([sources[0], sources[-1] + 1] if len(sources) else [0, 0])
        return Positives(*(column[slice(*ends)] for column in self))


class Binning(NamedTuple):
    boundaries: Floats
    positives: Positives


class Counts(NamedTuple):
    totals: NDArray  # by bin
    above: NDArray  # for each positive, the pairs of its source in a higher bin
    level: NDArray  # and in its own

    @classmethod
    def zeros(cls, bins: int, positives: int) -> "Counts":
        return cls(np.zeros(bins, np.int64), *np.zeros((2, positives), np.int64))

    def minus(self, other: "Counts") -> "Counts":
        return Counts(*(ours - theirs for ours, theirs in zip(self, other, strict=True)))


def bins_of(boundaries: Floats, scores: NDArray) -> Ids:
    return np.searchsorted(boundaries, scores, side="right").astype(np.uint32)


def count_listed(
    sources: Ids, bins: Ids, n_bins: int, positives: Positives, weights: Floats | None = None
) -> Counts:
    """The counts of pairs that are given one by one, each perhaps standing for several."""
    keys = packed(sources, bins)
    before = None if weights is None else np.append(0, np.cumsum(weights[np.argsort(keys)]))
    keys.sort()
    own = packed(positives.sources, positives.bins)
    low, high, stop = (keys.searchsorted(key) for key in (own, own + 1, (own | 0xFFFFFFFF) + 1))
    if before is not None:
        low, high, stop = before[low], before[high], before[stop]
    return Counts(np.bincount(bins, weights, n_bins), stop - high, high - low)
