"""`split`: a training graph, and the edges hidden from it."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, fraction, one_of, whole_number
from nodesim.graph.assemble import before, moments, with_edges
from nodesim.graph.frozen import Graph
from nodesim.io.load import as_graph
from nodesim.kernels.arrays import NO_NODE, Flags, Floats, Ids, flags_at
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
    connected: bool = False,
    by: str = "random",
    threads: int | None = None,
    progress: bool | None = None,
) -> Split:
    """Hide a share of the edges.

    An undirected edge is hidden as a whole, however the source listed it.

    Args:
        g: A `Graph`, or anything that `load` takes.
        holdout: The share of the edges to hide.
        connected: Hide no edge of a random spanning forest, so that no component falls apart.
        by: "time" hides the newest edges. Only the nodes with an older edge stay, and only the
            hidden edges between those are listed.

    Returns:
        The training `Graph`, and the table of hidden edges. A random split keeps all nodes.

    Examples:
        >>> train, hidden = nodesim.split([(1, 2), (2, 3), (3, 1), (3, 4)], 0.25)
        >>> train.n_nodes, train.n_edges, len(hidden)
        (4, 3, 1)
    """
    Runner.of(threads, progress)
    graph = as_graph(g)
    edges = graph.edge_positions()
    train, hidden, _ = cut(graph, edges, holdout, seed, connected, by)
    return Split(train, graph.edge_table(edges, hidden))


def cut(
    graph: Graph,
    edges: tuple[Ids, Ids, Floats | None],
    holdout: float,
    seed: int,
    connected: bool,
    by: str,
) -> tuple[Graph, Flags, Ids]:
    """The training graph, which `edges` are positives, and each position's id in that graph."""
    if one_of("by", by, ("random", "time")) == "random":
        hidden = choose_hidden(edges, holdout, seed, connected)
        train = with_edges(graph, edges, ~hidden)
        return train, hidden, train.ids()
    if graph.times is None or connected:
        raise ArgumentError('by="time" needs a graph loaded with time=, and no connected=')
    if graph.weights_span_times:
        raise ArgumentError(
            "some weights were merged from rows of different times, so they would give the future "
            "away; load the graph without weights"
        )
    times = moments(graph.times)
    levels, counts = np.unique(times, return_counts=True)
    if len(levels) < 2:
        raise ArgumentError("all edges have the same time, so none is newer than the others")
    misses = np.abs(np.cumsum(counts)[:-1] - (1 - fraction("holdout", holdout)) * len(times))
    older = times <= levels[misses.argmin()]
    train, ids = before(graph, edges, older)
    return train, ~older & (np.maximum(ids[edges[0]], ids[edges[1]]) != NO_NODE), ids


def choose_hidden(
    edges: tuple[Ids, Ids, Floats | None], holdout: float, seed: int, connected: bool
) -> Flags:
    total = len(edges[0])
    if total < 2:
        raise ArgumentError(f"a split needs at least 2 edges, and this graph has {total}")
    count = min(max(round(fraction("holdout", holdout) * total), 1), total - 1)
    random = np.random.default_rng(whole_number("seed", seed, least=0))
    if not connected:
        return flags_at(random.choice(total, count, replace=False), total)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    lengths, size = random.permutation(total) + 1, int(max(edges[0].max(), edges[1].max())) + 1
    ends = edges[0].astype(np.int32), edges[1].astype(np.int32)
    forest = minimum_spanning_tree(coo_array((lengths, ends), (size, size)).tocsr()).data
    spare = np.flatnonzero(~np.isin(lengths, forest))
    if len(spare) < count:
        raise ArgumentError(
            f"only {len(spare):,} edges can be hidden with connected=True, and the holdout needs "
            f"{count:,}; lower it"
        )
    return flags_at(random.choice(spare, count, replace=False), total)
