"""Fitting gradient-boosted trees to labels whose log-odds have a known offset.

Libraries take offsets only through their private parts or with an OpenMP runtime, which hangs
after a fork.

Method: Newton boosting on histograms (Chen and Guestrin 2016). Features are cut into quantile bins.
A tree grows a level at a time: for a random share of the features, one pass over the rows adds up
gradients by node and bin, and each node takes its best split.

Invariants: a gradient and its hessian are integers in the two halves of one word, so one addition
serves both, and sums are exact.

Cost: rows × features × SHARE for each level of each tree.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nodesim.families.learned.forest import BINS, DEPTH, NODES, Forest, put_in_bins
from nodesim.kernels.arrays import (
    Bytes,
    BytesOut,
    Floats,
    FloatsOut,
    IdsOut,
    Ints,
    IntsOut,
    Singles,
)
from nodesim.kernels.jit import helper, kernel, rare_helper

# Chosen on edges hidden from training graphs. Twice the trees found no more links.
TREES, RATE, SHARE = 200, 0.05, 0.2  # the share is of the features, for each level
L2, LEAST_GAIN, LEAST_HESSIAN = 30.0, 2.0, 4.0  # the penalty on a leaf; what a split must have
BIN_SAMPLE = 20_000  # rows
AT_ONCE = 4  # features in a pass, whose additions do not wait for each other


class Growth(NamedTuple):
    """What the trees share as they are grown."""

    bins: Bytes  # a row for each feature
    labels: Floats
    odds: FloatsOut  # by the trees so far
    steps: IntsOut  # each row's gradient and hessian
    node_of: BytesOut
    histograms: IntsOut  # AT_ONCE of them
    totals: IntsOut  # by node, as a heap
    best: FloatsOut  # the gain of each node's split
    gains: FloatsOut  # by feature
    factors: FloatsOut  # by which each leaf changes the odds


def fit(rows: NDArray, labels: NDArray, offsets: Floats, seed: int) -> tuple[Forest, Floats]:
    """A forest whose sum, with `offsets`, is each label's log-odds; and each feature's gain."""
    random, odds, base = np.random.default_rng(seed), np.exp(offsets), 1.0
    for _ in range(30):  # the constant with which the expected links are as many as the real ones
        base *= labels.sum() / (1 - 1 / (1 + base * odds)).sum()
    edges, bins = _binned(rows, random)
    unlike = {bins[place].tobytes(): int(place) for place in np.flatnonzero(bins.any(axis=1))}
    used = list(unlike.values()) or [0]  # without weights, some features are the same
    growth = Growth(
        bins.ravel(),
        labels.astype(np.float64),
        base * odds,
        np.empty(len(rows), np.int64),
        np.empty(len(rows), np.uint8),
        np.zeros(AT_ONCE * NODES * BINS, np.int64),
        np.empty(2 * NODES, np.int64),
        np.empty(NODES),
        np.zeros(len(bins)),
        np.empty(NODES),
    )
    features, cuts = np.zeros((TREES, NODES), np.uint32), np.zeros((TREES, NODES), np.uint8)
    values, tried = np.empty((TREES, NODES)), AT_ONCE * math.ceil(SHARE * len(used) / AT_ONCE)
    for tree in range(TREES):
        choices = np.concatenate([np.resize(random.permutation(used), tried) for _ in range(DEPTH)])
        _grow(growth, choices, features[tree], cuts[tree], values[tree])
    values[0] += math.log(base)
    return Forest(edges.ravel(), features.ravel(), cuts.ravel(), values.ravel()), growth.gains


def _binned(rows: NDArray, random: np.random.Generator) -> tuple[NDArray, NDArray]:
    """For each feature, the greatest value of each bin, and each row's bin."""
    sample = np.sort(rows[random.permutation(len(rows))[:BIN_SAMPLE]].T)
    edges = np.full((rows.shape[1], BINS), np.inf, np.float32)
    for own, values in zip(edges, sample, strict=True):
        # Midway between values that differ by more than rounding, which depends on a pair's order.
        gaps = np.flatnonzero(np.diff(values) > 1e-5 * np.abs(values[1:]))
        if len(gaps) >= BINS:  # quantiles, in which a common value counts for at most one bin
            weights = np.cumsum(np.minimum(np.diff(gaps, prepend=-1), len(values) // BINS))
            gaps = np.unique(gaps[weights.searchsorted(np.arange(1, BINS) / BINS * weights[-1])])
        own[: len(gaps)] = (values[gaps] + values[gaps + 1]) / 2
    bins = np.empty(rows.shape[::-1], np.uint8)
    _find_bins(rows.ravel(), edges.ravel(), bins.ravel())
    return edges, bins


@kernel
def _find_bins(rows: Singles, edges: Singles, bins: BytesOut) -> None:
    put_in_bins(edges, rows, bins)


@kernel
def _grow(
    growth: Growth, choices: Ints, features: IdsOut, cuts: BytesOut, values: FloatsOut
) -> None:
    """One tree. `choices` has the features that each level may try."""
    count, tried, node_of = len(growth.labels), len(choices) // DEPTH, growth.node_of
    unit = _start_tree(growth)
    for level in range(DEPTH):
        first = 1 << level
        for node in range(first, 2 * first):  # without a split, all rows go left
            growth.best[node], cuts[node] = LEAST_GAIN, BINS - 1
            growth.totals[2 * node], growth.totals[2 * node + 1] = growth.totals[node], 0
        for start in range(level * tried, (level + 1) * tried, AT_ONCE):
            _add_up(growth, choices[start:])
            for place in range(AT_ONCE):
                for node in range(first, 2 * first):
                    sums = growth.histograms[(place * NODES + node) * BINS :]
                    cut = _better_cut(growth, sums, node, unit)
                    if cut >= 0:
                        features[node], cuts[node] = choices[start + place], cut
        for node in range(first, 2 * first):
            growth.gains[features[node]] += growth.best[node] - LEAST_GAIN
            _split(node_of, node, growth.bins[features[node] * count :], cuts[node])
    for leaf in range(NODES):
        gradient, hessian = _halves(growth.totals[NODES + leaf], unit)
        values[leaf] = -RATE * gradient / (hessian + L2)
        growth.factors[leaf] = math.exp(values[leaf])
    for row in range(count):
        growth.odds[row] *= growth.factors[node_of[row] - NODES]


@rare_helper
def _start_tree(growth: Growth) -> float:
    """Put all rows in the root, with their gradients and hessians. Returns the unit of those."""
    unit, total = len(growth.labels) / 2**31 * 1.01, 0
    for row in range(len(growth.labels)):
        chance = 1 - 1 / (1 + growth.odds[row])
        gradient = chance - growth.labels[row]
        # A link where none was expected would take a huge step; this caps any at 4.
        hessian = max(chance * (1 - chance), abs(gradient) / 4)
        growth.steps[row] = (round(gradient / unit) << 32) + math.ceil(hessian / unit)
        growth.node_of[row], total = 1, total + growth.steps[row]
    growth.totals[1] = total
    return unit


@rare_helper
def _add_up(growth: Growth, features: Ints) -> None:
    count, size = len(growth.labels), np.uint64(NODES * BINS)
    a, b = growth.bins[features[0] * count :], growth.bins[features[1] * count :]
    c, d = growth.bins[features[2] * count :], growth.bins[features[3] * count :]
    for row in range(np.uint64(count)):
        at, step = growth.node_of[row] * np.uint64(BINS), growth.steps[row]
        growth.histograms[at + a[row]] += step
        growth.histograms[at + size + b[row]] += step
        growth.histograms[at + size + size + c[row]] += step
        growth.histograms[at + size + size + size + d[row]] += step


@rare_helper
def _better_cut(growth: Growth, sums: IntsOut, node: int, unit: float) -> int:
    """The last bin to go left, if that beats the node's best split so far, or -1. Clears `sums`."""
    total, left, found = growth.totals[node], 0, -1
    gradient, hessian = _halves(total, unit)
    whole = gradient * gradient / (hessian + L2)
    for cut in range(BINS):
        if sums[cut]:
            left, sums[cut] = left + sums[cut], 0
            (g, h), (rest_g, rest_h) = _halves(left, unit), _halves(total - left, unit)
            gain = g * g / (h + L2) + rest_g * rest_g / (rest_h + L2) - whole
            if gain > growth.best[node] and min(h, rest_h) >= LEAST_HESSIAN:
                growth.best[node], found = gain, cut
                growth.totals[2 * node], growth.totals[2 * node + 1] = left, total - left
    return found


@rare_helper
def _split(nodes: BytesOut, node: int, bins: Bytes, cut: int) -> None:
    """Move the rows that stand at `node` to its children."""
    here, last, left = np.uint8(node), np.uint8(cut), np.uint8(2 * node)
    for i in range(len(nodes)):
        child = np.uint8(left + (bins[i] > last))
        nodes[i] = child if nodes[i] == here else nodes[i]


@helper
def _halves(word: int, unit: float) -> tuple[float, float]:
    return (word >> 32) * unit, (word & 0xFFFFFFFF) * unit
