"""From noisy counts of links and pairs in bands to shares that are in order, and earned."""

import numpy as np
from numpy.typing import NDArray

from nodesim.kernels.arrays import totals_by

SMOOTHING_ROUNDS = 20
LEAST_POOL = 20  # pairs; the share among fewer is mostly chance


def monotone(links: NDArray, pairs: NDArray) -> NDArray[np.float64]:
    """The shares links / pairs, made to rise along each row and to fall down each column."""
    from scipy.optimize import isotonic_regression

    def fit(rows: NDArray, weights: NDArray, rising: bool) -> NDArray:
        fits = zip(rows, weights, strict=True)
        return np.array([isotonic_regression(y, weights=w, increasing=rising).x for y, w in fits])

    weights = pairs + 0.01  # a band without pairs hands its links to its neighbours
    shares = links / weights
    for _ in range(SMOOTHING_ROUNDS if min(shares.shape) > 1 else 1):
        shares = fit(fit(shares.T, weights.T, False).T, weights, True)
    return _earned(np.minimum.accumulate(shares), pairs)


def _earned(shares: NDArray, pairs: NDArray) -> NDArray[np.float64]:
    """The same shares, with no more certainty than their numbers of pairs support.

    From the top down, shares are pooled until a pool has LEAST_POOL pairs. A pool's links are a
    Poisson count, but no more than its pairs; and by Laplace's rule it never promises 1.
    """
    from scipy.special import pdtr

    levels, level_of = np.unique(-shares, return_inverse=True)
    rows = totals_by(level_of.ravel(), pairs.ravel(), len(levels))
    pool_of, pool, held, left = np.empty(len(levels), np.int64), 0, 0.0, rows.sum()
    for level, count in enumerate(rows):
        if held >= LEAST_POOL and left >= LEAST_POOL:
            pool, held = pool + 1, 0.0
        pool_of[level], held, left = pool, held + count, left - count
    links, rows = (totals_by(pool_of, values, pool + 1) for values in (-levels * rows, rows))
    with np.errstate(invalid="ignore", divide="ignore"):
        expected = links * pdtr(rows - 1, links) / pdtr(rows, links) / rows
    earned = np.minimum.accumulate(np.fmin(expected, (rows + 1) / (rows + 2)))
    return earned[pool_of][level_of].reshape(shares.shape)
