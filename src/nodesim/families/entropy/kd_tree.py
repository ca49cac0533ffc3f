"""The k-d tree that the relative-entropy search goes down."""

import numpy as np
from numpy.typing import NDArray

from nodesim.families.entropy.profiles import Profiled
from nodesim.families.entropy.tree_search import BLOCK_ENDS, BLOCKS, WIDTH, Tree, sketch_all
from nodesim.kernels.arrays import NO_WEIGHTS, Adjacency, Ids, offsets_of, packed, unpacked

SAMPLE = 32  # points that are enough to see in which block a box is widest


def sketches_of(profiled: Profiled, groups: Ids) -> NDArray[np.float32]:
    sketches = np.empty((len(groups), BLOCKS), np.float32)
    sketch_all(profiled.profiles, groups, BLOCK_ENDS, sketches.ravel())
    return sketches


def build_tree(profiled: Profiled, targets: Ids) -> Tree:
    """A tree over the distinct profiles of `targets`, of which there is at least one."""
    owners, members = unpacked(np.sort(packed(profiled.group_of[targets], targets)))
    repeats = np.bincount(owners, minlength=profiled.count)
    groups = np.flatnonzero(repeats).astype(np.uint32)
    sketches = sketches_of(profiled, groups)

    # Repeating the first few profiles gives all boxes of a level one size, and so lets NumPy
    # split a whole level at once. The repeats are struck out afterwards.
    leaves = 1 << ((len(groups) - 1) // WIDTH).bit_length()
    width = -(-len(groups) // leaves)
    # For the splits, a block that a profile lacks counts as the mean. As 0 it made searches slower.
    sample = sketches[:: 1 + len(sketches) // 1000]
    means = np.nansum(sample, axis=0) / np.maximum(np.isfinite(sample).sum(axis=0), 1)
    order = _split(np.where(np.isnan(sketches), means.astype(np.float32), sketches), leaves, width)
    points = sketches.take(order, axis=0, mode="wrap")
    pages = _paged(points)
    pages[:, 0, :width][order >= len(groups)] = np.inf
    leaf_groups = np.zeros((leaves, WIDTH), np.uint32)
    leaf_groups[:, :width] = groups.take(order, mode="wrap")

    # NaN spreads upwards: a box knows nothing of a block that one of its profiles lacks.
    low = high = points
    lows, highs, first_children, first = [pages[:0]], [pages[:0]], [np.empty(0, np.int64)], 0
    while len(low) > 1:
        count, shape = len(low), (-1, min(WIDTH, len(low)), BLOCKS)
        low, high = low.min(axis=1).reshape(shape), high.max(axis=1).reshape(shape)
        lows.append(_paged(low))
        highs.append(_paged(high))
        first_children.append(np.arange(first, first + count, WIDTH))
        first += count
    return Tree(
        pages.ravel(),
        leaf_groups.ravel(),
        np.concatenate(lows).ravel(),
        np.concatenate(highs).ravel(),
        np.concatenate(first_children),
        Adjacency(offsets_of(repeats), members.copy(), NO_WEIGHTS),
        profiled.profiles,
    )


def _paged(entries: NDArray[np.float32]) -> NDArray[np.float32]:
    """Pages with a row for each block, filled up with entries that are infinitely far away."""
    pages = np.full((len(entries), BLOCKS, WIDTH), np.inf, np.float32)
    pages[:, :, : entries.shape[1]] = entries.transpose(0, 2, 1)
    return pages


def _split(points: NDArray[np.float32], leaves: int, width: int) -> NDArray[np.int64]:
    """The points of each leaf, from halving every box along its widest block."""
    order = np.arange(leaves * width).reshape(1, -1)
    while len(order) < leaves:
        size, wrapped = order.shape[1], order % len(points)
        sample = points[wrapped[:, :: max(1, size // SAMPLE)].T]
        widest = sample.var(axis=0).argmax(axis=1)
        values = points.ravel().take(wrapped * BLOCKS + widest[:, None])
        halves = np.argpartition(values, size // 2, axis=1)
        order = np.take_along_axis(order, halves, axis=1).reshape(-1, size // 2)
    return order
