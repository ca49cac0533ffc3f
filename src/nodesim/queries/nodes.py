"""From the nodes that a query names to their ids, and from ids to what is shown of them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, InputError, one_of, quoted, tell, whole_number
from nodesim.graph.frozen import SIDES, Graph
from nodesim.graph.labels import as_labels
from nodesim.io.conditions import Condition
from nodesim.io.node_lists import read_nodes
from nodesim.io.table.names import find_column
from nodesim.kernels.arrays import NO_NODE, Ids
from nodesim.runtime.text import counted
from nodesim.scoring.pairs import edge_weights


def ids_of(
    graph: Graph,
    nodes: Any,
    side: str | None,
    repeats: bool = False,
    unknown: str = "error",
    min_degree: int | None = None,
) -> Ids:
    """The ids of `nodes` in the order given, or of all on `side` if it is None."""
    one_of("unknown", unknown, ("error", "skip"))
    if min_degree is not None:
        ids = ids_of(graph, nodes, side, repeats, unknown)
        return ids[graph.degrees()[ids] >= whole_number("min_degree", min_degree, least=0)]
    if nodes is None:
        return graph.ids(side)
    if isinstance(nodes, pl.Expr | Condition):
        condition = nodes if isinstance(nodes, Condition) else Condition(nodes)
        columns = [node_column(graph, name) for name in condition.columns()]
        holds, ids = condition.holds(columns, graph.n_nodes).to_numpy(), graph.ids(side)
        return ids[holds[graph.positions[ids]]]
    labels = read_nodes(nodes, graph.labels)
    ids = graph.require(labels, side) if unknown == "error" else graph.find(labels, side)
    if len(skipped := np.flatnonzero(ids == NO_NODE)):
        named = ", ".join(map(quoted, labels.gather(skipped)))
        tell(f"skipped {counted(len(skipped), 'unknown node')}: {named}")
        ids = ids[ids != NO_NODE]
    if repeats or len(ids) < 2:
        return ids
    return ids[np.sort(np.unique(ids, return_index=True)[1])]


def node_column(graph: Graph, name: str) -> pl.Series:
    """A column of the node table, or `degree`, in the order of `nodes`."""
    table = graph.node_table
    names = [*table.columns, "degree"]
    try:
        place = find_column(name, names, 0)
    except InputError as error:
        raise ArgumentError(f"in the node table {error}") from None
    if place == table.width:
        return pl.Series("degree", graph.degrees()[graph.ids()])
    return table.to_series(place)


def shown_names(show: Any) -> list[str]:
    listed = [] if show is None else show.split(",") if isinstance(show, str) else show
    return list(dict.fromkeys(listed))


def pair_describer(graph: Graph, other: Graph, show: Any) -> Callable[[Ids, Ids], list[pl.Series]]:
    """Gives the columns that `show` adds to pairs of a node of `graph` and one of `other`."""
    names = shown_names(show)
    ends = {
        name: [node_column(it, name) for it in (graph, other)] for name in names if name != "linked"
    }
    if "linked" in names and other is not graph:
        raise ArgumentError("nodes of two networks are never linked; leave that out of show")

    def describe(sources: Ids, targets: Ids) -> list[pl.Series]:
        columns, rows = [], (graph.positions[sources], other.positions[targets]) if names else ()
        for name in names:
            if name == "linked":
                columns.append(pl.Series(name, edge_weights(graph.outgoing, sources, targets) > 0))
            for side, column, at in zip(SIDES, ends.get(name, ()), rows, strict=False):
                columns.append(column.gather(at).alias(f"{side}_{column.name}"))
        return columns

    return describe


def node_frame(graph: Graph, ids: Ids, columns: list[pl.Series], show: Any) -> pl.DataFrame:
    """`node`, the given columns, and then those of `show` that are not yet there."""
    table = {it.name: it for it in [graph.labels_of(ids, "node"), *columns]}
    for column in (node_column(graph, name) for name in shown_names(show)):
        taken = column.name in table and column.name not in ("node", "side", "degree")
        table.setdefault(column.name + "_" * taken, column.gather(graph.positions[ids]))
    return pl.DataFrame(table)


def ids_in(graph: Graph, table: pl.DataFrame, side: str | None = None) -> Ids:
    """The ids of a result's column `node`."""
    labels = as_labels(table["node"])
    if not graph.bipartite or "side" not in table.columns:
        return graph.require(labels, (side or "source") if graph.bipartite else None)
    ids = np.empty(len(table), np.uint32)
    for own in SIDES:
        ids[(table["side"] == own).to_numpy()] = graph.require(
            labels.filter(table["side"] == own), own
        )
    return ids


def ends_in(graph: Graph, table: pl.DataFrame, sides: Sequence[str | None] | None) -> list[Ids]:
    """The ids of a result's pairs. Without `sides`, the first that fit, starting with across."""
    ends = [as_labels(table[end]) for end in SIDES]
    if not graph.bipartite:
        return [graph.require(end) for end in ends]

    def fit(sides: Sequence[str]) -> bool:
        return all(NO_NODE not in graph.find(*it) for it in zip(ends, sides, strict=True))

    sides = sides or next(filter(fit, [SIDES, SIDES[::-1], SIDES[:1] * 2, SIDES[1:] * 2]), SIDES)
    return [
        graph.require(end, side and one_of("side", side, SIDES))
        for end, side in zip(ends, sides, strict=True)
    ]
