"""`split`: a training graph, and the edges hidden from it."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, fraction, whole_number
from nodesim.graph.assemble import with_edges
from nodesim.graph.frozen import Graph
from nodesim.io.load import as_graph
from nodesim.kernels.arrays import Flags, Floats, Ids, flags_at
from nodesim.runtime.bulk import within_threads
from nodesim.runtime.runner import Runner


class Split(NamedTuple):
    train: Graph
    test: pl.DataFrame


@within_threads
def split(
    g: Any,
    holdout: float = 0.1,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Split:
    """Hide a random share of the edges.

    Returns the training `Graph`, which keeps all nodes, and the table of hidden edges. An
    undirected edge is hidden as a whole, however the source listed it.
    """
    Runner.of(threads, progress)
    graph = as_graph(g)
    edges = graph.edge_positions()
    hidden = choose_hidden(edges, holdout, seed)
    test = edges[0][hidden], edges[1][hidden], None if edges[2] is None else edges[2][hidden]
    return Split(with_edges(graph, edges, ~hidden), graph.edge_table(test))


def choose_hidden(edges: tuple[Ids, Ids, Floats | None], holdout: float, seed: int) -> Flags:
    total = len(edges[0])
    if total < 2:
        raise ArgumentError(f"a split needs at least 2 edges, and this graph has {total}")
    count = min(max(round(fraction("holdout", holdout) * total), 1), total - 1)
    random = np.random.default_rng(whole_number("seed", seed, least=0))
    return flags_at(random.choice(total, count, replace=False), total)
