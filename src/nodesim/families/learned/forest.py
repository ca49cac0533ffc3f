"""A forest of decision trees on binned features, and the chance that it gives each row.

Method: each tree has its full depth and is numbered as a heap, from 1. Rows go 64 at a time, as the
bits of a word. A vector comparison splits each node's word into those of its children, and the
turns that a row takes spell its leaf. There is no branch.

Cost: for each tree and row, about as much as two look-ups.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nodesim.kernels.arrays import Bytes, BytesOut, Floats, FloatsOut, Ids, Singles, WordsOut
from nodesim.kernels.intrinsics import (
    ONE,
    WIDE,
    add_at_bits,
    keep_rolled,
    lowest_bit,
    wide_above,
    wide_at_least,
)
from nodesim.kernels.jit import helper, kernel, rare_helper

DEPTH = 6
NODES = 2**DEPTH  # leaves, and one more than the splits
BINS = WIDE
LAST_BIN = np.uint64(1 << (BINS - 1))  # its bit; it also takes what is not a number
GROVE = 4  # trees whose leaves are added in one pass; a forest has a multiple of it


class Forest(NamedTuple):
    edges: Singles  # for each feature, the greatest value of each bin; the last is infinite
    features: Ids  # for each tree, NODES entries: its splits
    cuts: Bytes  # a higher bin goes right
    values: Floats  # for each tree, its leaves


def chances(forest: Forest, rows: NDArray[np.float32]) -> Floats:
    out, bins = np.empty(len(rows)), np.zeros(WIDE * rows.shape[1], np.uint8)
    leaves, present = np.empty(GROVE * WIDE, np.uint8), np.empty(2 * NODES, np.uint64)
    _apply(forest, rows.ravel(), bins, present, leaves, np.empty(WIDE), out)
    return out


@kernel
def _apply(
    forest: Forest,
    rows: Singles,
    bins: BytesOut,
    present: WordsOut,
    leaves: BytesOut,
    sums: FloatsOut,
    out: FloatsOut,
) -> None:
    width = len(forest.edges) // BINS
    for first in range(0, len(out), WIDE):
        count = min(WIDE, len(out) - first)
        put_in_bins(forest.edges, rows[first * width : (first + count) * width], bins)
        for i in range(WIDE):
            sums[i] = 0
        for start in range(0, len(forest.values), GROVE * NODES):
            for tree in range(GROVE):
                _descend(forest, start + tree * NODES, bins, present, leaves[tree * WIDE :])
            values = forest.values[start:]
            for i in range(WIDE):
                keep_rolled()
                total = sums[i]
                for tree in range(GROVE):
                    total += values[tree * NODES + leaves[tree * WIDE + i]]
                sums[i] = total
        for i in range(count):
            out[first + i] = 1 / (1 + math.exp(-min(max(sums[i], -200.0), 30.0)))


@helper
def _descend(forest: Forest, start: int, bins: Bytes, present: WordsOut, leaves: BytesOut) -> None:
    """The leaves of 64 rows in one tree. `present` gets a bit for each row at each node."""
    features, cuts = forest.features[start:], forest.cuts[start:]
    present[1] = ~np.uint64(0)
    for i in range(WIDE):
        leaves[i] = 0
    for level in range(DEPTH):
        turns = np.uint64(0)
        for node in range(np.uint64(1 << level), np.uint64(2 << level)):
            right = wide_above(bins, features[node] * WIDE, cuts[node]) & present[node]
            present[node + node], present[node + node + ONE] = present[node] ^ right, right
            turns |= right
        add_at_bits(leaves, 0, turns, np.uint8(NODES >> (level + 1)))


@rare_helper
def put_in_bins(edges: Singles, rows: Singles, bins: BytesOut) -> None:
    """Fill `bins` with a row for each feature, which may have room to spare."""
    width = len(edges) // BINS
    room = len(bins) // width
    for row in range(len(rows) // width):
        for feature in range(width):
            reaching = wide_at_least(edges, feature * BINS, rows[np.uint64(row * width + feature)])
            bins[np.uint64(feature * room + row)] = lowest_bit(reaching | LAST_BIN)
