"""What is worked out once from a graph's weights, each in one pass over the edges.

Invariant: sums run from the last neighbour to the first, as in the searches.
"""

import numpy as np

from nodesim.kernels.arrays import Adjacency, Floats, FloatsOut
from nodesim.kernels.jit import kernel


def weight_sums(lists: Adjacency, power: int = 1) -> Floats:
    """Each node's sum of weights to the power 1 or 2; its degree if unweighted, or for 0."""
    if not power or not len(lists.weights):
        return lists.degrees().astype(np.float64)
    sums = np.empty(len(lists.offsets) - 1)
    _add_up(lists, power == 2, sums)
    return sums


def peaks(lists: Adjacency) -> Floats:
    """Each node's greatest weight, or 1 if it has none."""
    greatest = np.empty(len(lists.offsets) - 1)
    _find_peaks(lists, greatest)
    return greatest


def weights_over(lists: Adjacency, scales: Floats, by_owner: bool) -> Adjacency:
    """Divide each weight by the scale of its list's owner, or of the neighbour."""
    weights = np.empty(len(lists.weights))
    _divide(lists, scales, by_owner, weights)
    return lists._replace(weights=weights)


@kernel
def _add_up(lists: Adjacency, squared: bool, sums: FloatsOut) -> None:
    for node in range(len(sums)):
        total = 0.0
        # Last to first, as the searches add, so that no overlap rounds to more than a size.
        for entry in range(lists.offsets[node + 1] - 1, lists.offsets[node] - 1, -1):
            weight = lists.weights[np.uint64(entry)]
            total += weight * weight if squared else weight
        sums[node] = total


@kernel
def _find_peaks(lists: Adjacency, greatest: FloatsOut) -> None:
    for node in range(len(greatest)):
        peak = 0.0
        for weight in lists.weights[lists.offsets[node] : lists.offsets[node + 1]]:
            peak = max(peak, weight)
        greatest[node] = peak or 1.0


@kernel
def _divide(lists: Adjacency, scales: Floats, by_owner: bool, weights: FloatsOut) -> None:
    for node in range(len(scales)):
        for entry in range(np.uint64(lists.offsets[node]), np.uint64(lists.offsets[node + 1])):
            weights[entry] = lists.weights[entry] / scales[node if by_owner else lists.ids[entry]]
