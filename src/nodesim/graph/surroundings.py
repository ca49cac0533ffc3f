"""Choosing a part of a network that is small enough to look at. Direction does not count here."""

import numpy as np

from nodesim.graph.frozen import Graph
from nodesim.kernels.arrays import NO_IDS, Ids

FAN_OUT = 8  # neighbours taken from each node, so that one hub does not fill the picture
MOST_VISITED = 20_000


def neighbours_of(graph: Graph, node: int) -> Ids:
    both = [
        it.ids[it.offsets[node] : it.offsets[node + 1]] for it in (graph.outgoing, graph.incoming)
    ]
    return np.union1d(*both) if graph.directed else both[0]


def around(graph: Graph, seeds: Ids, most: int) -> Ids:
    """The seeds, and then all other nodes or as many of those near them as there is room for."""
    chosen = dict.fromkeys(seeds.tolist())
    if graph.n_nodes <= most:
        chosen |= dict.fromkeys(range(graph.n_nodes))
    queue = list(chosen)[:most]
    for node in queue:
        near = neighbours_of(graph, node)
        for other in near[:: max(1, -(-len(near) // FAN_OUT))].tolist():
            if other not in chosen and len(queue) < most:
                chosen[other] = None
                queue.append(other)
    return np.array(queue, np.uint32)


def between(graph: Graph, u: int, v: int) -> Ids:
    """What joins two nodes: their shared neighbours, the least linked first, or else a path."""
    shared = np.intersect1d(neighbours_of(graph, u), neighbours_of(graph, v), assume_unique=True)
    if len(shared):
        return shared[::-1]
    last, before, queue = set(neighbours_of(graph, v).tolist()), {int(u): -1}, [int(u)]
    for node in queue:
        for other in neighbours_of(graph, node)[::-1].tolist():
            if other not in before and other != v and len(before) < MOST_VISITED:
                before[other] = node
                queue.append(other)
                if other in last:
                    path = [other]
                    while before[path[-1]] != u:
                        path.append(before[path[-1]])
                    return np.array(path[::-1], np.uint32)
        if len(before) >= MOST_VISITED:
            break
    return NO_IDS
