"""NetworkX's `simrank_similarity`, with its own rule for when to stop."""

from itertools import islice
from typing import Any

import networkx as nx
import numpy as np

from nodesim.families.walks.simrank import as_rows, iterate
from nodesim.kernels.arrays import NO_WEIGHTS, Adjacency

LEAST_TOLERANCE = 1e-6  # the scores are in single precision


def simrank_similarity(
    G: Any,
    source: Any = None,
    target: Any = None,
    importance_factor: float = 0.9,
    max_iterations: int = 1000,
    tolerance: float = 1e-4,
) -> Any:
    graph, nodes = G.original, list(G.original)
    for end, node in (("Source", source), ("Target", target)):
        if node is not None and node not in graph:
            raise nx.NodeNotFound(f"{end} node {node} not in G")
    if tolerance < LEAST_TOLERANCE or importance_factor < 0 or not nodes:
        raise NotImplementedError("nodesim's SimRank is in single precision, and needs nodes")
    matrix = nx.to_scipy_sparse_array(graph, dtype=float, format="csc")
    matrix.eliminate_zeros()
    weights = NO_WEIGHTS if (matrix.data == 1).all() else matrix.data
    incoming = Adjacency(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), weights)
    # NetworkX also gives up on a last round that does converge.
    rounds = islice(iterate(incoming, importance_factor), max(max_iterations - 1, 0))
    if (blocks := next((it for it, change in rounds if change <= tolerance), None)) is None:
        raise nx.ExceededMaxIterations(
            f"simrank did not converge after {max_iterations} iterations."
        )
    asked = nodes if source is None else [source]
    places: Any = np.arange(len(nodes)) if source is None else np.array([nodes.index(source)])
    rows = [dict(zip(nodes, row.tolist(), strict=False)) for row in as_rows(blocks, places)]
    if source is None:
        return dict(zip(asked, rows, strict=True))
    return rows[0] if target is None else rows[0][target]
