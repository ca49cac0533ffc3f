"""The edge between the two nodes of a given pair: its weight, and their strengths without it.

Method and cost: a binary search in one sorted list for each pair.
"""

from nodesim.kernels.arrays import Adjacency, Floats, FloatsOut, Ids
from nodesim.kernels.jit import kernel
from nodesim.kernels.sorted_lists import entry_of, weight_at


@kernel
def weigh_edges(lists: Adjacency, sources: Ids, targets: Ids, weights: FloatsOut) -> None:
    """The weight of each pair's own edge, or 0 where it has none."""
    for i in range(len(sources)):
        entry = entry_of(lists, sources[i], targets[i])
        weights[i] = weight_at(lists, entry) if entry >= 0 else 0.0


@kernel
def shrink_strengths(
    lists: Adjacency, nodes: Ids, others: Ids, lost: Floats, squared: bool, strengths: FloatsOut
) -> None:
    """Take from each node's strength the weight `lost` of its edge to the other node."""
    for i in range(len(nodes)):
        part = lost[i] * lost[i] if squared else lost[i]
        if 2 * part <= strengths[i]:
            strengths[i] -= part
            continue
        strengths[i] = 0.0  # subtraction would leave mostly rounding error, so add up the rest
        for entry in range(lists.offsets[nodes[i] + 1] - 1, lists.offsets[nodes[i]] - 1, -1):
            weight = weight_at(lists, entry) - (lost[i] if lists.ids[entry] == others[i] else 0.0)
            strengths[i] += weight * weight if squared else weight


@kernel
def gather(values: Floats, nodes: Ids, out: FloatsOut) -> None:
    """NumPy would first widen the ids to 64 bits."""
    for i in range(len(nodes)):
        out[i] = values[nodes[i]]
