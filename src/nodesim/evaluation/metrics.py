"""Metrics and curves from counts of positives and negatives between the positives' scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nodesim.kernels.arrays import Floats, Ids, Ints, run_starts

TIE = 1e-12  # 1/10 + 1/15 and 1/6 differ in the last bit


def metric_names(ks: Sequence[int], lists: bool = True) -> list[str]:
    """With `lists`, also the metrics of the lists that `predict` gives."""
    of_lists = [f"{name}@{k}" for name in ("recall", "ndcg") for k in ks] if lists else []
    return ["auc", "average_precision", "precision", *(f"hits@{k}" for k in ks), "mrr", *of_lists]


def list_metrics(sources: Ids, ranks: Floats, ks: Sequence[int]) -> list[float]:
    """Recall and then NDCG at each k, as means over the sources.

    For each hidden edge, the sorted `sources` and `ranks` say in whose list it is, and where.
    """
    owners = np.cumsum(run_starts(sources)) - 1
    wanted, recalls, gains = np.bincount(owners), [], []
    for k in ks:
        near, most = ranks <= k, min(k, int(wanted.max()))
        ideal = np.cumsum(1 / np.log2(np.arange(2, most + 2)))[np.minimum(wanted, most) - 1]
        recalls.append((1 / wanted[owners[near]]).sum() / len(wanted))
        gains.append((1 / np.log2(ranks[near] + 1) / ideal[owners[near]]).sum() / len(wanted))
    return [float(value) for value in recalls + gains]


def tie_boundaries(scores: Floats) -> Floats:
    """Edges that put each group of tied scores in an odd bin, and the gaps in the even ones."""
    levels = np.unique(scores)
    low, high = levels - TIE * np.abs(levels), levels + TIE * np.abs(levels)
    apart = low[1:] > high[:-1]
    lows, highs = low[np.append(True, apart)], high[np.append(apart, True)]
    return np.column_stack([lows, np.nextafter(highs, np.inf)]).ravel()


class Outcome(NamedTuple):
    """How one measure ranked one set of positives."""

    positives: Ints  # by bin, from the best score down
    negatives: NDArray
    ranks: Floats  # of each positive among its own negatives

    def metrics(self, ks: Sequence[int]) -> list[float]:
        """In the order of `metric_names`."""
        positives, negatives = self.positives.astype(float), self.negatives.astype(float)
        wanted, both = positives.sum(), positives + negatives
        worse = negatives.sum() - np.cumsum(negatives)
        listed = np.cumsum(both)
        # Of a group of ties that the cut falls in, each pair is as likely to be taken.
        taken = np.clip(wanted - (listed - both), 0, both) / np.maximum(both, 1)
        precisions = np.cumsum(positives) / np.maximum(listed, 1)
        values = [
            (positives * (worse + negatives / 2)).sum() / (wanted * negatives.sum()),
            (positives * precisions).sum() / wanted,
            (positives * taken).sum() / wanted,
            *(np.mean(self.ranks <= k) for k in ks),
            np.mean(1 / np.sort(self.ranks)),
        ]
        return list(map(float, values))

    def curves(self) -> tuple[Floats, Floats, Floats]:
        """The false-positive rate, the recall and the precision, as the threshold falls."""
        filled = self.positives + self.negatives > 0
        found, wrong = np.cumsum(self.positives[filled]), np.cumsum(self.negatives[filled])
        return wrong / wrong[-1], found / found[-1], found / (found + wrong)
