"""What given pairs need beside their shared neighbours: their ends' sizes, and their own edge."""

from nodesim.arrays import Adjacency, Floats, FloatsOut, Ids
from nodesim.kernels.jit import kernel
from nodesim.kernels.lists import entry_of, finish, weight_at


@kernel
def gather(values: Floats, nodes: Ids, out: FloatsOut) -> None:
    for i in range(len(nodes)):
        out[i] = values[nodes[i]]


@kernel
def finish_all(step: int, sums: Floats, a: Floats, b: Floats, scores: FloatsOut) -> None:
    for i in range(len(scores)):
        scores[i] = finish(step, sums[i], a[i], b[i])


@kernel
def weigh_edges(lists: Adjacency, sources: Ids, targets: Ids, weights: FloatsOut) -> None:
    """The weight of each pair's own edge, or 0 where it has none."""
    for i in range(len(sources)):
        entry = entry_of(lists, sources[i], targets[i])
        weights[i] = weight_at(lists, entry) if entry >= 0 else 0.0


@kernel
def shrink_sizes(
    lists: Adjacency, nodes: Ids, others: Ids, lost: Floats, squared: bool, sizes: FloatsOut
) -> None:
    """Take from each node's size the weight `lost` of its edge to the other node."""
    for i in range(len(nodes)):
        part = lost[i] * lost[i] if squared else lost[i]
        if 2 * part <= sizes[i]:
            sizes[i] -= part
            continue
        sizes[i] = 0.0  # subtraction would leave mostly rounding error, so add up the rest
        for entry in range(lists.offsets[nodes[i] + 1] - 1, lists.offsets[nodes[i]] - 1, -1):
            weight = weight_at(lists, entry) - (lost[i] if lists.ids[entry] == others[i] else 0.0)
            sizes[i] += weight * weight if squared else weight
