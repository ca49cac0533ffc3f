"""Metrics and curves from counts of positives and negatives between the positives' scores."""

from typing import NamedTuple

import numpy as np

from nodesim.kernels.arrays import Floats, Ints

TIE = 1e-12  # 1/10 + 1/15 and 1/6 differ in the last bit


def metric_names(k: int) -> list[str]:
    return ["auc", "average_precision", "precision", f"hits@{k}", "mrr"]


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
    negatives: Ints
    ranks: Floats  # of each positive among its own negatives

    def metrics(self, k: int) -> dict[str, float]:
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
            np.mean(self.ranks <= k),
            np.mean(1 / np.sort(self.ranks)),
        ]
        return dict(zip(metric_names(k), map(float, values), strict=True))

    def curves(self) -> tuple[Floats, Floats, Floats]:
        """The false-positive rate, the recall and the precision, as the threshold falls."""
        filled = self.positives + self.negatives > 0
        found, wrong = np.cumsum(self.positives[filled]), np.cumsum(self.negatives[filled])
        return wrong / wrong[-1], found / found[-1], found / (found + wrong)
