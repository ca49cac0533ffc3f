"""A graph and a table of results, joined into one table of nodes and one of edges."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError
from nodesim.graph.frozen import Graph
from nodesim.io.objects import as_series
from nodesim.io.writers import lists_as_words
from nodesim.kernels.arrays import Ints
from nodesim.queries.nodes import checked_sides, ends_in, free_name, ids_in


class Network(NamedTuple):
    graph: Graph
    nodes: pl.DataFrame  # in the order of `nodes`
    edges: pl.DataFrame  # `source` and `target` are positions; the results' rows come first
    listed: Ints  # the positions of the nodes in the results, best first


def with_column(nodes: pl.DataFrame, column: pl.Series) -> pl.DataFrame:
    """A user's column of the same name gets an underscore, as with show=."""
    aside = {column.name: free_name(column.name, nodes.columns)}
    return nodes.rename(aside, strict=False).with_columns(column)


def network_of(graph: Graph, results: Any, sides: Sequence[str | None] | None) -> Network:
    nodes, (starts, ends, _) = graph.node_table, graph.edge_positions()
    known = graph.edges().with_columns(source=starts, target=ends, predicted=False)
    if results is None:
        return Network(graph, nodes, known, np.empty(0, np.int64))
    if hasattr(results, "iloc"):
        results = {str(name): as_series(column) for name, column in results.items()}
    table = lists_as_words(
        results.collect() if hasattr(results, "collect") else pl.DataFrame(results)
    )
    if "node" in table.columns:
        own = graph.positions[ids_in(graph, table, checked_sides(sides)[1])]
        rows = (
            pl.Series(np.full(graph.n_nodes, -1))
            .scatter(own, np.arange(len(own)))
            .replace(-1, None)
        )
        nodes = lists_as_words(nodes)
        for column in table.drop("node", *["side"] * graph.bipartite, strict=False):
            # What show= added is there already, and for all nodes.
            if column.name not in nodes.columns or not nodes[column.name][own].equals(column):
                nodes = with_column(nodes, column.gather(rows))
        return Network(graph, nodes, known, own.astype(np.int64))
    if not {"source", "target"} <= {*table.columns}:
        raise ArgumentError("links must be a table with source and target, or with node")
    u, v = (graph.positions[ids] for ids in ends_in(graph, table, sides))
    listed = pl.Series(np.column_stack([u, v]).ravel()).unique(maintain_order=True).to_numpy()
    if not graph.directed:
        turn = u > v
        u, v = np.where(turn, v, u), np.where(turn, u, v)
    # What show= says of the ends is in the table of nodes, and a pair is one edge.
    links = table.drop(
        pl.selectors.starts_with("source_", "target_"),
        *({*known.columns} - {"source", "target"}),
        strict=False,
    )
    links = links.with_columns(source=u, target=v).unique(
        ["source", "target"], keep="first", maintain_order=True
    )
    edges = links.join(
        known, on=["source", "target"], how="full", coalesce=True, maintain_order="left_right"
    )
    return Network(
        graph,
        nodes,
        edges.with_columns(pl.col("predicted").fill_null(True)),
        listed.astype(np.int64),
    )
