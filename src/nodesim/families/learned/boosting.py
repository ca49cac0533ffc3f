"""Gradient-boosted trees: scikit-learn fits them, and a kernel applies them.

Every use of scikit-learn's private parts, its loss classes and its trees, is in this file.

Method: each tree is padded to its full depth and held as a heap, so that a block of rows goes down
it without a branch. Cost: DEPTH steps for each tree and row.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nodesim.kernels.arrays import Floats, FloatsOut, Ids, IdsOut, Singles, SinglesOut
from nodesim.kernels.jit import kernel

DEPTH = 6
NODES = 2**DEPTH  # leaves, and one more than the splits
# Chosen on edges hidden from training graphs. Twice the trees found no more links.
L2, SHARE = 20.0, 0.3  # the penalty on a leaf's value, and the features that a split may try
TREES, LEAVES, RATE, LEAST_LEAF = 120, 24, 0.1, 30
GRID = 2.0**16  # gradients are rounded to it, so their sums are exact in any order
BLOCK = 32


class Forest(NamedTuple):
    features: Ids  # for each tree, NODES entries: its splits, with the root at 1
    thresholds: Singles
    values: Floats  # for each tree, its leaves


def fit(rows: NDArray, labels: NDArray, offsets: Floats, seed: int) -> tuple[Forest, Floats]:
    """A forest whose sum, with `offsets`, is each label's log-odds; and each feature's gain."""
    from scipy.special import expit
    from sklearn._loss.loss import HalfBinomialLoss
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_limits

    base = 0.0
    for _ in range(30):  # the constant with which the expected links are as many as the real ones
        base += math.log(labels.sum() / expit(base + offsets).sum())

    class WithOffsets(HalfBinomialLoss):
        def fit_intercept_only(self, y_true: Any, sample_weight: Any = None) -> float:
            return np.float64(base)

        def gradient_hessian(
            self, y_true: Any, raw_prediction: Any, gradient_out: Any, hessian_out: Any, **_: Any
        ) -> None:
            _gradients(y_true, raw_prediction.ravel(), offsets, gradient_out, hessian_out)

    used = np.flatnonzero(rows.min(axis=0) < rows.max(axis=0))
    model = HistGradientBoostingClassifier(
        WithOffsets(),
        learning_rate=RATE,
        max_iter=TREES,
        max_leaf_nodes=LEAVES,
        max_depth=DEPTH,
        min_samples_leaf=LEAST_LEAF,
        l2_regularization=L2,
        max_features=SHARE,
        max_bins=63,
        early_stopping=False,
        random_state=seed,
    )
    # OpenMP's threads hang after a fork, and crawl on a machine that is busy.
    with threadpool_limits(1, "openmp"):
        model.fit(rows[:, used if len(used) else [0]], labels)
    shape, gains = (len(model._predictors), NODES), np.zeros(rows.shape[1])
    features, thresholds, values = (
        np.zeros(shape, np.uint32),
        np.zeros(shape, np.float32),
        np.zeros(shape),
    )
    for tree, (predictor,) in enumerate(model._predictors):
        nodes, level = predictor.nodes, np.zeros(1, np.int64)
        splits = nodes[nodes["is_leaf"] == 0]
        np.add.at(gains, used[splits["feature_idx"]], splits["gain"])
        for _ in range(DEPTH):
            own, span = nodes[level], slice(len(level), 2 * len(level))
            features[tree, span] = used[own["feature_idx"]] if len(used) else 0
            thresholds[tree, span] = own["num_threshold"]
            children = [np.where(own["is_leaf"], level, own[side]) for side in ("left", "right")]
            level = np.column_stack(children).ravel()
        values[tree] = nodes["value"][level] + base * (tree == 0)
    return Forest(features.ravel(), thresholds.ravel(), values.ravel()), gains


@kernel
def _gradients(
    labels: Floats, sums: Floats, offsets: Floats, gradients: SinglesOut, hessians: SinglesOut
) -> None:
    for i in range(len(labels)):
        chance = 1 / (1 + math.exp(-sums[i] - offsets[i]))
        gradient = chance - labels[i]
        # A link where none was expected would take a huge step; this caps any at 4.
        hessian = max(chance * (1 - chance), abs(gradient) / 4)
        gradients[i], hessians[i] = round(gradient * GRID) / GRID, math.ceil(hessian * GRID) / GRID


def chances(forest: Forest, rows: NDArray[np.float32]) -> Floats:
    out = np.zeros(len(rows))
    _apply(forest, rows.ravel(), rows.shape[1], np.empty(BLOCK, np.uint32), out)
    return out


@kernel
def _apply(forest: Forest, rows: Singles, width: int, at: IdsOut, out: FloatsOut) -> None:
    for first in range(0, len(out), BLOCK):
        count, block, sums = (
            np.uint64(min(BLOCK, len(out) - first)),
            rows[first * width :],
            out[first:],
        )
        for start in range(0, len(forest.values), NODES):
            features, thresholds = forest.features[start:], forest.thresholds[start:]
            for i in range(count):
                at[i] = 1
            for _ in range(DEPTH):
                for i in range(count):
                    value = block[i * np.uint64(width) + features[at[i]]]
                    at[i] = 2 * at[i] + (value > thresholds[at[i]])
            for i in range(count):
                sums[i] += forest.values[np.uint64(start + at[i] - NODES)]
        for i in range(count):
            sums[i] = 1 / (1 + math.exp(-min(max(sums[i], -200.0), 30.0)))
