"""`load`: the one door through which a network comes in."""

from functools import partial
from typing import Any

import polars as pl

from nodesim.errors import ArgumentError, InputError, one_of, quoted, whole_number
from nodesim.graph.frozen import SIDES, Graph
from nodesim.io.edges import Column, Edges, Options, checked_separator
from nodesim.io.files import File, is_file_like
from nodesim.io.formats import checked_format, format_of, read_file
from nodesim.io.node_lists import NodeList, node_list, nodes_in
from nodesim.io.objects import read_object
from nodesim.io.simplify import DUPLICATES, simplify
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
    duplicates: str | None = None,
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
        duplicates: "sum", "max" or "mean", for an edge that is repeated with different weights.
        format, sep, header, skip_rows, comments, decimal, encoding, sheet: Override the guesses
            about a file. `comments` is the characters that start a comment line.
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
    )
    extra = _added_nodes(nodes)
    if isinstance(data, Graph):
        return _reshaped(data, options, extra, duplicates)
    if not is_file_like(data):
        return _built(read_object(data, options), options, extra, duplicates)
    read = partial(_from_file, File(data), options, extra, duplicates)
    return in_new_process(read) if forked() else read()


def _from_file(
    file: File, options: Options, extra: list[NodeList], duplicates: str | None
) -> Graph:
    with file.blamed():
        if (format := format_of(file, options)) != "nodesim":
            return _built(read_file(file, format, options), options, extra, duplicates)
        from nodesim.graph.stored import open_graph

        return _reshaped(open_graph(file.path), options, extra, duplicates)


def _built(edges: Edges, options: Options, extra: list[NodeList], duplicates: str | None) -> Graph:
    """The labels that the edges have tell which column of a list of nodes is meant."""
    known = edges.nodes
    if known is None and any(not isinstance(listed, pl.Series) for listed in extra):
        known = pl.concat([pl.Series(end).unique() for end in edges.ends])
    added = [nodes_in(listed, known, adding=True) for listed in extra]
    return simplify(edges, options, added, duplicates)


def as_graph(data: Any) -> Graph:
    return data if isinstance(data, Graph) else load(data)


def _reshaped(
    graph: Graph, options: Options, extra: list[NodeList], duplicates: str | None
) -> Graph:
    """A graph as it is, unless the options ask for another kind."""
    options.allow((), "a graph that is already built")
    if duplicates and not graph.weighted:
        raise ArgumentError("duplicates= does not apply to a graph without weights")
    if options.weighted and not graph.weighted:
        raise InputError("this graph has no weights; load its source with them")
    changes = [(options.directed, graph.directed), (options.bipartite, graph.bipartite)]
    changes.append((None if options.weight is None else options.weighted, graph.weighted))
    if not extra and all(asked in (None, present) for asked, present in changes):
        return graph
    starts, ends, weights = graph.edge_positions()
    edges = Edges(
        "graph", [starts, ends], None if options.weight is False else weights, graph.labels
    )
    edges.arcs, edges.bipartite, edges.n_sources = graph.directed, graph.bipartite, graph.n_sources
    return _built(edges, options, extra, duplicates)


def _added_nodes(nodes: Any) -> list[NodeList]:
    if nodes is None:
        return []
    by_side = isinstance(nodes, dict) and set(nodes) <= set(SIDES)
    lists = [nodes.get(side, []) for side in SIDES] if by_side else [nodes]
    return [node_list(listed, None) for listed in lists]
