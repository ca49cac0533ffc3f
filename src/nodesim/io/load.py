"""`load`: the one door through which a network comes in."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from nodesim.errors import ArgumentError, InputError, one_of, quoted, whole_number
from nodesim.graph.frozen import SIDES, Graph
from nodesim.graph.labels import as_labels, of_one_type
from nodesim.io.edges import Column, Edges, Options, checked_separator
from nodesim.io.files import File, is_file_like
from nodesim.io.formats import checked_format, format_of, read_file
from nodesim.io.node_lists import NodeList, node_list, nodes_in
from nodesim.io.node_tables import node_tables, own_tables, with_attributes
from nodesim.io.objects import read_object
from nodesim.io.simplify import DUPLICATES, simplify
from nodesim.io.table.conditions import Condition
from nodesim.runtime import bulk
from nodesim.runtime.forking import forked, in_new_process


@bulk.within_threads
def load(
    data: Any,
    *,
    source: Column | None = None,
    target: Column | None = None,
    weight: Column | bool | None = None,
    directed: bool | None = None,
    bipartite: bool | None = None,
    nodes: Any = None,
    node_table: Any = None,
    node_key: Column | None = None,
    duplicates: str | None = None,
    where: Any = None,
    time: Column | None = None,
    time_format: str | None = None,
    format: str | None = None,
    sep: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    comments: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: Column | None = None,
    names: bool = True,
    threads: int | None = None,
) -> Graph:
    """Read a network as a simple graph. `g.report` says what was merged, dropped and guessed.

    Args:
        data: A path, an open file, a pandas, Polars or Arrow table, an N×2 or 2×N array, an
            iterable of pairs, a SciPy sparse matrix, or a NetworkX or igraph graph.
        source, target: The columns of the two ends, by name or by place from 0.
        weight: The weight's column or attribute, or True for the format's own.
        directed, bipartite: Override what the source declares.
        nodes: Nodes to add. For a bipartite graph they are sources, or a dict of the two sides.
        node_table, node_key: A table of the nodes' attributes, or a dict of one for each side, and
            its column of labels if that is not plain. Its other rows are isolated nodes.
        duplicates: "sum", "max" or "mean", for an edge that is repeated with different weights;
            or "count", to weigh each edge by its number of rows.
        where: Keep only the rows that meet this SQL condition or Polars expression.
        time, time_format: The column of times, of which an edge gets its earliest; and the form
            of its dates, such as "%d/%m/%Y", if that is ambiguous.
        format, sep, header, skip_rows, comments, decimal, encoding, sheet: Override the guesses
            about a file. `comments` is the characters that start a comment line. `decimal` also
            applies to the node table.
        names: False labels nodes by the source's ids even where it has unique names.
        threads: The most threads to build the graph with.

    Returns:
        A `Graph`. Where the source could mean two graphs, an `InputError` asks which.

    Examples:
        >>> nodesim.load([("ash", "elm"), ("elm", "ash"), ("elm", "oak")])
        <nodesim.Graph: 3 nodes, 2 edges, undirected>
    """
    if duplicates is not None:
        one_of("duplicates", duplicates, DUPLICATES)
    for name, flag in {"directed": directed, "bipartite": bipartite, "header": header}.items():
        if isinstance(flag, str):
            raise ArgumentError(f"{name} must be True or False, not {quoted(flag)}")
    options = Options(
        source,
        target,
        weight,
        None if directed is None else bool(directed),
        None if bipartite is None else bool(bipartite),
        checked_format(format),
        checked_separator(sep),
        header,
        None if skip_rows is None else whole_number("skip_rows", skip_rows, least=0),
        comments,
        None if decimal is None else one_of("decimal", decimal, (".", ",")),
        encoding,
        sheet,
        names,
        duplicates,
        None if where is None else Condition(where),
        time,
        time_format,
        any(map(is_file_like, node_table.values() if type(node_table) is dict else [node_table])),
    )
    if node_key is not None and node_table is None:
        raise ArgumentError("node_key= applies only with node_table=")
    if time_format is not None and time is None and where is None:
        raise ArgumentError("time_format= applies only with time= or where=")
    added = _Added(_node_lists(nodes), node_table, node_key)
    if isinstance(data, Graph):
        return _reshaped(data, options, added)
    if not is_file_like(data):
        read = partial(_from_memory, data, options, added)
        needs_threads = node_table is not None or where is not None or time is not None
    else:
        read, needs_threads = partial(_from_file, File(data), options, added), True
    return in_new_process(read) if needs_threads and forked() else read()


class _Added(NamedTuple):
    """What the user adds to the source's nodes."""

    lists: list[NodeList]  # all or the sources, and then perhaps the targets
    table: Any
    key: Column | None


def _from_memory(data: Any, options: Options, added: _Added) -> Graph:
    return _built(read_object(data, options), options, added)


def _from_file(file: File, options: Options, added: _Added) -> Graph:
    with file.blamed():
        if (format := format_of(file, options)) != "nodesim":
            return _built(read_file(file, format, options), options, added)
        from nodesim.graph.stored import open_graph

        return _reshaped(open_graph(file.path), options, added)


def _built(edges: Edges, options: Options, added: _Added) -> Graph:
    """The labels that the edges have tell which column of a list or a table of nodes is meant."""
    known, tables = edges.nodes, own_tables(edges)
    if known is None and (
        added.table is not None or not all(isinstance(it, pl.Series) for it in added.lists)
    ):
        known = as_labels(pl.concat([pl.Series(end).unique() for end in edges.ends]))
    extra = [nodes_in(listed, known, adding=True) for listed in added.lists]
    if added.table is not None and known is not None:
        bipartite = edges.bipartite if options.bipartite is None else options.bipartite
        given = node_tables(added.table, added.key, known, edges, bipartite, options.decimal)
        by_side = [
            [
                *extra[place : place + 1],
                *(it.keys for it in given if (it.side == "target") == place),
            ]
            for place in range(2)
        ]
        extra = [pl.concat(of_one_type(lists or [known.clear()])) for lists in by_side]
        tables += given
    return with_attributes(simplify(edges, options, extra), tables)


def as_graph(data: Any) -> Graph:
    return data if isinstance(data, Graph) else load(data)


def _reshaped(graph: Graph, options: Options, added: _Added) -> Graph:
    """A graph as it is, unless the options ask for another kind."""
    options.allow((), "a graph that is already built")
    if options.duplicates == "count" or (options.duplicates and not graph.weighted):
        raise ArgumentError("duplicates= does not apply: this graph's rows are merged already")
    if options.weighted and not graph.weighted:
        raise InputError("this graph has no weights; load its source with them")
    changes = [(options.directed, graph.directed), (options.bipartite, graph.bipartite)]
    changes.append((None if options.weight is None else options.weighted, graph.weighted))
    if (
        not added.lists
        and added.table is None
        and all(asked in (None, present) for asked, present in changes)
    ):
        return graph
    starts, ends, weights = graph.edge_positions()
    edges = Edges(
        "graph", [starts, ends], None if options.weight is False else weights, graph.labels
    )
    edges.arcs, edges.bipartite, edges.n_sources = graph.directed, graph.bipartite, graph.n_sources
    edges.attributes, edges.times = graph.attributes, graph.times
    rebuilt = _built(edges, options, added)
    spanning = rebuilt.weighted and (graph.weights_span_times or rebuilt.weights_span_times)
    return replace(rebuilt, weights_span_times=spanning)


def _node_lists(nodes: Any) -> list[NodeList]:
    if nodes is None:
        return []
    by_side = isinstance(nodes, dict) and set(nodes) <= set(SIDES)
    lists = [nodes.get(side, []) for side in SIDES] if by_side else [nodes]
    return [node_list(listed, None) for listed in lists]
