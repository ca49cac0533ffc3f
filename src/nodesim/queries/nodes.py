"""From the nodes that a query names to their ids."""

from typing import Any

import numpy as np

from nodesim.errors import one_of, quoted, tell
from nodesim.graph.frozen import Graph
from nodesim.io.node_lists import read_nodes
from nodesim.kernels.arrays import NO_NODE, Ids
from nodesim.runtime.text import counted


def ids_of(
    graph: Graph, nodes: Any, side: str | None, repeats: bool = False, unknown: str = "error"
) -> Ids:
    """The ids of `nodes` in the order given, or of all on `side` if it is None."""
    one_of("unknown", unknown, ("error", "skip"))
    if nodes is None:
        return graph.ids(side)
    labels = read_nodes(nodes, graph.labels)
    ids = graph.require(labels, side) if unknown == "error" else graph.find(labels, side)
    if len(skipped := np.flatnonzero(ids == NO_NODE)):
        named = ", ".join(map(quoted, labels.gather(skipped)))
        tell(f"skipped {counted(len(skipped), 'unknown node')}: {named}")
        ids = ids[ids != NO_NODE]
    if repeats or len(ids) < 2:
        return ids
    return ids[np.sort(np.unique(ids, return_index=True)[1])]
