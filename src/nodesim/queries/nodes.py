"""From the nodes that a query names to their ids, and from ids to what is shown of them."""

from collections.abc import Callable, Container, Sequence
from typing import Any

import numpy as np
import polars as pl

from nodesim.errors import ArgumentError, InputError, one_of, quoted, tell, whole_number
from nodesim.graph.frozen import SIDES, Graph
from nodesim.graph.labels import as_labels
from nodesim.io.node_lists import read_nodes
from nodesim.io.table.conditions import Condition
from nodesim.io.table.names import find_column
from nodesim.kernels.arrays import NO_NODE, Ids, distinct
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
    if repeats or len(distinct(ids)) == len(ids):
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
        name, values = column.name, column.gather(graph.positions[ids])
        if not (
            name in table and name in ("node", "side", "degree") and table[name].equals(values)
        ):
            table[free_name(name, table)] = values
    return pl.DataFrame(table)


def free_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def ids_in(graph: Graph, table: pl.DataFrame, side: str | None = None) -> Ids:
    """The ids of a result's column `node`."""
    labels = as_labels(table["node"])
    if not graph.bipartite or "side" not in table.columns:
        return _on_sides(graph, [labels], [side])[0]
    ids = np.empty(len(table), np.uint32)
    for own in SIDES:
        ids[(table["side"] == own).to_numpy()] = graph.require(
            labels.filter(table["side"] == own), own
        )
    return ids


def ends_in(graph: Graph, table: pl.DataFrame, sides: Sequence[str | None] | None) -> list[Ids]:
    """The ids of a result's pairs."""
    return _on_sides(graph, [as_labels(table[end]) for end in SIDES], checked_sides(sides))


def checked_sides(sides: Any) -> Sequence[str | None]:
    if sides is not None and not (isinstance(sides, tuple | list) and len(sides) == 2):
        raise ArgumentError(f'sides must be a pair, such as ("source", "target"), not {sides!r}')
    return [side and one_of("side", side, SIDES) for side in sides or (None, None)]


def _on_sides(graph: Graph, columns: list[pl.Series], sides: Sequence[str | None]) -> list[Ids]:
    """A column whose side is not given is on the only one that has all its labels."""

    def ids(labels: pl.Series, side: str | None) -> Ids:
        if not graph.bipartite or side:
            return graph.require(labels, side if graph.bipartite else None)
        missed = [np.count_nonzero(graph.find(labels, it) == NO_NODE) for it in SIDES]
        if len(labels) and not any(missed):
            raise ArgumentError(
                f"{quoted(labels[0])} and the rest of its column could be on either side; "
                'say which, as in sides=("source", "target")'
                + ", or add a column side"
                * (len(columns) == 1)
            )
        return graph.require(labels, SIDES[np.argmin(missed)])

    return [ids(*it) for it in zip(columns, sides, strict=True)]
