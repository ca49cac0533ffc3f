"""From the nodes that a query names to their ids."""

from typing import Any

import numpy as np

from nodesim.graph.frozen import Graph
from nodesim.io.node_lists import read_nodes
from nodesim.kernels.arrays import Ids


def ids_of(graph: Graph, nodes: Any, side: str | None, repeats: bool = False) -> Ids:
    """The ids of `nodes` in the order given, or of all on `side` if it is None."""
    if nodes is None:
        return graph.ids(side)
    ids = graph.require(read_nodes(nodes, graph.labels), side)
    if repeats or len(ids) < 2:
        return ids
    return ids[np.sort(np.unique(ids, return_index=True)[1])]
