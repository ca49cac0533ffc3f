"""From the nodes that a query names to their numbers."""

from typing import Any

import numpy as np

from nodesim.arrays import Ids
from nodesim.graph import Graph
from nodesim.io.node_lists import read_nodes


def numbers_of(graph: Graph, nodes: Any, side: str | None, repeats: bool = False) -> Ids:
    """The numbers of `nodes` in the order given, or of all on `side` if it is None."""
    if nodes is None:
        return graph.numbers(side)
    numbers = graph.require(read_nodes(nodes, graph.labels), side)
    if repeats or len(numbers) < 2:
        return numbers
    return numbers[np.sort(np.unique(numbers, return_index=True)[1])]
